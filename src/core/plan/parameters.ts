import { SlipwayError } from '../../contract/errors';
import type { Facts, ParameterType } from '../../contract/facts';
import type { Notebook } from '../../contract/notebook';
import type { Parameter } from '../../contract/plan';
import { listed } from '../format';
import { PARAMETER_TAGS } from '../notebook/tags';
import { jsonExcess } from '../text/json';

export interface IDeclared {
  parameters: Parameter[];
  /** Names in a parameters cell whose value is computed, and so cannot be set. */
  computed: string[];
  /** Set for an Elyra pipeline, which declares them in its properties. */
  isPipeline?: boolean;
}

/** `facts` holds the facts of the cells that run, by position. */
export function declaredParameters(notebook: Notebook, facts: Map<number, Facts>): IDeclared {
  const parameters = new Map<string, Parameter>();
  const computed = new Set<string>();
  for (const [cell, { assignments }] of facts) {
    if (!notebook.cells[cell].metadata.tags?.some(tag => PARAMETER_TAGS.includes(tag))) {
      continue;
    }
    for (const { name, literal } of assignments) {
      if (!literal) {
        computed.add(name);
        continue;
      }
      const { start, end, ...described } = literal;
      const places = [...(parameters.get(name)?.places ?? []), { cell, start, end }];
      parameters.set(name, { name, ...described, places });
    }
  }
  return { parameters: [...parameters.values()], computed: [...computed] };
}

/** Turn values as they were typed into JSON texts of their defaults' types. */
export function parameterValues(
  declared: IDeclared,
  typed: Record<string, string>
): Record<string, string> {
  return Object.fromEntries(
    Object.entries(typed).map(([name, text]) => {
      const parameter = declared.parameters.find(candidate => candidate.name === name);
      if (!parameter) {
        throw new SlipwayError('invalid', explainUnknown(name, declared));
      }
      const json = valueOf(parameter, text);
      if (json === undefined) {
        throw new SlipwayError('invalid', parameterProblem(parameter, text)!);
      }
      return [name, json];
    })
  );
}

function explainUnknown(name: string, { parameters, computed, isPipeline }: IDeclared): string {
  if (computed.includes(name)) {
    return `The parameter "${name}" cannot be set because its default is computed; give it a plain number, text, list or dict in the parameters cell.`;
  }
  const names = parameters.map(parameter => parameter.name);
  const declare = isPipeline
    ? "add it to the pipeline's parameters"
    : 'assign it a default in a cell tagged "parameters"';
  const fix = names.length ? `use one of ${listed(names, 20)}` : declare;
  return `The ${isPipeline ? 'pipeline' : 'notebook'} has no parameter "${name}"; ${fix}.`;
}

const EXPECTED: Record<ParameterType, string> = {
  bool: 'a truth value',
  int: 'a whole number',
  float: 'a number',
  str: 'text',
  list: 'a list',
  tuple: 'a tuple',
  dict: 'a dict',
  any: 'any value'
};
const EXAMPLES: Partial<Record<ParameterType, string>> = {
  bool: 'true or false',
  int: 'one such as 10',
  float: 'one such as 0.5 or 1e-3',
  list: 'it as JSON, such as [1, "a"]',
  tuple: 'it as a JSON list, such as [1, "a"]',
  dict: 'it as JSON, such as {"depth": 2}'
};

export function parameterProblem(parameter: Parameter, text: string): string | undefined {
  const { name, type } = parameter;
  if (valueOf(parameter, text) !== undefined) {
    return undefined;
  }
  const excess = jsonExcess(text, `The parameter "${name}"`);
  if (excess) {
    return excess.message;
  }
  const fix =
    type === 'int' && toJson('float', text)
      ? 'for fractions, give its default a decimal point'
      : `write ${EXAMPLES[type]}`;
  return `The parameter "${name}" takes ${EXPECTED[type]}, not "${text}"; ${fix}.`;
}

function valueOf({ type, default: initial }: Parameter, text: string): string | undefined {
  return initial === 'null' && /^(None|null)$/.test(text) ? 'null' : toJson(type, text);
}

/** Undefined where the text is no value of the type. */
export function toJson(type: ParameterType, typed: string): string | undefined {
  const text = typed.trim();
  const digits = text.replace(/(?<=\d)_(?=\d)/g, '').replace(/^\+/, '');
  switch (type) {
    case 'str':
      return JSON.stringify(typed);
    case 'bool':
      return /^(true|yes|on|1)$/i.test(text)
        ? 'true'
        : /^(false|no|off|0)$/i.test(text)
          ? 'false'
          : undefined;
    case 'int':
      return /^-?\d+$/.test(digits) ? BigInt(digits).toString() : undefined;
    case 'float':
      return /^-?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(digits) && Number.isFinite(Number(digits))
        ? String(Number(digits))
        : undefined;
    case 'list':
    case 'tuple':
      return text.startsWith('[') && isJson(text) ? text : undefined;
    case 'dict':
      return text.startsWith('{') && isJson(text) ? text : undefined;
    case 'any':
      if (/^(True|False)$/.test(text)) {
        return text.toLowerCase();
      }
      if (/^[[{]/.test(text) && jsonExcess(text, '')) {
        return undefined;
      }
      return isJson(text) ? text : JSON.stringify(typed);
  }
}

function isJson(text: string): boolean {
  if (jsonExcess(text, '')) {
    return false;
  }
  try {
    JSON.parse(text, (_, value: unknown) => {
      if (typeof value === 'number' && !Number.isFinite(value)) {
        throw new RangeError();
      }
      return value;
    });
    return true;
  } catch {
    return false;
  }
}

/** A value as the user would type it. */
export function typedForm(json: string): string {
  return json.startsWith('"') ? (JSON.parse(json) as string) : json === 'null' ? 'None' : json;
}

export function describeValues(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([name, json]) => `${name}=${typedForm(json)}`)
    .join(', ');
}

/** Every text in the values, since any may name a file. */
export function textsIn(values: Record<string, string>): string[] {
  const texts: string[] = [];
  for (const json of Object.values(values)) {
    JSON.parse(json, (_, value: unknown) => typeof value === 'string' && texts.push(value));
  }
  return texts;
}
