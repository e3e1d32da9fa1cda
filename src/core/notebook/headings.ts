import type { Cell } from '../../contract/notebook';
import { readTags, toStepName } from './tags';

const FENCED = /^ {0,3}(`{3,}|~{3,})[^]*?(^ {0,3}\1|$(?![^]))/gm;
const HEADING =
  /^ {0,3}#{1,6}[ \t]+(.+)$|^([^\s].*)\n {0,3}(?:=+|-{2,})[ \t]*$|<h[1-6]\b[^<>]*>(.*)/gim;

/** The step names that a notebook's headings suggest, by the cell at which each step starts. */
export function stepsAtHeadings(
  cells: Pick<Cell, 'cell_type' | 'source' | 'metadata'>[]
): Map<number, string> {
  const starts = new Map<number, string>();
  const taken = new Set<string>();
  let heading: string | undefined;
  cells.forEach(({ cell_type, source, metadata }, index) => {
    if (cell_type === 'markdown') {
      heading = lastHeading(source) ?? heading;
    } else if (cell_type === 'code' && heading !== undefined && source.trim()) {
      const { skip, isParameters, group } = readTags(metadata.tags);
      if (!skip && !isParameters && !group) {
        const name = toStepName(heading, taken);
        taken.add(name);
        starts.set(index, name);
        heading = undefined;
      }
    }
  });
  return starts;
}

function lastHeading(markdown: string): string | undefined {
  const found = [...markdown.replace(FENCED, '').matchAll(HEADING)].at(-1);
  return found && (found[1] ?? found[2] ?? found[3]).replace(/<[^<>]*>|\]\([^()]*\)/g, ' ');
}
