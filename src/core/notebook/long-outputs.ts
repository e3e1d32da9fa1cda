import { endOfString } from '../text/json';

const LONGEST_KEPT = 256;
/** Within the notebook, its list of cells and one of those. */
const CELL_DEPTH = 3;

/** A notebook's JSON with the long texts of its outputs emptied. Pictures are most of a large file. */
export function withoutLongOutputs(json: string): string {
  const kept: string[] = [];
  let [from, depth, keyAt] = [0, 0, 0];
  let [inCells, inOutputs] = [false, false];
  for (let at = 0; at < json.length; at += 1) {
    const character = json[at];
    if (character === '"') {
      [keyAt, at] = [at, endOfString(json, at)];
      if (inOutputs && at - keyAt > LONGEST_KEPT) {
        kept.push(json.slice(from, keyAt + 1));
        from = at;
      }
    } else if (character === '[' || character === '{') {
      if (depth === 1) {
        inCells = json.startsWith('"cells"', keyAt);
      } else if (depth === CELL_DEPTH) {
        inOutputs = inCells && json.startsWith('"outputs"', keyAt);
      }
      depth += 1;
    } else if (character === ']' || character === '}') {
      depth -= 1;
      inOutputs &&= depth > CELL_DEPTH;
    }
  }
  return kept.join('') + json.slice(from);
}
