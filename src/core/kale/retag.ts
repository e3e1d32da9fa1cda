import type { Cell, Notebook } from '../../contract/notebook';
import { cutNotebook, type ISegments } from '../graph/segments';
import { readTags } from '../notebook/tags';
import type { IComposition, IPart } from './compose';

/** Any tag whose cell waits for the next step serves. */
const WAITS = 'functions';
const ONLY_COMMENTS = /^\s*(#.*)?$/;

/** Cut at tags, once the `notebook:` tags have been spelled out as `step:` and `prev:` tags. */
export function cutComposition(composition: IComposition, soleName: string): ISegments {
  const retagged = new Retagged(composition);
  const order = composition.order.filter(cell => !retagged.unused.has(cell));
  const cut = cutNotebook(retagged.notebook, order, 'tags', soleName);
  retagged.waiting.forEach(cell => cut.shared.delete(cell));
  return cut;
}

class Retagged {
  readonly notebook: Notebook;
  /** Cells that join the next step, and no other. */
  readonly waiting: number[] = [];
  /** References that start no step and hold no code. */
  readonly unused = new Set<number>();
  /** For a part that brings steps, those that `prev:` with its name stands for. */
  private readonly ends = new Map<string, string[]>();
  private readonly taken: Set<string>;

  constructor({ notebook, order, parts }: IComposition) {
    this.notebook = { ...notebook, cells: [...notebook.cells] };
    const byCell = new Map(parts.map(part => [part.cell, part]));
    const appended = new Set(parts.flatMap(({ enter, cells, leave }) => [enter, ...cells, leave]));
    const own = order.filter(cell => !appended.has(cell) && this.isCode(cell));
    this.taken = new Set([
      ...parts.filter(part => !this.headsOf(part).length).map(({ name }) => name),
      ...own.flatMap(cell => this.read(cell).steps.flat())
    ]);
    let followsPart = false;
    for (const cell of own) {
      const part = byCell.get(cell);
      const { steps, prev, group, skip, isParameters } = this.read(cell);
      const after = prev.flatMap(name => this.ends.get(name) ?? name);
      if (part) {
        this.addPart(part, after);
      } else if (steps.length && this.ends.size) {
        this.replaceTags(cell, /^prev:/, prevTags(after));
      } else if (followsPart && !steps.length && !group && !skip) {
        this.joinNext(cell, { mayBeShared: isParameters });
      }
      followsPart = Boolean(part) || (followsPart && !steps.length && !group);
    }
  }

  private addPart(part: IPart, after: string[]): void {
    const code = part.cells.filter(cell => this.isCode(cell));
    const heads = this.headsOf(part);
    if (heads.length === 0) {
      this.replaceTags(part.cell, /./s, [`step:${part.name}`, ...prevTags(after)]);
      for (const cell of code.filter(other => this.read(other).group === 'shared')) {
        const kept = this.read(cell).isParameters ? ['parameters'] : [];
        this.replaceTags(cell, /^(imports|functions|pipeline-parameters|step:|block:)/, kept);
      }
      return;
    }

    const lines = this.notebook.cells[part.cell].source.split('\n');
    if (lines.every(line => ONLY_COMMENTS.test(line))) {
      this.unused.add(part.cell);
    }
    [part.cell, part.enter ?? []]
      .flat()
      .forEach(cell => this.joinNext(cell, { mayBeShared: false }));
    code
      .filter(cell => cell < heads[0] && !this.read(cell).skip)
      .forEach(cell => this.joinNext(cell, { mayBeShared: true }));
    const last = this.addSteps(part, heads, after);
    if (part.leave !== undefined) {
      this.replaceTags(part.leave, /./s, [`step:${last}`]);
    }
  }

  /** Returns the name of the last. */
  private addSteps(part: IPart, heads: number[], after: string[]): string {
    const names = new Map<string, string>();
    const awaited = new Set<string>();
    let last = '';
    for (const head of heads) {
      const { steps, prev } = this.read(head);
      const isFirstPart = !names.has(steps[0][0]);
      const inner = prev.map(name => names.get(name) ?? name);
      inner.forEach(name => isFirstPart && awaited.add(name));
      const renamed = steps.map(list =>
        list.map(name => {
          last = names.get(name) ?? this.freeName(name, part);
          names.set(name, last);
          return last;
        })
      );
      this.replaceTags(head, /^(step|block|prev):/, [
        ...renamed.map(list => `step:${list.join(';')}`),
        ...prevTags(inner.length || !isFirstPart ? inner : after)
      ]);
    }
    this.ends.set(
      part.name,
      [...names.values()].filter(name => !awaited.has(name))
    );
    return last;
  }

  /** Steps of one name in two files are two steps. */
  private freeName(name: string, part: IPart): string {
    let free = name;
    for (let copy = 1; this.taken.has(free); copy += 1) {
      free = `${part.name}_${name}${copy > 1 ? `_${copy}` : ''}`;
    }
    this.taken.add(free);
    return free;
  }

  private joinNext(cell: number, { mayBeShared }: { mayBeShared: boolean }): void {
    this.replaceTags(cell, /^(step|block):/, [WAITS]);
    if (!mayBeShared) {
      this.waiting.push(cell);
    }
  }

  private replaceTags(at: number, old: RegExp, added: string[]): void {
    const cell: Cell = this.notebook.cells[at];
    const tags = [...(cell.metadata.tags ?? []).filter(tag => !old.test(tag)), ...added];
    this.notebook.cells[at] = { ...cell, metadata: { ...cell.metadata, tags } };
  }

  private headsOf({ cells }: IPart): number[] {
    return cells.filter(cell => this.isCode(cell) && this.read(cell).steps.length);
  }

  private read(cell: number) {
    return readTags(this.notebook.cells[cell].metadata.tags);
  }

  private isCode(cell: number): boolean {
    return this.notebook.cells[cell].cell_type === 'code';
  }
}

function prevTags(names: string[]): string[] {
  return names.map(name => `prev:${name}`);
}
