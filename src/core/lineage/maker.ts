import type { CodeCell, Item } from '../../contract/artifacts';
import { escapePattern } from '../text/pattern';
import { isVariable } from './items';

/** The cell of a step whose text shows best that it made the artifact. Of equal ones, the last. */
export function cellThatMade(artifact: Item, cells: CodeCell[]): CodeCell | undefined {
  const code = cells.map(({ source }) => source.replace(/^[ \t]*#.*$/gm, ''));
  for (const sign of signsOf(artifact)) {
    const found = code.findLastIndex(source => sign.test(source));
    if (found >= 0) {
      return cells[found];
    }
  }
  return cells.at(0);
}

const WRITING = String.raw`(save|dump|write|to_\w+\(|export|["'][wax][bt+]*["']|>)`;

/** The strongest first. */
function signsOf(artifact: Item): RegExp[] {
  const { kind, name, metrics } = artifact;
  if (kind === 'execution') {
    return [];
  }
  const binding = (variable: string) =>
    new RegExp(String.raw`^[^=\n(]*(?<![\w.])${escapePattern(variable)}(?!\w)[^=\n(]*=(?!=)`, 'm');
  if (Object.keys(metrics).length) {
    return Object.keys(metrics).map(binding);
  }
  if (isVariable(artifact)) {
    const word = String.raw`(?<![\w.])${escapePattern(name)}(?!\w)`;
    const fits = new RegExp(String.raw`${word}\.(fit\w*|partial_fit)\(`);
    const learns = new RegExp(String.raw`^(?=[^]*\.backward\()[^]*${word}`);
    return [...(kind === 'model' ? [fits, learns] : []), binding(name), new RegExp(word)];
  }
  const parts = name.split('/');
  const base = parts.at(-1)!;
  // A name may be put together from its stem and a number, or from a folder and a library's own.
  const pieces = [base, /^[^\d.]{3,}/.exec(base)?.[0], parts.at(-2)].flatMap(text =>
    text ? escapePattern(text) : []
  );
  return [
    ...pieces.map(text => new RegExp(`${WRITING}.*${text}|${text}.*${WRITING}`)),
    ...pieces.map(text => new RegExp(text))
  ];
}
