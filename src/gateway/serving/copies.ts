import type { V1Pod } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { Layout } from '../../core/serving/formats';
import { SERVICE_LABEL } from '../../core/serving/kind';
import { type IService, POD_LABELS } from '../../core/serving/service';
import { keys } from '../../core/store/layout';
import { sha256 } from '../io/files';
import { tolerating } from '../kubernetes/client';
import { DAY_MS, type IEntry, type IStore } from '../stores/store';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { IModel } from './model';

const AT_ONCE = 4;

/** Equal for equal content in an equal layout. */
export function copyId({ artifact, files }: IModel, layout: Layout): string {
  const parts = [...layout].map(([path, source]) => {
    const file = 'from' in source && files.get(source.from)!;
    return [path, file ? (file.sha256 ?? [artifact(source.from), file.size]) : source];
  });
  return sha256(JSON.stringify(parts)).slice(0, 16);
}

/** Served models' own copies in the cluster's store. No run holds them, so none takes them along. */
export class Copies {
  private constructor(
    private readonly target: ClusterTarget,
    readonly store: IStore,
    private readonly top: string
  ) {}

  static async of(target: ClusterTarget): Promise<Copies> {
    const [store, uid] = await Promise.all([target.store(), target.namespace.uid()]);
    return new Copies(target, store, keys.served(target.client.namespace, uid));
  }

  folder(name: string, copy: string): string {
    return `${this.top}${name}/${copy}/`;
  }

  async write(folder: string, { files }: IModel, layout: Layout): Promise<void> {
    const present = new Set(await this.store.list(folder));
    const lacking = [...layout].filter(([path]) => !present.has(folder + path));
    const limit = pLimit(AT_ONCE);
    const writes = lacking.map(([path, source]) =>
      limit(async () => {
        const file = 'from' in source && files.get(source.from)!;
        const content = file
          ? { size: file.size, chunks: await file.open() }
          : Buffer.from('text' in source ? source.text : '');
        await this.store.write(folder + path, content);
      })
    );
    // Nothing may still be on its way when the caller tidies up.
    await Promise.allSettled(writes);
    await Promise.all(writes);
  }

  /** Remove one model's copies, but for these. */
  async prune(name: string, kept: (string | undefined)[] = []): Promise<void> {
    const all = await this.store.list(`${this.top}${name}/`);
    for (const copy of new Set(all.map(key => this.partsOf(key)[1]))) {
      await (kept.includes(copy) ? undefined : this.store.remove(this.folder(name, copy)));
    }
  }

  /** Those of the entries that are a day old and that no model or pod uses, as far as is known. */
  async unused(entries: IEntry[]): Promise<IEntry[]> {
    const old = entries.filter(({ key, ageMs }) => key.startsWith(this.top) && ageMs >= DAY_MS);
    if (!old.length) {
      return [];
    }
    const { client } = this.target;
    const [services, pods] = await Promise.all([
      tolerating([403, 404], client.list<IService>('inferenceservices')),
      tolerating([403], client.list<V1Pod>('pods', { labelSelector: SERVICE_LABEL }))
    ]);
    if (!services || !pods) {
      return [];
    }
    // Somebody's own service may point at a copy too.
    const specs = JSON.stringify(services.map(({ spec }) => spec));
    const inPods = new Set(pods.map(({ metadata }) => metadata?.labels?.[POD_LABELS.copy]));
    return old.filter(({ key }) => {
      const [name, copy] = this.partsOf(key);
      return !inPods.has(copy) && !specs.includes(`${this.top}${name}/${copy}`);
    });
  }

  private partsOf(key: string): string[] {
    return key.slice(this.top.length).split('/');
  }
}
