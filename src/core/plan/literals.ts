/** Files in code that Python cannot analyse, as far as its string literals tell. */

import type { Facts } from '../../contract/facts';
import { type Mention, wordsIn } from '../bundle/mentions';

const LONGEST_PATH = 300;
const SHELLS = /^(ba|z)?sh$/i;
const COMMENTS: [RegExp, string][] = [
  [/^(r|julia|(ba|z)?sh|ruby|perl|powershell|sage)$/i, '(?<!\\$\\{?)#'],
  [/^(matlab|octave)$/i, '[%#]'],
  [/^(sql|haskell|lua)$/i, '--'],
  [/./, '//']
];
/** A quote right after a value transposes it, in Julia and MATLAB. */
const STRING = String.raw`"(?:[^"\\]|\\[^])*"|(?<![\w)\]}'.])'(?:[^'\\\n]|\\.)*'`;
const ONE_STRING = new RegExp(`^(?:${STRING})$`);
/** Calls that join their arguments, with what they put between them. */
const JOINING = new Map([
  ['file.path', '/'],
  ['here', '/'],
  ['joinpath', '/'],
  ['fullfile', '/'],
  ['paste0', '']
]);
const LISTING = /^(list\.(files|dirs)|dir|dir_ls|Sys\.glob|readdir|walkdir|glob)$/;
const ENTERING = /^(setwd|cd|chdir)$/;
const PLACEHOLDER = /%[-+0-9.]*[sdif]|\$?\{[^{}]*\}|\$\([^()]*\)|\$\w+/g;

interface ICall {
  name: string;
  /** The tokens of each argument. A call among them counts as one. */
  parts: string[][];
}

export function literalFacts(source: string, language: string): Facts {
  const paths = mentionsIn(source, language).filter(
    ({ text }) => text && text.length < LONGEST_PATH && !/[\n\0]/.test(text)
  );
  return { imports: [], paths, bindings: [], assignments: [], flow: {}, syntaxError: null };
}

function mentionsIn(source: string, language: string): Mention[] {
  const [, comment] = COMMENTS.find(([languages]) => languages.test(language))!;
  const tokens = new RegExp(String.raw`${STRING}|${comment}.*|[\w.]+\(?|[^\s\w]`, 'g');
  const isComment = new RegExp(`^${comment}`);
  const found: Mention[] = [];
  const calls: ICall[] = [{ name: '', parts: [[]] }];
  for (const [token] of source.matchAll(tokens)) {
    const { parts } = calls.at(-1)!;
    if (token.endsWith('(') && !isComment.test(token)) {
      calls.push({ name: token.slice(0, -1), parts: [[]] });
    } else if (token === ')' && calls.length > 1) {
      const value = close(calls.pop()!, found);
      calls.at(-1)!.parts.at(-1)!.push(value);
    } else if (token === ',') {
      parts.push([]);
    } else if (!isComment.test(token)) {
      parts.at(-1)!.push(token);
    }
  }
  calls.forEach(call => close({ ...call, name: '' }, found));
  // A shell's words need no quotes.
  const bare = SHELLS.test(language) ? wordsIn(source.replace(/(^|\s)#.*/g, '')) : [];
  return [...found, ...bare].flatMap(({ text, use }) =>
    [...new Set([text, text.replace(PLACEHOLDER, '*')])].map(each => ({ text: each, use }))
  );
}

/** Adds what the call mentions to `found`, and returns the token that stands for its value. */
function close({ name, parts }: ICall, found: Mention[]): string {
  const separator = JOINING.get(name);
  const isString = (token: string) => ONE_STRING.test(token);
  const isPlain = (part: string[]) => part.length === 1 && isString(part[0]);
  const isJoined = separator !== undefined && parts.some(isPlain);
  const use = LISTING.test(name) ? 'listed' : ENTERING.test(name) ? 'entered' : 'named';
  parts.forEach((part, at) => {
    // Further arguments, such as a `pattern =`, are no places to list.
    const isPlace = at === 0 && (part[1] !== '=' || part[0] === 'path');
    for (const token of isJoined && isPlain(part) ? [] : part.filter(isString)) {
      found.push({
        text: token.slice(1, -1).replace(/\\(["'\\])/g, '$1'),
        use: isPlace ? use : 'named'
      });
    }
    if (use === 'listed' && at === 0 && (!isPlace || part.length === 0)) {
      found.push({ text: '.', use });
    }
  });
  const pieces = parts.map(part => (isPlain(part) ? part[0].slice(1, -1) : '*'));
  return isJoined ? `"${pieces.join(separator).replace(/\*{2,}/g, '*')}"` : '()';
}
