/** JSON is handled as text here, because parsing rounds long numbers and reorders keys. */

import { tryJson } from '../text/json';

const ESCAPES = /\\.|"/gs;
const TOKEN = /\s*(?:(["{}[\],:])|([^\s"{}[\],:]+))/y;
const DEEPEST_INDENT = 40;

/** A string that is cut off is the last token. */
function* tokensOf(text: string): Generator<string> {
  for (let at = 0; ;) {
    TOKEN.lastIndex = at;
    const match = TOKEN.exec(text);
    if (!match) {
      return;
    }
    at = TOKEN.lastIndex;
    if (match[1] === '"') {
      const start = at - 1;
      ESCAPES.lastIndex = at;
      let found = ESCAPES.exec(text);
      while (found && found[0] !== '"') {
        found = ESCAPES.exec(text);
      }
      at = found ? ESCAPES.lastIndex : text.length;
      yield text.slice(start, at);
    } else {
      yield match[1] ?? match[2];
    }
  }
}

/** Python writes NaN and Infinity, which become null here. Undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  const strict = tryJson(text);
  if (strict !== undefined || !/NaN|Infinity/.test(text)) {
    return strict;
  }
  const tokens = Array.from(tokensOf(text), it => (/^(NaN|-?Infinity)$/.test(it) ? 'null' : it));
  return tryJson(tokens.join(' '));
}

/** Whether a text that may be cut off has nothing but JSON's tokens at its start. */
export function beginsAsJson(text: string): boolean {
  const tokens = [...tokensOf(text.slice(0, 2000))].slice(0, -1);
  const isToken = (it: string) =>
    /^(["{}[\],:]|(true|false|null|NaN|-?Infinity|-?\d[\d.eE+-]*)$)/.test(it);
  return /^\s*[{[]/.test(text.slice(0, 2000)) && tokens.every(isToken);
}

/** Laid out with one member on each line, up to about `longest` characters. */
export function indented(text: string, longest: number): { text: string; isCut: boolean } {
  let result = '';
  let depth = 0;
  let previous = '';
  for (const token of tokensOf(text)) {
    const isClosing = token === '}' || token === ']';
    const wasOpening = previous === '{' || previous === '[';
    depth = Math.max(0, depth - Number(isClosing));
    if (isClosing !== wasOpening || previous === ',') {
      result += `\n${'  '.repeat(Math.min(depth, DEEPEST_INDENT))}`;
    }
    result += token === ':' ? ': ' : token;
    depth += Number(token === '{' || token === '[');
    previous = token;
    if (result.length > longest) {
      return { text: result.slice(0, longest), isCut: true };
    }
  }
  return { text: result, isCut: false };
}

/** The members of a valid object, each value as the JSON that it was written as. */
export function membersOf(text: string): Map<string, string> {
  const members = new Map<string, string>();
  let depth = 0;
  let tokens: string[] = [];
  for (const token of tokensOf(text)) {
    if (depth === 1 && (token === ',' || token === '}')) {
      if (tokens.length) {
        members.set(JSON.parse(tokens[0]) as string, tokens.slice(2).join(''));
      }
      tokens = [];
    } else if (depth > 0) {
      tokens.push(token === ',' || token === ':' ? `${token} ` : token);
    }
    depth += Number(token === '{' || token === '[') - Number(token === '}' || token === ']');
  }
  return members;
}
