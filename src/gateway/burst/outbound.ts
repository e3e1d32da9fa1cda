import { buffer } from 'node:stream/consumers';
import { type BlobRef, Bundle } from '../../contract/plan';
import { RunRecord } from '../../contract/records';
import { blobsIn, cargoOf, type ICargo, WholeHandover } from '../../core/burst/cargo';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { keys } from '../../core/store/layout';
import { memoize } from '../io/memo';
import type { StoredRun } from '../runs/stored-run';
import { readBlobJson } from '../stores/blobs';
import { type IStore, readRecord } from '../stores/store';
import type { ITransferOptions } from '../stores/transfer';
import { copyCheckpoints } from './checkpoints';
import type { Exchange } from './exchange';

/** Puts into an exchange all that an attempt starts from. Any of it can be done again. */
export class Outbound {
  private readonly asked = new Map<string, BlobRef>();

  constructor(
    private readonly run: StoredRun,
    private readonly records: IAttemptRecords
  ) {}

  private readonly cargo = memoize(async (): Promise<ICargo> => {
    const { store, plan, record } = this.run;
    const ordered = (this.records.order?.inputs ?? []).map(({ handover }) => handover);
    const inputs = [...(plan.start ? [plan.start] : []), ...ordered];
    const read = (blob: BlobRef) => readBlobJson(store, blob, WholeHandover);
    const [{ files }, handovers] = await Promise.all([
      readBlobJson(store, plan.bundle, Bundle),
      Promise.all(inputs.map(read))
    ]);
    const { sent, withheld } = cargoOf(plan, this.records.step, files, handovers);
    return { sent: blobsIn([record.plan, plan, inputs, sent]), withheld };
  });

  /** Of all that the job may fetch. */
  async bytes(): Promise<number> {
    const { sent, withheld } = await this.cargo();
    return [...sent, ...withheld].reduce((sum, { size }) => sum + size, 0);
  }

  async send(exchange: Exchange, options: ITransferOptions): Promise<void> {
    const { store, record } = this.run;
    const { attempt, step } = this.records;
    const folder = exchange.folder(attempt);
    await exchange.send(attempt, store, (await this.cargo()).sent, options);
    await copyRecord(store, folder, keys.order(attempt));
    // The runner looks for checkpoints in this run, and then in those that it resumes.
    for (let run: RunRecord | null = record; run;) {
      await copyRecord(store, folder, keys.run(run.id));
      const at: { run: string; step: string } = { run: run.id, step: step.id };
      const isLast: boolean =
        !step.training || (await copyCheckpoints(store, folder, at, options)).length > 0;
      run =
        isLast || !run.resumes ? null : await readRecord(store, keys.run(run.resumes), RunRecord);
    }
    await this.grant(exchange);
  }

  /** Send the withheld values that the runner has asked for. */
  async answer(exchange: Exchange, options: ITransferOptions): Promise<void> {
    const { sent, withheld } = await this.cargo();
    const { attempt } = this.records;
    const wants = withheld.length ? await exchange.folder(attempt).list(keys.wants) : [];
    const due = withheld.filter(
      ({ sha256 }) => wants.includes(keys.wants + sha256) && !this.asked.has(sha256)
    );
    if (due.length) {
      const all = [...sent, ...this.asked.values(), ...due];
      await exchange.send(attempt, this.run.store, all, options);
      await this.grant(exchange, due);
      due.forEach(blob => this.asked.set(blob.sha256, blob));
    }
  }

  async grant(exchange: Exchange, also: BlobRef[] = []): Promise<void> {
    const { sent, withheld } = await this.cargo();
    await exchange.grant(
      this.records.attempt,
      [...sent, ...this.asked.values(), ...also],
      withheld.map(({ sha256 }) => sha256)
    );
  }
}

async function copyRecord(from: IStore, to: IStore, key: string): Promise<void> {
  const chunks = await from.read(key);
  await (chunks && to.write(key, await buffer(chunks)));
}
