/** Changes to a notebook's steps. Each leaves no `prev:` tag that names a step which is gone. */
import { fieldsOf } from '../fields';
import { stepsAtHeadings } from './headings';
import { changeOptions, type OptionChanges } from './saved-options';
import {
  type IEditedCell,
  type IStepStart,
  namedCells,
  startsAround,
  stepStarts
} from './step-starts';
import { PARAMETER_TAGS, readTags, toStepName } from './tags';

/** New metadata by a cell's position. A key that is present but undefined is to be removed. */
export type Edit = Map<number, IEditedCell['metadata']>;

const STEP_TAG = /^(?:step|block):/;
const PREV_TAG = /^prev:/;
/** Kale's settings of a step, up to their values. */
const SETTING_TAG = /^(?:(?:limit|annotation|label):[^:]*:|(?:image|cache|report):|secret:.*)/s;

/** A notebook with changes laid over it. */
class Draft {
  readonly edit: Edit = new Map();
  readonly cells: IEditedCell[];

  constructor(cells: IEditedCell[]) {
    this.cells = [...cells];
  }

  tags(cell: number): string[] {
    return this.cells[cell].metadata.tags ?? [];
  }

  options(cell: number): Record<string, unknown> {
    return fieldsOf(this.cells[cell].metadata.slipway);
  }

  setTags(cell: number, tags: string[]): void {
    const unique = [...new Set(tags)];
    if (JSON.stringify(unique) !== JSON.stringify(this.tags(cell))) {
      this.set(cell, { tags: unique.length ? unique : undefined });
    }
  }

  setOptions(cell: number, options: object = {}): void {
    if (JSON.stringify(options) !== JSON.stringify(this.options(cell))) {
      this.set(cell, { slipway: Object.keys(options).length ? options : undefined });
    }
  }

  /** Replace each name in the tags of a kind, keeping how they are spelled. */
  replaceNames(cell: number, kind: RegExp, replace: (name: string) => string[]): void {
    const tags = this.tags(cell).flatMap(tag => {
      const [prefix] = kind.exec(tag) ?? [];
      const names = prefix ? tag.slice(prefix.length).split(';') : [];
      const replaced = names.flatMap(name => replace(name.trim()));
      if (replaced.join() === names.map(name => name.trim()).join()) {
        return [tag];
      }
      return kind === STEP_TAG ? [prefix + replaced.join(';')] : replaced.map(to => prefix + to);
    });
    this.setTags(cell, tags);
  }

  /** Whether an untagged cell here would join Kale's imports, functions, parameters or metrics. */
  followsGroup(cell: number): boolean {
    const last = this.cells
      .slice(0, cell)
      .filter(({ cell_type }) => cell_type === 'code')
      .map(({ metadata }) => readTags(metadata.tags))
      .findLast(({ steps, group, skip }) => steps.length || (group && !skip));
    return Boolean(last?.group);
  }

  private set(cell: number, changes: IEditedCell['metadata']): void {
    const before = this.cells[cell];
    this.cells[cell] = { ...before, metadata: { ...before.metadata, ...changes } };
    this.edit.set(cell, { ...this.edit.get(cell), ...changes });
  }
}

/** A name for a step that would start at this cell: its heading's, if that is free. */
export function proposeName(cells: IEditedCell[], cell: number): string {
  const taken = new Set(namedCells(cells).map(({ name }) => name));
  const heading = stepsAtHeadings(cells).get(cell);
  const needsOneAbove = !taken.size && firstOwnCell(new Draft(cells), cell) !== undefined;
  return toStepName(heading ?? (needsOneAbove ? 'step_2' : ''), taken);
}

/** The new step runs where its cells did, and what waited for them still does. */
export function startStep(cells: IEditedCell[], cell: number, name: string): Edit {
  const draft = new Draft(cells);
  const starts = namedCells(cells);
  const parent = startsAround(cells, cell).own;
  const first = starts.length ? undefined : firstOwnCell(draft, cell);
  if (first !== undefined) {
    const heading = [...stepsAtHeadings(cells)].find(([at]) => at < cell)?.[1];
    tagStep(draft, first, toStepName(heading ?? 'step_1', new Set([name])));
  }
  tagStep(draft, cell, name);
  if (!starts.length) {
    moveSoleOptions(draft, first ?? cell);
  }
  if (parent) {
    const { compute } = draft.options(parent.cell);
    draft.setOptions(cell, { ...(compute ? { compute } : {}), ...draft.options(cell) });
    for (const later of starts.filter(start => start.cell > cell)) {
      draft.replaceNames(later.cell, PREV_TAG, to => (to === parent.name ? [to, name] : [to]));
    }
  }
  return draft.edit;
}

