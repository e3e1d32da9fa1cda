/** A parameter's values on their way from the form, through Katib, into the notebook. */

import type { Parameter } from '../../contract/plan';
import { toJson, typedForm } from '../plan/parameters';

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const QUOTED = new RegExp(`^(?:${STRING})$`);
const ITEM_PART = new RegExp(String.raw`(?<=(?:^|[,:([{])\s*)(?:${STRING})|[^]`, 'g');
const PYTHON_PART = new RegExp(String.raw`${STRING}|,\s*(?=[)\]}])|[()]|True|False|None`, 'g');
const JSON_PART = /"(?:[^"\\]|\\.)*"\s*:?|[[\]{},]|[^\s[\]{},"]+/g;
const TO_JSON = new Map(Object.entries({ True: 'true', False: 'false', None: 'null' }));
const TO_PYTHON = new Map([...TO_JSON].map(([python, json]) => [json, python]));
/** Words that the runner would read as JSON. */
const RESERVED = /^(true|false|null|NaN|Infinity)$/;

/** The items of a typed list. Commas inside quotes or brackets part nothing. */
export function splitList(text: string): string[] {
  const items = [''];
  let depth = 0;
  for (const [part] of text.matchAll(ITEM_PART)) {
    depth += /^[([{]$/.test(part) ? 1 : /^[)\]}]$/.test(part) && depth ? -1 : 0;
    if (part === ',' && !depth) {
      items.push('');
    } else {
      items[items.length - 1] += part;
    }
  }
  return items.map(item => item.trim()).filter(Boolean);
}

/** JSON text, or undefined. `None` and quoted text are taken whatever the type, as in `0.1, "auto"`. */
export function itemValue({ type }: Pick<Parameter, 'type'>, item: string): string | undefined {
  const isNested = type !== 'str' && /^[([{]/.test(item);
  if (item === 'None' || QUOTED.test(item)) {
    return toJson('any', pythonToJson(item));
  }
  return toJson(type, isNested ? pythonToJson(item) : item);
}

function pythonToJson(text: string): string {
  return text.replace(PYTHON_PART, part => {
    if (part.startsWith("'")) {
      const inner = part.slice(1, -1).replace(/\\.|"/g, c => ({ '"': '\\"', "\\'": "'" })[c] ?? c);
      return `"${inner}"`;
    }
    return TO_JSON.get(part) ?? { '(': '[', ')': ']', ',': '' }[part[0]] ?? part;
  });
}

/** Katib pastes a value into JSON and then into a shell line, so it must need quoting in neither. */
export function toToken(json: string): string {
  const word = /^"([A-Za-z][\w./-]*)"$/.exec(json)?.[1];
  return word && !RESERVED.test(word)
    ? word
    : json.replace(/[^\w.+-]/gu, character =>
        [...new TextEncoder().encode(character)]
          .map(byte => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`)
          .join('')
      );
}

export function fromToken(token: string): string {
  try {
    const json = decodeURIComponent(token);
    JSON.parse(json);
    return json;
  } catch {
    return JSON.stringify(token);
  }
}

/** In somebody else's experiment every value is text, which may stand for a number. */
export function fromForeign(text: string): string {
  return /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i.test(text) ? text : JSON.stringify(text);
}

/** Such a value as one of the parameter's type; undefined where it is none. */
export function asDeclared(parameter: Parameter, json: string): string | undefined {
  const text = typedForm(json);
  return itemValue(parameter, parameter.type === 'int' ? text.replace(/\.0+$/, '') : text);
}

/** Python's spelling of a value. What JSON cannot say, such as a tuple, follows `written`, the default's. */
export function toLiteral(json: string, { type }: Parameter, written: string): string {
  if (type === 'float' && /^-?\d+$/.test(json)) {
    return `${json}.0`;
  }
  const code = written.replace(new RegExp(`${STRING}|#.*`, 'g'), '""').trim();
  const shapes = bracketsByDepth(type === 'tuple' && !/^\(.*\)$/s.test(code) ? `(${code})` : code);
  const hasNumberKeys = /[{,]\s*-?\d+\s*:/.test(code);
  const open: { bracket: string; commas: number }[] = [];
  const parts = [...json.matchAll(JSON_PART)].map(([part], at, all) => {
    if (part === '[' || part === '{') {
      const isTuple = open.length ? shapes[open.length] === '(' : type === 'tuple';
      open.push({ bracket: part === '[' && isTuple ? '(' : part, commas: 0 });
      return open.at(-1)!.bracket;
    }
    if (part === ']' || part === '}') {
      const { bracket, commas } = open.pop()!;
      return bracket !== '(' ? part : commas || all[at - 1][0] === '[' ? ')' : ',)';
    }
    if (part === ',') {
      open.at(-1)!.commas += 1;
      return ', ';
    }
    if (!part.startsWith('"')) {
      return TO_PYTHON.get(part) ?? part;
    }
    const text: string = JSON.parse(part.replace(/:$/, ''));
    const isKey = part.endsWith(':');
    const literal = isKey && hasNumberKeys && /^-?\d+$/.test(text) ? text : quoted(text, written);
    return isKey ? `${literal}: ` : literal;
  });
  return parts.join('');
}

function bracketsByDepth(code: string): string[] {
  const brackets: string[] = [];
  let depth = 0;
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    if ('([{'.includes(bracket)) {
      brackets[depth++] ??= bracket;
    } else {
      depth -= 1;
    }
  }
  return brackets;
}

function quoted(text: string, written: string): string {
  const json = JSON.stringify(text);
  return /["']/.exec(written)?.[0] === "'" && !/["']/.test(text) ? `'${json.slice(1, -1)}'` : json;
}
