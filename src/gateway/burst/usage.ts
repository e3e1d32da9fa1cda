import pLimit from 'p-limit';
import { isDamage } from '../../contract/errors';
import { UsageRecord } from '../../contract/records';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { type IUsageKey, keys, newestUsage, parseUsageKey } from '../../core/store/layout';
import { membersOf } from '../../core/training/members';
import { startOf } from '../io/http';
import { type IStore, parseStored } from '../stores/store';

const COPIES_AT_ONCE = 8;
/** Several times that of a pod with 16 GPUs. */
const LARGEST_RECORD_BYTES = 1 << 20;

/** Keeps home's usage records of an attempt up with those in its exchange. */
export class UsageMirror {
  private readonly refused = new Set<string>();
  private atHome: Set<string> | null = null;

  constructor(
    private readonly home: IStore,
    private readonly records: IAttemptRecords
  ) {}

  async copyFrom(folder: IStore): Promise<void> {
    const { attempt, step } = this.records;
    const prefix = keys.attemptUsage(attempt);
    const atHome = (this.atHome ??= new Set(await this.home.list(prefix)));
    const members = step.training ? membersOf(step.training).length : 1;
    const news = newestUsage(await folder.list(prefix)).filter(
      ({ key, member }) => member < members && !atHome.has(key) && !this.refused.has(key)
    );
    await pLimit(COPIES_AT_ONCE).map(news, one => this.copy(folder, one, atHome));
  }

  private async copy(folder: IStore, { key, sampler }: IUsageKey, atHome: Set<string>) {
    const record = await readUntrusted(folder, key);
    if (!record) {
      this.refused.add(key);
      return;
    }
    await this.home.write(key, Buffer.from(JSON.stringify(record)), true);
    atHome.add(key);
    const own = [...atHome].filter(one => parseUsageKey(one)?.sampler === sampler).sort();
    // As a runner does, it leaves the one before for a reader that has just listed it.
    for (const old of own.slice(0, record.isLast ? -1 : -2)) {
      await this.home.remove(old);
      atHome.delete(old);
    }
  }
}

/** Null for one that is gone, too large or damaged. */
async function readUntrusted(folder: IStore, key: string): Promise<UsageRecord | null> {
  const chunks = await folder.read(key);
  const bytes = chunks && (await startOf(chunks, LARGEST_RECORD_BYTES + 1));
  if (!bytes || bytes.length > LARGEST_RECORD_BYTES) {
    return null;
  }
  try {
    return parseStored(bytes, UsageRecord, key);
  } catch (error) {
    if (!isDamage(error)) {
      throw error;
    }
    return null;
  }
}