/** For a notebook without steps. Empty where no heading has code below it. */
export function suggestSteps(cells: IEditedCell[]): Edit {
  const draft = new Draft(cells);
  const suggested = stepsAtHeadings(cells);
  suggested.forEach((name, cell) => tagStep(draft, cell, name));
  if (suggested.size) {
    moveSoleOptions(draft, [...suggested.keys()][0]);
  }
  return draft.edit;
}

export function renameStep(cells: IEditedCell[], from: string, to: string): Edit {
  const draft = new Draft(cells);
  for (const cell of cells.keys()) {
    for (const kind of [STEP_TAG, PREV_TAG]) {
      draft.replaceNames(cell, kind, name => [name === from ? to : name]);
    }
  }
  return draft.edit;
}

/** Join the step that this cell lies in to the one above, whose settings win where both have one. */
export function mergeWithAbove(cells: IEditedCell[], cell: number): Edit {
  const draft = new Draft(cells);
  const { own, above } = startsAround(cells, cell);
  if (own && above) {
    const head = stepStarts(cells).find(({ name }) => name === above.name)!;
    handOver(draft, own.cell, head);
    if (draft.followsGroup(own.cell)) {
      tagStep(draft, own.cell, above.name);
    }
    repoint(draft, stepStarts(cells), own.cell, above.name);
  }
  return draft.edit;
}

export function setSkipped(cells: IEditedCell[], chosen: number[], skipped: boolean): Edit {
  const draft = new Draft(cells);
  for (const cell of chosen) {
    const tags = draft.tags(cell);
    draft.setTags(cell, skipped ? [...tags, 'skip'] : tags.filter(tag => tag !== 'skip'));
  }
  return draft.edit;
}

export function unmarkParameters(cells: IEditedCell[], cell: number): Edit {
  const draft = new Draft(cells);
  draft.setTags(
    cell,
    draft.tags(cell).filter(tag => !PARAMETER_TAGS.includes(tag) && !isStale(draft, cell, tag))
  );
  return draft.edit;
}

/** Kale's tag ends a step and takes in the untagged cells below, so the step is taken up after it. */
export function markParameters(cells: IEditedCell[], cell: number, forKale: boolean): Edit {
  const draft = new Draft(cells);
  const starts = stepStarts(cells);
  const { own, above } = startsAround(cells, cell);
  if (forKale && own && (own.cell === cell || !draft.followsGroup(cell))) {
    const next = cells.findIndex(({ cell_type, metadata }, at) => {
      const { skip, steps } = readTags(metadata.tags);
      return at > cell && cell_type === 'code' && (!skip || steps.length > 0);
    });
    const following = next < 0 ? null : readTags(draft.tags(next));
    const goesOn = following && !following.steps.length && !following.group;
    if (goesOn) {
      tagStep(draft, next, own.name);
    }
    if (own.cell === cell) {
      handOver(draft, cell, goesOn ? { cell: next, name: own.name } : undefined);
      repoint(draft, starts, cell, above?.name);
    }
  }
  draft.setTags(cell, [...draft.tags(cell), forKale ? 'pipeline-parameters' : 'parameters']);
  return draft.edit;
}

/** Make a cell that was inserted above a step's first cell the first instead. */
export function takeOverStart(cells: IEditedCell[], cell: number): Edit {
  const draft = new Draft(cells);
  const { name } = stepStarts(cells).find(start => start.cell === cell + 1)!;
  draft.setTags(
    cell,
    draft.tags(cell + 1).filter(tag => STEP_TAG.test(tag))
  );
  handOver(draft, cell + 1, { cell, name });
  return draft.edit;
}

export function addEdge(cells: IEditedCell[], from: string, head: number): Edit {
  const draft = new Draft(cells);
  draft.setTags(head, [...draft.tags(head), `prev:${from}`]);
  return draft.edit;
}

