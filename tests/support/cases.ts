import { readFileSync } from 'node:fs';
import path from 'node:path';
import { type CellSpec, type Files, notebook } from './notebooks';

export interface ICase {
  name: string;
  /** A variable that the run may name in a refusal, instead of giving the result. */
  mayRefuse: string | undefined;
  /** The notebook is n.ipynb. */
  files: Files;
  expected: string;
}

/**
 * Read a file of tests/cases. Lines that start in column 0 give it its structure:
 *
 *     #### case NAME [may-refuse VARIABLE]
 *     # %% [step:NAME | parameters | raw | markdown]    a cell
 *     # %% file PATH                                    a file beside the notebook
 *     # => RESULT …                                     the line that Run All prints
 */
export function readCases(file: string): ICase[] {
  const text = readFileSync(path.join(__dirname, '../cases', file), 'utf8');
  return text
    .split(/^#### case /m)
    .slice(1)
    .map(block => {
      const [, name, mayRefuse] = /^(\S+)(?: may-refuse (\w+))?/.exec(block)!;
      const [body, ending] = block.split(/^# => /m);
      const cells: CellSpec[] = [];
      const files: Files = {};
      for (const section of body.split(/^# %%(?= |$)/m).slice(1)) {
        const [marker, ...lines] = section.split('\n');
        const [label, source] = [marker.trim(), lines.join('\n').replace(/\n+$/, '')];
        if (label.startsWith('file ')) {
          files[label.slice('file '.length)] = `${source}\n`;
        } else if (label === 'raw' || label === 'markdown') {
          cells.push({ source, type: label });
        } else {
          cells.push({ source, tags: label ? [label] : undefined });
        }
      }
      const expected = ending.split('\n')[0];
      return { name, mayRefuse, files: { ...files, 'n.ipynb': notebook(cells) }, expected };
    });
}

export function resultLines(stdout: string): string[] {
  return stdout.split('\n').filter(line => line.startsWith('RESULT'));
}
