/** The parameters of any pipeline, between the IR's types and what a user types. */

import { SlipwayError } from '../../contract/errors';
import { PipelineParameter } from '../../contract/pipelines';
import { isFields } from '../fields';
import { tryJson } from '../text/json';
import { irOf, type KfpSpec } from './api';
import { escapeText } from './escape';
import { RUN_INPUT } from './ir';

type Type = PipelineParameter['type'];

const TYPES: Record<
  Exclude<Type, 'STRING'>,
  [wanted: string, fits: (value: unknown) => boolean]
> = {
  // Pipelines carries every number as a double.
  NUMBER_INTEGER: ['a whole number below 2^53', Number.isSafeInteger],
  NUMBER_DOUBLE: ['a number', Number.isFinite],
  BOOLEAN: ['true or false', value => typeof value === 'boolean'],
  LIST: ['a JSON list, such as [1, 2]', Array.isArray],
  STRUCT: ['a JSON object, such as {"a": 1}', isFields]
};

export function asTyped(value: unknown): string {
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The runner of a pipeline that Slipway compiled takes escaped text, which Pipelines cannot spoil. */
function isEscaped(spec: KfpSpec | undefined): boolean {
  const tasks = Object.values(irOf(spec).root?.dag?.tasks ?? {});
  return tasks.some(task => RUN_INPUT in (task.inputs?.parameters ?? {}));
}

function unescaped(text: string): string {
  return text.replace(/\u2060([\u2060\ufe69]?)/g, (_, kept: string) => kept.replace('\ufe69', '$'));
}

/** With `values`, a run's, in place of the defaults. */
export function declaredParameters(
  spec: KfpSpec | undefined,
  values: Record<string, unknown> = {}
): PipelineParameter[] {
  const declared = new Map(Object.entries(irOf(spec).root?.inputDefinitions?.parameters ?? {}));
  const given = new Map(Object.entries(values));
  const shown = isEscaped(spec) ? unescaped : String;
  return [...new Set([...declared.keys(), ...given.keys()])].sort().map(name => {
    const { parameterType, defaultValue, isOptional, description = '' } = declared.get(name) ?? {};
    const value = given.get(name) ?? defaultValue ?? null;
    return {
      name,
      type: PipelineParameter.shape.type.safeParse(parameterType).data ?? typeOf(value),
      description: shown(description),
      value: value === null ? null : shown(asTyped(value)),
      required: !isOptional && defaultValue === undefined
    };
  });
}

/** The values of a new run: what the user typed, laid over `earlier`. */
export function runtimeValues(
  spec: KfpSpec | undefined,
  earlier: Record<string, unknown>,
  typed: Record<string, string>
): Record<string, unknown> {
  const parameters = declaredParameters(spec, earlier);
  const parsed = Object.entries(typed).map(([name, text]) => {
    const parameter = parameters.find(candidate => candidate.name === name);
    if (!parameter) {
      const names = parameters.map(known => known.name).join(', ');
      throw new SlipwayError(
        'invalid',
        `The pipeline has no parameter "${name}"; ${names ? `choose among ${names}` : 'leave it out'}.`
      );
    }
    const json = JSON.stringify(parse(parameter, text));
    return [name, JSON.parse(isEscaped(spec) ? escapeText(json, () => true) : json)];
  });
  const missing = parameters.find(
    ({ name, required, value }) => required && value === null && !Object.hasOwn(typed, name)
  );
  if (missing) {
    throw new SlipwayError(
      'invalid',
      `The parameter "${missing.name}" has no default; give it a value.`
    );
  }
  return { ...earlier, ...Object.fromEntries(parsed) };
}

function parse({ name, type }: PipelineParameter, text: string): unknown {
  if (type === 'STRING') {
    return text;
  }
  const [wanted, fits] = TYPES[type];
  const value = tryJson(type === 'BOOLEAN' ? text.toLowerCase() : text);
  const number = type.startsWith('NUMBER') && /^\s*[+-]?[\d.]+(e[+-]?\d+)?\s*$/i.test(text);
  if (!fits(number ? Number(text) : value)) {
    throw new SlipwayError(
      'invalid',
      `The parameter "${name}" cannot be "${text.slice(0, 60)}"; give ${wanted}.`
    );
  }
  return number ? Number(text) : value;
}

function typeOf(value: unknown): Type {
  const others = ['NUMBER_DOUBLE', 'BOOLEAN', 'LIST', 'STRUCT'] as const;
  return others.find(type => TYPES[type][1](value)) ?? 'STRING';
}
