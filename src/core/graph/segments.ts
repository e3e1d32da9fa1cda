import { LIMITS, pastLimit } from '../../contract/limits';
import type { Notebook, Split } from '../../contract/notebook';
import type { Warning } from '../../contract/outline';
import { listed } from '../format';
import { stepsAtHeadings } from '../notebook/headings';
import { type ICellTags, readTags } from '../notebook/tags';
import { describeCell } from '../plan/steps';

const NEARLY_A_TAG = /^\s*((steps?|prev)\s*[:=]|(parameters?|params|skip)\s*$)/i;

/** A stretch of cells that makes a step. */
export interface ISegment {
  name: string;
  head: number | null;
  cells: number[];
  /** Names of earlier segments. */
  prev: string[];
  /** Cells that print its metrics. */
  metrics: number[];
}

export interface ISegments {
  /** Two may bear one name. */
  segments: ISegment[];
  /** Cells among theirs that no tag gave to a step, or that are meant for all. */
  shared: Set<number>;
  warnings: Warning[];
}

/** Cut a notebook into steps. `order` holds its cells' positions as Run All meets them. */
export function cutNotebook(
  notebook: Notebook,
  order: number[],
  split: Split,
  soleName: string
): ISegments {
  const code = order.filter(index => notebook.cells[index].cell_type === 'code');
  const headings = split === 'headings' && stepsAtHeadings(order.map(at => notebook.cells[at]));
  const byHeading = new Map([...(headings || [])].map(([at, name]) => [order[at], name]));
  const found: ISegments = { segments: [], shared: new Set(), warnings: [] };
  const named = new Set<string>();
  let waiting: number[] = [];
  let group: ICellTags['group'] = 'shared';

  for (const index of code) {
    const { source, metadata } = notebook.cells[index];
    const tags = readTags(metadata.tags);
    const runs = !tags.skip && source.trim() !== '';
    const isOwnStep = runs && !tags.isParameters && tags.group !== 'shared';
    const names = {
      tags: tags.steps[0] ?? [],
      headings: byHeading.has(index) ? [byHeading.get(index)!] : [],
      cells: isOwnStep ? [`cell_${index + 1}`] : [],
      none: []
    }[split];
    if (names.length > LIMITS.stepsInTag) {
      throw pastLimit(`A tag of ${describeCell(index)}`, LIMITS.stepsInTag, 'steps', 'name one');
    }
    if (found.segments.length + names.length > LIMITS.steps) {
      throw pastLimit('The notebook', LIMITS.steps, 'steps', 'merge some, or split it by tags');
    }
    if (split === 'tags') {
      const problems = [...tagProblems(tags, index, named), ...misspelt(metadata.tags, index)];
      problems.forEach(problem => found.warnings.push(problem));
    }
    names.forEach((name, nth) => {
      const asked = split === 'tags' ? [...tags.prev, ...names.slice(0, nth)] : [];
      const prev = asked.filter(other => named.has(other) && other !== name);
      found.segments.push({ name, head: index, cells: waiting, prev, metrics: [] });
      named.add(name);
      waiting = [];
    });
    group = tags.skip && !names.length ? group : (tags.group ?? (names.length ? null : group));
    const current = found.segments.at(-Math.max(names.length, 1));
    if (!runs) {
      continue;
    }
    if (!current || group === 'shared' || (tags.isParameters && !names.length)) {
      found.shared.add(index);
    }
    if (!current || group === 'shared') {
      waiting.push(index);
    } else {
      current.cells.push(...waiting.splice(0), index);
      current.metrics.push(...(group === 'metrics' ? [index] : []));
    }
  }

  if (found.segments.length === 0) {
    const head = waiting[0] ?? code[0] ?? null;
    found.segments.push({ name: soleName, head, cells: [], prev: [], metrics: [] });
  }
  const last = found.segments.at(-1)!;
  last.cells = last.cells.concat(waiting);
  return found;
}

function misspelt(tags: string[] = [], cell: number): Warning[] {
  return tags
    .filter(tag => NEARLY_A_TAG.test(tag) && !/^((step|prev):|(parameters|skip)$)/.test(tag))
    .map(tag => ({
      cell,
      message: `The tag ${tag} on ${describeCell(cell)} means nothing to Slipway; its own are step:NAME, prev:NAME, parameters and skip.`
    }));
}

function tagProblems(
  { steps, prev, skip }: ICellTags,
  cell: number,
  above: Set<string>
): Warning[] {
  if (skip || steps.length === 0 || above.has(steps[0][0])) {
    return []; // Kale leaves stale `prev:` tags on such cells, and ignores them.
  }
  const where = describeCell(cell);
  const unknown = prev.filter(name => !above.has(name));
  const choices =
    unknown.length && above.size ? `name one of ${listed([...above], 10)}, or remove` : 'remove';
  const messages = [
    ...(steps.length > 1
      ? [`The tags of ${where} start more than one step (${listed(steps.flat())}); keep one.`]
      : []),
    ...unknown.map(
      name => `The tag prev:${name} on ${where} names no step above it; ${choices} the tag.`
    )
  ];
  return messages.map(message => ({ message, cell, blocks: true }));
}
