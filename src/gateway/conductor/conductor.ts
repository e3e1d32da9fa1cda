import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage, isPassing, messageOf } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import type { OrderRecord } from '../../contract/records';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { currentAttempt, isActive, type IStepRecords, leadsOn } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { type IRunStatus, StoredRun, toLaunch } from '../runs/stored-run';
import { writeMark, writeRecord } from '../stores/store';
import type { ITarget } from '../targets/target';
import { explainStale, type IInput, Ledger, staleReads } from './ledger';
import { isSuperseded } from './process';
import { Reuse } from './reuse';

const SHORTEST_PAUSE_MS = 25;
const RETRY_MS = 2000;
/** Beyond this the run is left paused, for a process with fresher credentials to take up. */
const LONGEST_OUTAGE_MS = 15 * 60_000;

/** Start a run's steps until it is over, or another does. All that it knows, it reads from the store. */
export async function conduct(target: ITarget, id: string, number: number): Promise<void> {
  let conductor: Conductor | undefined;
  let [movedAt, answeredAt] = [Date.now(), Date.now()];
  while (Date.now() - answeredAt < LONGEST_OUTAGE_MS) {
    try {
      const run = conductor?.run ?? (await StoredRun.open(target, id));
      const status = await run?.settle(target.pollMs);
      if (!run || !status || !isActive(status.summary.state)) {
        return;
      }
      if (isSuperseded(status.records, number)) {
        return;
      }
      conductor ??= new Conductor(run);
      if (await conductor.move(status)) {
        movedAt = Date.now();
      } else {
        await sleep(Math.min(SHORTEST_PAUSE_MS + (Date.now() - movedAt) / 50, target.pollMs));
      }
      answeredAt = Date.now();
    } catch (error) {
      if (!isOutage(error)) {
        await conductor?.run.tidyIfDeleted().catch(() => undefined);
        return;
      }
      await sleep(RETRY_MS);
      await target.wake().catch(() => undefined);
    }
  }
}

/**
 * Steps start as soon as the graph allows, but are judged in the notebook's order: a result
 * stands only if all that the step read is as the steps before it left it.
 */
class Conductor {
  private readonly ledger: Ledger;
  private readonly reuse: Reuse;
  private readonly positions: Map<string, number>;
  private readonly refusedAt = new Map<string, number>();

  constructor(readonly run: StoredRun) {
    this.ledger = new Ledger(run);
    this.reuse = new Reuse(run, this.ledger);
    this.positions = new Map(run.plan.steps.map((step, position) => [step.id, position]));
  }

  /** Do the next thing that there is to do, and say whether there was one. */
  async move(status: IRunStatus): Promise<boolean> {
    const { steps, cancelled } = status.records;
    const next = steps.findIndex(step => !leadsOn(step));
    if (cancelled || next < 0 || steps[next].verdict) {
      if (steps[next]?.verdict?.succeeded) {
        await this.run.stopAll(); // Run All would have ended before them.
      }
      return false;
    }
    try {
      return (await this.judge(status, next)) || (await this.startOne(status, next));
    } catch (error) {
      if (isOutage(error) || !(await this.run.store.exists(keys.run(this.run.record.id)))) {
        throw error;
      }
      await this.decide(steps[next].step, null, false, messageOf(error));
      return true;
    }
  }

  private async judge(status: IRunStatus, position: number): Promise<boolean> {
    const records = status.records.steps[position];
    const attempt = currentAttempt(records);
    const state = attempt && status.stateOf(attempt).state;
    if (!attempt || !state || isActive(state) || (!attempt.result && !attempt.end)) {
      return false;
    }
    const { certain, inputs: given } = attempt.order!;
    const inputs = this.inputsOf(status, position, position)!;
    if (!certain && attempt.result?.handover) {
      const now = await this.ledger.stateAfter(inputs);
      const stale = staleReads(await this.ledger.handover(attempt.result.handover), now);
      if (stale.length) {
        const why = explainStale(stale, now, await this.ledger.stateAfter(given));
        const note = `The step ${records.step.name} runs again, in order: ${why}. Add an edge to spare it the first try.`;
        await this.order(status, records, { inputs, certain: true, retry: 0, note });
        return true;
      }
    }
    if (state === 'failed' && mayRetry(records.step, attempt)) {
      return false;
    }
    await this.decide(records.step, attempt.attempt.attempt, state === 'succeeded', null);
    return true;
  }

