import path from 'node:path';
import type { Direction, Item, Lineage } from '../../contract/artifacts';
import { isDamage, type Problem, SlipwayError, toProblem } from '../../contract/errors';
import { RunId } from '../../contract/records';
import { parseId } from '../../core/lineage/ids';
import { type ILink, type ILinks, type IReach, walk } from '../../core/lineage/walk';
import { keys } from '../../core/store/layout';
import { memoize } from '../io/memo';
import { ContentLinks } from './content-links';
import { RecordSource } from './record-source';
import type { RecordedStore } from './recorded-store';
import type { IFound, ISource } from './source';

/** All sources as one, for the length of a request. One that is away only adds to `problems`. */
export class Library {
  readonly sources: ISource[];
  private readonly records: ISource[];
  private readonly troubles = new Map<string, Problem>();
  private readonly away = new Set<unknown>();
  private readonly byContent: ContentLinks;

  constructor(
    private readonly stores: RecordedStore[],
    private readonly others: ISource[] = []
  ) {
    this.records = stores.map(runs => new RecordSource(runs));
    this.sources = [...this.records, ...others];
    this.byContent = new ContentLinks(
      work => this.inEachStore(work),
      async id => (await this.lookUp(id))?.item ?? null
    );
  }

  get problems(): Problem[] {
    return [...this.troubles.values()];
  }

  /**
   * Undefined where the source is away, which is then not waited for again. Damage is one row's,
   * and is passed on, unless the work is about the source as a whole.
   */
  async ask<S, T>(
    source: S,
    work: (source: S) => Promise<T>,
    isWhole = false
  ): Promise<T | undefined> {
    try {
      return this.away.has(source) ? undefined : await work(source);
    } catch (error) {
      // The caller wakes a store that sleeps, and asks again.
      if (
        !(error instanceof SlipwayError) ||
        error.code === 'asleep' ||
        (!isWhole && isDamage(error))
      ) {
        throw error;
      }
      this.away.add(source);
      this.note(toProblem(error));
      return undefined;
    }
  }

  note(problem: Problem): void {
    if (problem.code !== 'no-store') {
      this.troubles.set(problem.message, problem);
    }
  }

  async find(id: string): Promise<IFound> {
    if (RunId.safeParse(id).success) {
      throw new SlipwayError(
        'not-found',
        `${id} can only be the id of a run; take that of one of its artifacts, which "jupyter slipway artifacts" lists.`
      );
    }
    return (await this.lookUp(id)) ?? this.missing(`artifact ${id}; its run`);
  }

  readonly pins = memoize(async () => {
    const listed = await this.inEachStore(async runs => (await runs.store()).list(keys.pins));
    return new Set(listed.map(key => path.basename(key)));
  });

  async withPins<I extends Item>(items: I[]): Promise<I[]> {
    const pins = await this.pins();
    return items.map(item => ({ ...item, isPinned: pins.has(item.id) }));
  }

  async lineage(id: string, reach: IReach): Promise<Lineage> {
    const { item: root } = await this.find(id);
    const linksOf = this.links.bind(this);
    const [{ nodes, edges }] = await Promise.all([walk(root, linksOf, reach), this.pins()]);
    return { nodes: await this.withPins(nodes), edges, problems: this.problems };
  }

  /** ML Metadata's id for something that Slipway made gives Slipway's own item. */
  async lookUp(id: string): Promise<IFound | null> {
    const found = await this.first(this.sources, source => source.find(id));
    return found && found.item.id !== id ? this.lookUp(found.item.id) : found;
  }

  /** Fails as `find` does. */
  async itemsOfRun(id: string): Promise<Iterable<Item>> {
    return (
      (await this.first(this.sources, source => source.itemsOfRun(id))) ??
      this.missing(`run ${id}; it`)
    );
  }

  private missing(what: string): never {
    const [trouble] = this.problems;
    const message = `There is no ${what} was deleted, or belongs to another target or namespace.`;
    throw new SlipwayError(trouble?.code ?? 'not-found', trouble?.message ?? message);
  }

  private async first<T>(sources: ISource[], work: (source: ISource) => Promise<T | null>) {
    for (const source of sources) {
      const found = await this.ask(source, work);
      if (found) {
        return found;
      }
    }
    return null;
  }

  private async links(item: Item, direction: Direction, most: number): Promise<ILinks> {
    const asked = [
      this.first(this.records, source => source.links(item, direction, most)),
      ...this.others.map(source => this.ask(source, () => source.links(item, direction, most))),
      direction === 'downstream' ? this.byContent.readersOf(item, most) : undefined
    ];
    const spoilt = (error: unknown) =>
      isDamage(error) ? void (item.problem ??= error.message) : Promise.reject(error);
    const answers = await Promise.all(asked.map(async answer => answer?.catch(spoilt)));
    const links = answers.flatMap(answer => answer?.links ?? []);
    const traced = links.map((link, position) =>
      position < most && direction === 'upstream' ? this.traced(link, item) : link
    );
    return { links: await Promise.all(traced), more: answers.some(answer => answer?.more) };
  }

  /** A bundled file stands for the artifact that it is a copy of. */
  private async traced(link: ILink, reader: Item): Promise<ILink> {
    const parsed = parseId(link.item.id);
    const maker = parsed?.is === 'input' && (await this.byContent.makerOf(parsed.file, reader));
    return maker ? { item: maker, label: link.item.name } : link;
  }

  async inEachStore<T>(work: (runs: RecordedStore) => Promise<T[]>): Promise<T[]> {
    const answers = await Promise.all(this.stores.map(runs => this.ask(runs, work, true)));
    return answers.flatMap(answer => answer ?? []);
  }
}
