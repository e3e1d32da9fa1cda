import type { Reason } from '../../contract/outline';

export interface ILink {
  variables: Set<string>;
  files: Set<string>;
  reasons: Set<Reason>;
}

/** The edges between steps, which are known by their positions. Steps are added in order. */
export class Edges {
  /** For each step, its links by the step that they come from. */
  readonly into: Map<number, ILink>[] = [];
  /** The steps so far that no other waits for. */
  readonly ends = new Set<number>();
  /** For each step, one bit for each that it waits for, directly or not. */
  private readonly ancestors: Uint32Array[] = [];
  private links = new Map<number, ILink>();

  get step(): number {
    return this.into.length;
  }

  /** `from` may be the step itself, or negative for the prelude; neither makes an edge. */
  add(from: number, why: { variable?: string; file?: string; reason?: Reason }): void {
    if (from < 0 || from >= this.step) {
      return;
    }
    const link = this.links.get(from) ?? {
      variables: new Set(),
      files: new Set(),
      reasons: new Set()
    };
    this.links.set(from, link);
    if (why.reason) {
      link.reasons.add(why.reason);
    } else if (why.variable) {
      link.variables.add(why.variable);
    } else if (why.file) {
      link.files.add(why.file);
    }
  }

  /** Close the step. An edge that carries nothing is dropped where others imply it. */
  finishStep(): void {
    const reached = new Uint32Array((this.step >> 5) + 1);
    const kept: [number, ILink][] = [];
    for (const [from, link] of [...this.links].sort(([a], [b]) => b - a)) {
      const isImplied = reached[from >> 5] & (1 << (from & 31));
      if (!isImplied) {
        const above = this.ancestors[from];
        for (let word = 0; word < above.length; word += 1) {
          reached[word] |= above[word];
        }
        reached[from >> 5] |= 1 << (from & 31);
      }
      const isWatched = !link.reasons.has('prev') && !link.reasons.has('outside');
      if (!isImplied || link.variables.size || link.files.size || !isWatched) {
        kept.push([from, link]);
      }
      this.ends.delete(from);
    }
    this.ends.add(this.step);
    this.ancestors.push(reached);
    this.into.push(new Map(kept.reverse()));
    this.links = new Map();
  }
}
