import type { ArtifactKind, Item } from '../../contract/artifacts';
import type { BlobRef } from '../../contract/plan';
import { groupBy } from '../../core/group-by';
import { ids } from '../../core/lineage/ids';
import { item, kindOfFile, kindOfVariable } from '../../core/lineage/items';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { artifactId } from '../../core/store/layout';
import { blobUri } from '../stores/blobs';
import type { IStore } from '../stores/store';

const WORTH: ArtifactKind[] = ['model', 'metrics', 'dataset', 'value', 'notebook', 'file'];

/** The artifacts of one attempt. A step may write any number of files, so each becomes an item only when it is asked for. */
export class Made {
  readonly metrics: Item | undefined;
  /** Its files, then its variables, each at the position that its id names. */
  private readonly stored: (BlobRef & { name: string; type?: string; summary?: BlobRef })[];
  private positions: Map<string, number> | undefined;

  constructor(
    private readonly store: IStore,
    private readonly records: IAttemptRecords,
    private readonly shared: Partial<Item>
  ) {
    const { files = [], outputs = [], metrics = {} } = records.result ?? {};
    this.stored = [...files, ...outputs];
    const numbers = { id: ids.metrics(records.attempt), kind: 'metrics', name: 'metrics' } as const;
    this.metrics = Object.keys(metrics).length
      ? item({ ...numbers, ...shared, metrics })
      : undefined;
  }

  /** Without a position, its metrics. */
  at(position?: number): Item | undefined {
    if (position === undefined || position >= this.stored.length) {
      return position === undefined ? this.metrics : undefined;
    }
    const { name, type = null, size, sha256 } = this.stored[position];
    const [id, uri] = [
      artifactId(this.records.attempt, position),
      blobUri(this.store, { size, sha256 })
    ];
    return item({ id, kind: this.kindAt(position), name, ...this.shared, type, uri, size, sha256 });
  }

  summaryAt(position = Infinity): BlobRef | undefined {
    return this.stored.at(position)?.summary;
  }

  positionOf(kind: string, name: string): number | undefined {
    this.positions ??= new Map(
      this.stored.map((one, position) => [
        `${one.type ? 'variable' : 'file'} ${one.name}`,
        position
      ])
    );
    return this.positions.get(`${kind} ${name}`);
  }

  withHash(sha256: unknown): Item[] {
    return this.stored.flatMap((one, position) =>
      one.sha256 === sha256 ? this.at(position)! : []
    );
  }

  /** Models first, and plain files last. */
  *[Symbol.iterator](): Generator<Item> {
    const byKind = groupBy([...this.stored.keys()], position => this.kindAt(position));
    for (const kind of WORTH) {
      yield* kind === 'metrics' && this.metrics ? [this.metrics] : [];
      for (const position of byKind.get(kind) ?? []) {
        yield this.at(position)!;
      }
    }
  }

  private kindAt(position: number): ArtifactKind {
    const { name, type } = this.stored[position];
    return type
      ? kindOfVariable(name, type, this.records.step.outputs[name] === true)
      : kindOfFile(name);
  }
}
