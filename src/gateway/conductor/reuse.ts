import { stat } from 'node:fs/promises';
import { unlessDamaged } from '../../contract/errors';
import type { Handover } from '../../contract/handover';
import type { Step } from '../../contract/plan';
import { ResultRecord } from '../../contract/records';
import { currentAttempt, type IRunRecords } from '../../core/runs/state';
import { type IAttempt, keys, parseAttemptEntry } from '../../core/store/layout';
import { sha256 } from '../io/files';
import { StoredRun, toLaunch } from '../runs/stored-run';
import { readRecord } from '../stores/store';
import { type IInput, type Ledger, staleReads } from './ledger';

const MOST_CANDIDATES = 30;

/** Finds an earlier result that a step would only make again. */
export class Reuse {
  private resumed: IRunRecords | null | undefined;

  constructor(
    private readonly run: StoredRun,
    private readonly ledger: Ledger
  ) {}

  async find(step: Step, inputs: IInput[], records: IRunRecords): Promise<ResultRecord | null> {
    const followsNewWork = records.steps.some(
      other => step.follows.includes(other.step.id) && !currentAttempt(other)?.result?.reusedFrom
    );
    const candidates = followsNewWork ? [] : await this.candidates(step);
    const state = candidates.length ? await this.ledger.stateAfter(inputs) : new Map();
    for (const attempt of candidates) {
      const found = await unlessDamaged(this.read(attempt));
      if (
        found &&
        !staleReads(found.handover, state).length &&
        (await this.fits(found, step, attempt))
      ) {
        const reusedFrom = found.result.reusedFrom ?? attempt.run;
        return { ...found.result, time: Date.now(), reusedFrom };
      }
    }
    return null;
  }

  private async candidates(step: Step): Promise<IAttempt[]> {
    const { record, store, target } = this.run;
    if (record.resumes) {
      // It may be deleted at any moment, and then its steps just run again.
      this.resumed ??= await unlessDamaged(
        StoredRun.open(target, record.resumes).then(run => run?.records())
      );
      const earlier = this.resumed?.steps.find(other => other.step.id === step.id);
      return earlier?.attempts.map(({ attempt }) => attempt).reverse() ?? [];
    }
    const entries = record.reuse && step.key ? await store.list(keys.reuseIndex(step.key)) : [];
    return entries.slice(0, MOST_CANDIDATES).flatMap(key => parseAttemptEntry(key) ?? []);
  }

  private async read(attempt: IAttempt) {
    const result = await readRecord(this.run.store, keys.result(attempt), ResultRecord);
    return result?.outcome === 'succeeded' && result.handover
      ? { result, handover: await this.ledger.handover(result.handover) }
      : null;
  }

  private async fits(
    { handover }: { handover: Handover },
    step: Step,
    { run }: IAttempt
  ): Promise<boolean> {
    const { plan, target } = this.run;
    const lastUse = new Map(Object.entries(plan.sharing?.lastUse ?? {}));
    const isReadLater = (name: string) => (lastUse.get(name) ?? -1) > plan.steps.indexOf(step);
    const isWanted = (key: string) => {
      const name = key.startsWith('name:') ? key.slice('name:'.length) : null;
      if (name === null) {
        return key.startsWith('history:') ? isReadLater('#') : step !== plan.steps.at(-1);
      }
      return (isReadLater(name) || isReadLater('*')) && !step.unwanted.includes(name);
    };
    if (Object.entries(handover.changes).some(([key, { dropped }]) => dropped && isWanted(key))) {
      return false;
    }
    if (target.remote || step.compute.burst) {
      return true;
    }
    if (!this.hasSameEnvironment(handover, step)) {
      return false;
    }
    for (const [file, signature] of Object.entries(handover.outside)) {
      const status = await stat(file, { bigint: true }).catch(() => null);
      const fits = signature
        ? signature === `${status?.size}:${status?.mtimeNs}`
        : status || (await unlessDamaged(this.wasRead(file, run))) === false;
      if (!fits) {
        return false;
      }
    }
    return true;
  }

  /** A local step inherits the environment. What its plan sets is checked with the plan. */
  private hasSameEnvironment({ variables }: Handover, step: Step): boolean {
    const launch = toLaunch(this.run.plan, this.run.record.id, step, 1);
    const planned = [...Object.keys(launch.variables), ...step.compute.env.map(({ name }) => name)];
    return Object.entries(variables).every(([name, hash]) => {
      const value = this.run.target.host.env[name];
      return (
        planned.includes(name) || hash === sha256(value === undefined ? name : `${name}=${value}`)
      );
    });
  }

  /** A file that a step wrote elsewhere may be gone, unless it was meant for another step. */
  private async wasRead(file: string, id: string): Promise<boolean> {
    const records = await (await StoredRun.open(this.run.target, id))?.records();
    const blobs = records?.steps.flatMap(step => currentAttempt(step)?.result?.handover ?? []);
    const handovers = await Promise.all((blobs ?? []).map(blob => this.ledger.handover(blob)));
    return handovers.some(({ outside }) => outside[file]);
  }
}
