import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import type * as z from 'zod';
import { isDamage } from '../../contract/errors';
import type { BlobRef } from '../../contract/plan';
import { type ArrivalRecord, ResultRecord, RoundEnd, StartRecord } from '../../contract/records';
import { blobsIn, strayFiles, WholeHandover } from '../../core/burst/cargo';
import { stepsAfter } from '../../core/burst/steps';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { indexKeysOf, keys } from '../../core/store/layout';
import { rankCount } from '../runs/journal';
import type { StoredRun } from '../runs/stored-run';
import { putJson, readBlobJson } from '../stores/blobs';
import { type IStore, parseStored, readRecord, writeMark, writeRecord } from '../stores/store';
import { copyBlobs, type ITransferOptions } from '../stores/transfer';
import { copyCheckpoints } from './checkpoints';
import { UsageMirror } from './usage';

const COPIES_AT_ONCE = 8;
const USAGE_EVERY_MS = 1500;
const Timed = StartRecord.pick({ time: true });
/** All that the other cluster may add to an attempt's folder while it runs. Null is an empty object. */
const MIRRORED: [name: RegExp, schema: z.ZodType | null][] = [
  [/^\d+\/start\.json$/, StartRecord],
  [/^rounds\/\d+\/(start|members\/\d+)\.json$/, Timed],
  [/^rounds\/\d+\/end\.json$/, RoundEnd],
  [/^rounds\/\d+\/done\/\d+$/, null]
];
const CHUNK = /^\d+\/\d{15}$/;

type Result = NonNullable<ArrivalRecord['result']>;

export interface IBrought {
  /** Rank 0's, which stands for the attempt. */
  result: Result | null;
  /** Files at absolute paths, which were taken out of its handover. */
  stray: string[];
  /** Why the result or a checkpoint is refused. */
  damage: string | null;
}

/** Takes home what an attempt wrote in an exchange. Nothing there is trusted to be what it says. */
export class Inbound {
  /** Its runner has begun. */
  hasStarted = false;
  private copied: Set<string> | null = null;
  private readonly usage: UsageMirror;
  private usageAt = 0;

  constructor(
    private readonly run: StoredRun,
    private readonly records: IAttemptRecords
  ) {
    this.usage = new UsageMirror(run.store, records);
  }

  /** Copy new records, usage and pieces of the log. Says whether the attempt's result is there. */
  async mirror(folder: IStore): Promise<boolean> {
    const { store } = this.run;
    const { attempt } = this.records;
    const [top, journals] = [keys.attemptFolder(attempt), keys.attemptJournals(attempt)];
    const copied = (this.copied ??= new Set([
      ...(await store.list(top)),
      ...(await store.list(journals))
    ]));
    const [records, chunks] = await Promise.all([folder.list(top), folder.list(journals)]);
    const copy = async (key: string, schema?: z.ZodType | null) => {
      const content = await folder.read(key);
      const bytes = content && (await buffer(content));
      if (bytes && (!schema || isValid(bytes, schema))) {
        await store.write(key, schema === null ? Buffer.alloc(0) : bytes);
      }
      copied.add(key);
    };
    const isNew = (key: string) => !copied.has(key);
    const limit = pLimit(COPIES_AT_ONCE);
    await limit.map(records.filter(isNew), async key => {
      const known = MIRRORED.find(([name]) => name.test(key.slice(top.length)));
      await (known && copy(key, known[1]));
    });
    const isChunk = (key: string) => isNew(key) && CHUNK.test(key.slice(journals.length));
    await limit.map(chunks.filter(isChunk), key => copy(key));
    this.hasStarted ||= records.some(key => /\/(start|members\/\d+)\.json$/.test(key));
    if (this.hasStarted && Date.now() - this.usageAt > USAGE_EVERY_MS) {
      this.usageAt = Date.now();
      await this.usage.copyFrom(folder);
    }
    return records.includes(keys.result(attempt));
  }

