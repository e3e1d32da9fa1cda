import JSON5 from 'json5';
import { fieldsOf, isFields } from '../fields';

const KEY = 'profiles';
const INDENT = '  ';
const TOKEN = /\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\[^])*'|[^\s"'/,:[\]{}]+|\S/g;

interface ISpan {
  start: number;
  end: number;
}

/** A map or a list in the text. In a map, `parts` are keys and values in turn. */
interface IContainer extends ISpan {
  parts: ISpan[];
  hasFinalComma: boolean;
}

/**
 * The text of a settings file, which is JSON5, with profiles added or replaced. Comments and all
 * else stay as they were written. `inherited` is what the setting is while the file lacks it.
 */
export function withProfiles(
  written: string,
  added: { name: string }[],
  inherited: unknown
): string {
  let text = written.trim() ? written : '{}\n';
  if (!isFields(JSON5.parse(text))) {
    throw new Error('it is not a JSON object');
  }
  const valueAt = ({ start, end }: ISpan): unknown => JSON5.parse(text.slice(start, end));
  const replace = ({ start, end }: ISpan, by: string) =>
    (text = text.slice(0, start) + by + text.slice(end));
  const setting = () =>
    containerAt(text, 0).parts.findLast(
      (_, at, parts) =>
        at % 2 && text.slice(parts[at - 1].start, parts[at - 1].end).replace(/["']/g, '') === KEY
    );

  const before = setting();
  if (!before) {
    const list = Array.isArray(inherited) ? inherited : [inherited].filter(Boolean);
    text = appended(text, containerAt(text, 0), `"${KEY}": ${spelled(list, 1)}`, 1);
  } else if (!Array.isArray(valueAt(before))) {
    replace(before, valueAt(before) ? `[${text.slice(before.start, before.end)}]` : '[]');
  }

  const list = () => containerAt(text, setting()!.start);
  const remaining = new Map(added.map(profile => [profile.name, profile]));
  for (const part of list().parts.toReversed()) {
    const name = String(fieldsOf(valueAt(part)).name);
    if (remaining.has(name)) {
      replace(part, spelled(remaining.get(name), 2));
      remaining.delete(name);
    }
  }
  const entries = [...remaining.values()].map(profile => spelled(profile, 2));
  return entries.length ? appended(text, list(), entries.join(`,\n${INDENT.repeat(2)}`), 2) : text;
}

/** The first one from `offset` on. The text is known to be valid. */
function containerAt(text: string, offset: number): IContainer {
  const found: IContainer = { start: offset, end: offset, parts: [], hasFinalComma: false };
  let depth = 0;
  for (const { 0: token, index } of text.slice(offset).matchAll(TOKEN)) {
    const span = { start: offset + index, end: offset + index + token.length };
    if (token.startsWith('/')) {
      continue;
    }
    if (token === '}' || token === ']') {
      depth -= 1;
      if (depth === 0) {
        return { ...found, end: span.end };
      }
      found.parts.at(-1)!.end = span.end;
    } else if (depth === 1) {
      found.hasFinalComma = token === ',';
      found.parts.push(...(token === ',' || token === ':' ? [] : [span]));
    }
    depth += Number(token === '{' || token === '[');
  }
  return found;
}

function spelled(value: unknown, depth: number): string {
  return JSON.stringify(value, null, INDENT).replaceAll('\n', `\n${INDENT.repeat(depth)}`);
}

/** The entry goes last, below any comment on the one before it. */
function appended(text: string, into: IContainer, entry: string, depth: number): string {
  const close = into.end - 1;
  const after = into.parts.at(-1)?.end ?? close;
  const comma = into.parts.length && !into.hasFinalComma ? ',' : '';
  const before = `${text.slice(0, after)}${comma}${text.slice(after, close)}`.trimEnd();
  return `${before}\n${INDENT.repeat(depth)}${entry}\n${INDENT.repeat(depth - 1)}${text.slice(close)}`;
}