/** Empty where no tag makes this edge. */
export function removeEdge(cells: IEditedCell[], from: string, to: string): Edit {
  const draft = new Draft(cells);
  for (const { cell } of namedCells(cells).filter(({ name }) => name === to)) {
    draft.replaceNames(cell, PREV_TAG, name => (name === from ? [] : [name]));
  }
  return draft.edit;
}

export function setStepOptions(cells: IEditedCell[], head: number, changes: OptionChanges): Edit {
  const draft = new Draft(cells);
  draft.setOptions(head, changeOptions(draft.options(head), changes));
  return draft.edit;
}

/** Kale leaves `prev:` and empty step tags on cells that start nothing; they must not come to life. */
function tagStep(draft: Draft, cell: number, name: string): void {
  const isOld = draft.cells.some((_, at) => draft.tags(at).some(tag => tag.startsWith('block:')));
  const kept = draft.tags(cell).filter(tag => !STEP_TAG.test(tag) && !PREV_TAG.test(tag));
  draft.setTags(cell, [`${isOld ? 'block' : 'step'}:${name}`, ...kept]);
}

function isStale(draft: Draft, cell: number, tag: string): boolean {
  return !readTags(draft.tags(cell)).steps.length && (STEP_TAG.test(tag) || PREV_TAG.test(tag));
}

/** The first cell above `limit` that would need a step to run in. */
function firstOwnCell(draft: Draft, limit: number): number | undefined {
  const found = draft.cells.slice(0, limit).findIndex(({ cell_type, source, metadata }, cell) => {
    const { skip, isParameters, group } = readTags(metadata.tags);
    const runs = cell_type === 'code' && source.trim() && !skip;
    return runs && !isParameters && !group && !draft.followsGroup(cell);
  });
  return found < 0 ? undefined : found;
}

/** A notebook without tags keeps its one step's options on the first cell that runs. */
function moveSoleOptions(draft: Draft, head: number): void {
  const holder = draft.cells.slice(0, head).findIndex(({ metadata }) => metadata.slipway);
  if (holder >= 0) {
    draft.setOptions(head, { ...draft.options(holder), ...draft.options(head) });
    draft.setOptions(holder);
  }
}

/** Take a step's tags and options off a cell, and give the heir those that it can use. */
function handOver(draft: Draft, cell: number, heir: IStepStart | undefined): void {
  const tags = draft.tags(cell);
  const options = draft.options(cell);
  draft.setTags(
    cell,
    tags.filter(tag => ![STEP_TAG, PREV_TAG, SETTING_TAG].some(kind => kind.test(tag)))
  );
  draft.setOptions(cell);
  if (!heir) {
    return;
  }
  const earlier = namedCells(draft.cells).filter(start => start.cell < heir.cell);
  const prev = readTags(tags).prev.filter(
    name => name !== heir.name && earlier.some(start => start.name === name)
  );
  const own = draft.tags(heir.cell);
  const settings = tags.filter(tag => {
    const [key] = SETTING_TAG.exec(tag) ?? [];
    return key && !own.some(other => other.startsWith(key));
  });
  draft.setTags(heir.cell, [...own, ...prev.map(name => `prev:${name}`), ...settings]);
  const kept = draft.options(heir.cell);
  const joined = ['compute', 'outputs']
    .filter(key => options[key] && kept[key])
    .map(key => [key, { ...fieldsOf(options[key]), ...fieldsOf(kept[key]) }]);
  draft.setOptions(heir.cell, { ...options, ...kept, ...Object.fromEntries(joined) });
}

/** After a cell has lost its step tag, edges from that step come from `heir`, or go. */
function repoint(draft: Draft, before: IStepStart[], cell: number, heir?: string): void {
  const lost = before.filter(start => start.cell === cell).map(({ name }) => name);
  const named = new Set<string>();
  for (const start of stepStarts(draft.cells)) {
    const instead = heir && heir !== start.name ? [heir] : [];
    draft.replaceNames(start.cell, PREV_TAG, name =>
      lost.includes(name) && !named.has(name) ? instead : [name]
    );
    named.add(start.name);
  }
}
