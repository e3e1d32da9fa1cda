import type { Direction, Item } from '../../contract/artifacts';
import { orDamage, SlipwayError } from '../../contract/errors';
import type { BlobRef } from '../../contract/plan';
import { ids, parseId } from '../../core/lineage/ids';
import { item, kindOfFile } from '../../core/lineage/items';
import type { ILinks } from '../../core/lineage/walk';
import { keys, parseRunIndexEntry } from '../../core/store/layout';
import { blobUri } from '../stores/blobs';
import { notebookContent, outsideContent, storedContent } from './record-content';
import { afterArtifact, afterExecution, beforeExecution, outsideFiles } from './record-links';
import { originOf } from './record-origin';
import type { RecordedRun } from './recorded-run';
import type { IWork, RecordedStore } from './recorded-store';
import { fileOfBlob, type IFound, type IListedRun, type ISource, NO_LINKS } from './source';

/** Slipway's own records in one target's store. */
export class RecordSource implements ISource {
  readonly name: string;

  constructor(private readonly recorded: RecordedStore) {
    this.name = recorded.target.address.name;
  }

  async runs(position: string | null, count: number) {
    const store = await this.recorded.store();
    const window = { after: position?.slice(0, -1), limit: count + 1 };
    const entries = await store.entries(keys.runIndex, window);
    const runs = entries.slice(0, count).flatMap(({ key }): IListedRun | [] => {
      const entry = key >= (position ?? '') && parseRunIndexEntry(key);
      return entry ? { ...entry, position: key, items: () => this.listed(entry) } : [];
    });
    return { runs, next: entries.at(count)?.key ?? null };
  }

  async itemsOfRun(id: string): Promise<Iterable<Item> | null> {
    return (await this.recorded.run(id))?.items() ?? null;
  }

  async find(id: string): Promise<IFound | null> {
    const parsed = parseId(id);
    if (!parsed || parsed.is === 'foreign') {
      return null;
    }
    if (parsed.is === 'input') {
      return this.findInput(id, parsed.file);
    }
    const run = await this.recorded.run(parsed.run);
    if (!run || parsed.is === 'notebook') {
      return run && this.findNotebook(run);
    }
    const records = run.attempt(parsed.attempt);
    if (!records) {
      return null;
    }
    const work = { run, records };
    if (parsed.is === 'execution') {
      return this.found(run.execution(records), async () => null, work);
    }
    if (parsed.is === 'outside') {
      const file = (await outsideFiles(work)).at(parsed.position);
      return file ? this.found(file, async () => outsideContent(file), null) : null;
    }
    const made = run.artifacts(records);
    const one = made.at(parsed.position);
    const content = async () =>
      storedContent(run.stored.store, one!, made.summaryAt(parsed.position));
    const filesBeside = () =>
      (records.result?.files ?? []).map(file => fileOfBlob(run.stored.store, file, file.name));
    const variablesBeside = () => records.result?.outputs ?? [];
    return one ? { ...this.found(one, content, work), filesBeside, variablesBeside } : null;
  }

  async links(of: Item, direction: Direction, most: number): Promise<ILinks | null> {
    const { recorded } = this;
    const parsed = parseId(of.id);
    const run = parsed && 'run' in parsed ? await recorded.run(parsed.run) : null;
    const isUpstream = direction === 'upstream';
    const only = (items: Item[]) => ({ links: items.map(one => ({ item: one })), more: false });
    if (!run) {
      return null;
    }
    if (!('attempt' in parsed!)) {
      return only(isUpstream ? run.attempts.map(one => run.execution(one)) : []);
    }
    const records = run.attempt(parsed.attempt);
    if (!records) {
      return NO_LINKS;
    }
    const work = { run, records };
    switch (parsed.is) {
      case 'execution':
        return isUpstream
          ? { links: await beforeExecution(recorded, work), more: false }
          : afterExecution(recorded, work, most);
      case 'outside':
        return only(isUpstream ? [] : [run.execution(records)]);
      default:
        return isUpstream
          ? only([run.execution(records)])
          : afterArtifact(recorded, work, parsed.position, most);
    }
  }

  /** Another target's run, in a store that both use, is that one's to list. */
  private async listed({ id, time }: { id: string; time: number }): Promise<Iterable<Item>> {
    const run = await orDamage(this.recorded.run(id));
    if (!(run instanceof SlipwayError)) {
      return run?.stored.isOwn ? run.items() : [];
    }
    const about = {
      id,
      name: id,
      isForeign: false,
      source: null,
      place: null,
      created: time,
      parameters: {}
    };
    const row = { id: ids.notebook(id), kind: 'notebook', name: id } as const;
    return [item({ ...row, run: about, time, problem: run.message })];
  }

  private async findInput(id: string, file: BlobRef & { name: string }): Promise<IFound | null> {
    const store = await this.recorded.store();
    const one = item({ id, kind: kindOfFile(file.name), ...file, uri: blobUri(store, file) });
    const isHere = await store.exists(keys.blob(file.sha256));
    return isHere ? this.found(one, async () => storedContent(store, one), null) : null;
  }

  private findNotebook(run: RecordedRun): IFound | null {
    const [one, records] = [run.notebook(), run.attempts.findLast(({ result }) => result)];
    if (!one || !records) {
      return null;
    }
    const origin = async () => {
      const cells = await run.cells();
      return {
        ...(await originOf({ run, records }, one)),
        cells,
        cell: cells.at(0)?.index ?? null
      };
    };
    return { ...this.found(one, async () => notebookContent(run.stored), null), origin };
  }

  private found(one: Item, content: IFound['content'], work: IWork | null): IFound {
    const { recorded } = this;
    const origin = async () =>
      work && originOf((await recorded.producerOf(work.records)) ?? work, one);
    return { item: one, home: recorded.store, content, origin };
  }
}