  /** Fetch all that an attempt which is over has left. */
  async bring(folder: IStore, options: ITransferOptions): Promise<IBrought> {
    const brought: IBrought = { result: null, stray: [], damage: null };
    const refuse = (error: unknown) => {
      if (!isDamage(error)) {
        throw error;
      }
      brought.damage ??= error.message;
    };
    await this.usage.copyFrom(folder);
    Object.assign(brought, await this.results(folder, options).catch(refuse));
    if (this.records.step.training) {
      await this.checkpoints(folder, brought.result?.outcome === 'succeeded', options).catch(
        refuse
      );
    }
    return brought;
  }

  /** Write what the runner and its target would have written at home. */
  async publish({ result, end }: ArrivalRecord): Promise<void> {
    const { store } = this.run;
    const { attempt, step } = this.records;
    if (result) {
      const entries = indexKeysOf(attempt, step, result);
      await pLimit(COPIES_AT_ONCE).map(entries, key => writeMark(store, key));
      await store.write(keys.result(attempt), Buffer.from(JSON.stringify(result)), true);
    }
    await writeRecord(store, keys.end(attempt), end);
  }

  /** Once it is published: what served only on the way. */
  async dropLeftovers(): Promise<void> {
    const { store } = this.run;
    const { attempt, step } = this.records;
    await Promise.all([store.remove(keys.escort(attempt)), store.remove(keys.arrival(attempt))]);
    for (let rank = 0; rank < rankCount(step); rank += 1) {
      if (await store.exists(keys.result(attempt, rank))) {
        await store.remove(keys.journalChunks(attempt, rank));
      }
    }
  }

  /** Other ranks' results are recorded; rank 0's is returned. */
  private async results(
    folder: IStore,
    options: ITransferOptions
  ): Promise<{ result: Result | null; stray: string[] }> {
    const { store } = this.run;
    const { attempt, step } = this.records;
    const fetch = (blobs: BlobRef[]) => copyBlobs(folder, store, blobs, options);
    const [own, ...others] = await pLimit(COPIES_AT_ONCE).map(Array(rankCount(step)).keys(), rank =>
      readRecord(folder, keys.result(attempt, rank), ResultRecord.loose())
    );
    // Logs first: they are worth having even if the rest turns out damaged.
    await fetch(blobsIn([own?.journal, own?.handover, others]));
    for (const [at, result] of others.entries()) {
      const bytes = result && Buffer.from(JSON.stringify(result));
      await (bytes && store.write(keys.result(attempt, at + 1), bytes, true));
    }
    if (!own) {
      return { result: null, stray: [] };
    }
    const handover = own.handover && (await readBlobJson(store, own.handover, WholeHandover));
    const stray = handover ? strayFiles(handover, this.allowedOutside()) : [];
    stray.forEach(file => delete handover!.changes[`file:${file}`]);
    await fetch(blobsIn([own, handover]));
    const vetted = stray.length ? await putJson(store, handover) : own.handover;
    return { result: { ...own, handover: vetted, reusedFrom: null }, stray };
  }

  /** Home's checkpoints of the step become those of the exchange, which began as a copy of them. */
  private async checkpoints(folder: IStore, hasSucceeded: boolean, options: ITransferOptions) {
    const { store } = this.run;
    const { attempt } = this.records;
    const kept = hasSucceeded ? [] : await copyCheckpoints(folder, store, attempt, options);
    if (hasSucceeded || kept.length) {
      const stays = new Set(kept);
      const all = await store.list(keys.stepCheckpoints(attempt.run, attempt.step));
      // Records go first, so that none is left that names what is gone.
      for (const isRecord of [true, false]) {
        const outdated = all.filter(key => !stays.has(key) && key.endsWith('.json') === isRecord);
        await pLimit(COPIES_AT_ONCE).map(outdated, key => store.remove(key));
      }
    }
  }

  /** A pod's temporary folder is its own to fill, but this machine's is not another cluster's. */
  private allowedOutside(): string[] {
    const { plan, target } = this.run;
    const { step } = this.records;
    const onlyInPods =
      target.remote || stepsAfter(plan, step).every(({ compute }) => compute.burst);
    return [...step.keep.filter(path => /^\/[^/]/.test(path)), ...(onlyInPods ? ['/tmp'] : [])];
  }
}

function isValid(bytes: Buffer, schema: z.ZodType): boolean {
  try {
    parseStored(bytes, schema, '');
    return true;
  } catch (error) {
    if (!isDamage(error)) {
      throw error;
    }
    return false;
  }
}
