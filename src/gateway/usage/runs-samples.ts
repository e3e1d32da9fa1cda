import pLimit from 'p-limit';
import { isDamage } from '../../contract/errors';
import { UsageRecord } from '../../contract/records';
import { type IUsageKey, newestUsage } from '../../core/store/layout';
import { type IStore, readRecord } from '../stores/store';

const READS_AT_ONCE = 8;

export interface ISample<Kept> extends IUsageKey {
  kept: Kept;
}

/** Reads one run's usage records. They are written once, so each is read once. */
export class SampleReader<Kept> {
  private readonly known = new Map<string, { key: string; kept: Promise<Kept | null> }>();
  private readonly limit = pLimit(READS_AT_ONCE);

  constructor(
    private readonly store: IStore,
    private readonly keep: (record: UsageRecord) => Kept
  ) {}

  async list(prefix: string): Promise<IUsageKey[]> {
    return newestUsage(await this.store.list(prefix));
  }

  /** A record that is damaged or gone is left out. */
  async read(listed: IUsageKey[]): Promise<ISample<Kept>[]> {
    const samples = await Promise.all(listed.map(one => this.readOne(one)));
    return samples.filter(sample => sample !== null);
  }

  private async readOne(listed: IUsageKey): Promise<ISample<Kept> | null> {
    const { key, sampler } = listed;
    if (this.known.get(sampler)?.key !== key) {
      const kept = this.limit(() => this.fetch(listed));
      kept.catch(() => this.known.delete(sampler));
      this.known.set(sampler, { key, kept });
    }
    const kept = await this.known.get(sampler)!.kept;
    return kept && { ...listed, kept };
  }

  private async fetch({ key, sampler }: IUsageKey): Promise<Kept | null> {
    try {
      let record = await readRecord(this.store, key, UsageRecord);
      if (!record) {
        // It was superseded since the listing.
        const folder = key.slice(0, key.lastIndexOf('/') + 1);
        const next = (await this.list(folder)).find(one => one.sampler === sampler);
        record = next ? await readRecord(this.store, next.key, UsageRecord) : null;
      }
      return record && this.keep(record);
    } catch (error) {
      if (isDamage(error)) {
        return null;
      }
      throw error;
    }
  }
}
