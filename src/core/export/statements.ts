import type { Facts } from '../../contract/facts';

/** A top-level statement of a cell. */
export interface IStatement {
  cell: number;
  /** In code points, as a parameter's place is. */
  start: number;
  text: string;
  facts: Facts;
}

/** A shell line or magic, a comment, a string, a continued line, or one character that gives structure. */
const TOKEN =
  /^[ \t]*(?:\w+[ \t]*=[ \t]*)?[!%](?=[^\s=])(?:\\\r?\n|.)*|#.*|("""|''')(?:\\[^]|[^\\])*?(?:\1|(?![^]))|"(?:\\[^]|[^"\\\n])*"?|'(?:\\[^]|[^'\\\n])*'?|\\\r?\n|[()[\]{};\n]/gm;
const GOES_ON = /^(\s|#|(else|elif|except|finally)\b|$)/;
const COMPOUND = /^(@|(if|for|while|with|try|def|class|async|match)\b)/;

/** Cut a cell between its top-level statements. Comments between them are dropped. */
export function splitStatements(source: string): Pick<IStatement, 'start' | 'text'>[] {
  const cuts = [0];
  let depth = 0;
  let line = 0;
  for (const { 0: token, index } of /^\s*%%/.test(source) ? [] : source.matchAll(TOKEN)) {
    const next = index + 1;
    if ('([{'.includes(token)) {
      depth += 1;
    } else if (')]}'.includes(token)) {
      depth = Math.max(0, depth - 1);
    } else if (depth === 0 && token === ';') {
      cuts.push(...(COMPOUND.test(codeOf(source.slice(cuts.at(-1), index))) ? [] : [next]));
    } else if (depth === 0 && token === '\n' && !GOES_ON.test(source.slice(next, next + 9))) {
      cuts.push(...(source[line] === '@' ? [] : [next]));
      line = next;
    }
  }
  let passed = 0;
  return cuts.flatMap((cut, at) => {
    const piece = source.slice(cut, cuts[at + 1]);
    const code = codeOf(piece);
    const start = passed + codePoints(piece) - codePoints(code);
    passed += codePoints(piece);
    const text = code.trimEnd().replace(/;$/, '');
    return text ? { start, text } : [];
  });
}

function codeOf(text: string): string {
  return text.replace(/^(?:\s|#.*)*/, '');
}

export function codePoints(text: string): number {
  return [...text].length;
}