  private async startOne(status: IRunStatus, next: number): Promise<boolean> {
    const { steps } = status.records;
    const stateAt = (step: IStepRecords) => {
      const attempt = currentAttempt(step);
      return attempt ? status.stateOf(attempt).state : null;
    };
    const busy = steps.slice(next).filter(step => isActive(stateAt(step) ?? 'waiting')).length;
    for (let position = next; position < steps.length; position += 1) {
      const records = steps[position];
      const [attempt, state] = [currentAttempt(records), stateAt(records)];
      const isDue = attempt && state === 'pending' && !attempt.launch && !attempt.start;
      if (isDue && (await this.launch(records.step, attempt.attempt.attempt))) {
        return true;
      }
      const isRetry = attempt && state === 'failed' && mayRetry(records.step, attempt);
      if (records.verdict || (state === 'failed' && !isRetry)) {
        return false; // Run All would not get further.
      }
      const hasRoom = busy < this.run.target.stepsAtOnce || position === next;
      const inputs = (!attempt || isRetry) && hasRoom && this.inputsOf(status, position, next);
      if (inputs) {
        const retry = attempt ? attempt.order!.retry + 1 : 0;
        const { name, retries } = records.step;
        const note = attempt
          ? `The step ${name} failed; this is retry ${retry} of ${retries}.`
          : null;
        const certain = position === next || !this.run.plan.sharing;
        await this.order(status, records, { inputs, certain, retry, note });
        return true;
      }
    }
    return false;
  }

  /** The results that a step starts from, in order. Null while it must wait for one. */
  private inputsOf({ records }: IRunStatus, position: number, next: number): IInput[] | null {
    // What is settled is given too: that makes a missing edge harmless more often than not.
    const given = new Set(this.run.plan.sharing ? Array(next).keys() : []);
    const waitedFor = new Set([position]);
    for (const at of waitedFor) {
      for (const earlier of records.steps[at].step.after.map(id => this.positions.get(id)!)) {
        if (currentAttempt(records.steps[earlier])?.result?.outcome !== 'succeeded') {
          return null;
        }
        if (!given.has(earlier)) {
          given.add(earlier);
          waitedFor.add(earlier);
        }
      }
    }
    return [...given]
      .sort((a, b) => a - b)
      .flatMap(at => {
        const { handover } = currentAttempt(records.steps[at])!.result!;
        return handover ? { step: records.steps[at].step.name, handover } : [];
      });
  }

  private async order(
    { records }: IRunStatus,
    { step, attempts }: IStepRecords,
    order: Omit<OrderRecord, 'version' | 'time'>
  ): Promise<void> {
    const { store, record } = this.run;
    const attempt = { run: record.id, step: step.id, attempt: attempts.length + 1 };
    const reused = order.retry ? null : await this.reuse.find(step, order.inputs, records);
    if ((await writeRecord(store, keys.order(attempt), order)) && reused) {
      if (step.key) {
        await writeMark(store, keys.reuseIndexEntry(step.key, attempt, reused.time));
      }
      await writeRecord(store, keys.result(attempt), reused);
    }
  }

  /** False while the target has no room for it. */
  private async launch(step: Step, attempt: number): Promise<boolean> {
    const { target, plan, record } = this.run;
    if (Date.now() - (this.refusedAt.get(step.id) ?? 0) < target.pollMs) {
      return false;
    }
    try {
      const launch = toLaunch(plan, record.id, step, attempt);
      const performer = await this.run.performer(step);
      if (!(await performer.whenThereIsRoom(launch, () => this.run.launch(step, attempt)))) {
        this.refusedAt.set(step.id, Date.now());
        return false;
      }
    } catch (error) {
      if (isPassing(error)) {
        throw error;
      }
      const end = { reason: messageOf(error), lastOutput: '', events: [] };
      const key = keys.end({ run: this.run.record.id, step: step.id, attempt });
      await writeRecord(this.run.store, key, end);
    }
    return true;
  }

  private decide(step: Step, attempt: number | null, succeeded: boolean, reason: string | null) {
    const key = keys.verdict(this.run.record.id, step.id);
    return writeRecord(this.run.store, key, { attempt, succeeded, reason });
  }
}

/** A value that could not travel will not do so on another try. */
function mayRetry({ retries }: Step, { order, result }: IAttemptRecords): boolean {
  return order!.retry < retries && result?.failure?.kind !== 'value';
}
