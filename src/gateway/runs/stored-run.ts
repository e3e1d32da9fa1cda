import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { SlipwayError, unlessDamaged } from '../../contract/errors';
import { Notebook } from '../../contract/notebook';
import { Plan, type Step } from '../../contract/plan';
import { type Place, RunRecord } from '../../contract/records';
import type { RunSummary } from '../../contract/runs';
import { attemptState, type IAttemptRecords, type IObservation } from '../../core/runs/attempt';
import type { IEngineSighting } from '../../core/runs/engine';
import { isClosed } from '../../core/runs/logged';
import { replicasOf } from '../../core/runs/replicas';
import {
  type IRunRecords,
  isActive,
  needsConductor,
  type StateOf,
  summarise
} from '../../core/runs/state';
import { attemptAt, keys } from '../../core/store/layout';
import { isConducted } from '../conductor/process';
import { readBlobJson } from '../stores/blobs';
import { type IStore, readRecord, writeRecord } from '../stores/store';
import { performerOf } from '../targets/performer';
import type { ILaunch, IPerformer, ITarget } from '../targets/target';
import { EngineWatch } from './engine-watch';
import { type IStepsApart, RecordReader } from './record-reader';

/** How long a cancel waits for runners under an engine to store their files. */
const STORING_MS = 8000;
/** Each takes a few requests, and a run may have hundreds of attempts. */
const ATTEMPTS_AT_ONCE = 8;

export interface IRunStatus {
  summary: RunSummary;
  records: IRunRecords;
  stateOf: StateOf;
  /** What the target said of an attempt that is still open. */
  observed(attempt: IAttemptRecords): IObservation | null;
  /** Set where some attempt runs out of this target's sight. */
  outOfSight: string | null;
  /** It needs a conductor, and its last has ended. */
  lacksConductor: boolean;
  /** Set where an engine orders its steps. */
  engine: IEngineSighting | null;
}

function isAt(run: RunRecord, place: Place): boolean {
  return run.place.kind === 'cluster' && place.kind === 'cluster'
    ? run.place.namespace === place.namespace
    : run.place.kind === place.kind;
}

export function allAttempts({ steps }: IRunRecords): IAttemptRecords[] {
  return steps.flatMap(step => step.attempts);
}

export function toLaunch(
  plan: Pick<Plan, 'kernel' | 'steps' | 'sharing'>,
  run: string,
  step: Step,
  attempt: number
): ILaunch {
  return {
    attempt: attemptAt(plan, run, step, attempt),
    step,
    kernel: step.kernel ?? plan.kernel,
    // In one kernel a text has one hash, and a set one order. So it must be across steps.
    variables: plan.sharing ? { PYTHONHASHSEED: '0' } : {}
  };
}

/** One run, as its records in the store and its target describe it. */
export class StoredRun {
  private readonly reader: RecordReader;
  private readonly engine: EngineWatch | null;
  private readonly sightings = new Map<string, { time: number; observed: IObservation }>();

  constructor(
    readonly target: ITarget,
    readonly store: IStore,
    readonly record: RunRecord,
    readonly plan: Plan,
    /** False for a run of another target that shares the store. It can only be read. */
    readonly isOwn: boolean
  ) {
    this.reader = new RecordReader(store, record, plan);
    this.engine = record.onPipelines
      ? new EngineWatch(isOwn ? target.engine : undefined, store)
      : null;
  }

  static async open(target: ITarget, id: string): Promise<StoredRun | null> {
    const store = await target.store();
    const record = await readRecord(store, keys.run(id), RunRecord);
    if (!record) {
      return null;
    }
    const [plan, place] = await Promise.all([
      readBlobJson(store, record.plan, Plan),
      target.place()
    ]);
    return new StoredRun(target, store, record, plan, isAt(record, place));
  }

  records(): Promise<IRunRecords> {
    return this.reader.read();
  }

  stepsApart(): Promise<IStepsApart> {
    return this.reader.readApart();
  }

  performer(step: Step): Promise<IPerformer> {
    return performerOf(this.target, step);
  }

  /** Changes nothing. The target is not asked again about what it saw within `freshMs`. */
  async status(freshMs = 0): Promise<IRunStatus> {
    const first = await this.records();
    const engine = (await this.engine?.sight(first, freshMs)) ?? null;
    const open = this.isOwn ? allAttempts(first).filter(attempt => !isClosed(attempt)) : [];
    const seen = new Map(
      await each(open, async a => [idOf(a), await this.observe(a, freshMs)] as const)
    );
    const hasConductor = needsConductor(this.plan, this.record);
    const isGone = hasConductor && this.isOwn && !(await isConducted(first));
    // What has ended may have written its last record between the two looks.
    const hasEnded = [...seen.values()].some(({ phase }) => phase === 'ended');
    const records =
      hasEnded || isGone || (engine?.end && !first.pipeline?.end) ? await this.records() : first;
    const earlier = new Map(open.map(attempt => [idOf(attempt), attempt]));
    const observed = (attempt: IAttemptRecords) => {
      const sighting = seen.get(idOf(attempt)) ?? null;
      const { launch, start } = earlier.get(idOf(attempt)) ?? attempt;
      // Of two runners, the one that was launched on record may be the one that stood back.
      const hasBegunSince = !start && (attempt.start ?? (!launch && attempt.launch));
      return isClosed(attempt) || hasBegunSince ? null : sighting;
    };
    const now = Date.now();
    const stateOf: StateOf = attempt => attemptState(attempt, observed(attempt), now);
    const isPaused = isGone && records.conductor?.number === first.conductor?.number;
    return {
      summary: summarise(
        records,
        stateOf,
        engine ?? (!hasConductor ? 'none' : isPaused ? 'gone' : 'alive')
      ),
      engine,
      records,
      stateOf,
      observed,
      lacksConductor: isPaused,
      outOfSight: [...seen.values()].find(({ phase }) => phase === 'unknown')?.reason ?? null
    };
  }

  /** Like `status`, and for each attempt that is over, store what the target will soon forget. */
  async settle(freshMs = 0): Promise<IRunStatus> {
    const status = await this.status(freshMs);
    const unended = this.isOwn ? allAttempts(status.records).filter(({ end }) => !end) : [];
    // A burst attempt's end is its escort's to write.
    const away = unended.filter(({ launch }) => launch?.burst);
    const started = await each(away, async attempt =>
      (await this.performer(attempt.step)).tend?.(attempt)
    );
    await each(unended, attempt => this.finishInterrupted(attempt, status));
    const over = unended.filter(attempt => {
      const wasStarted = attempt.launch ?? attempt.start ?? (attempt.cancelled && !attempt.result);
      const isOver = !isActive(status.stateOf(attempt).state) || status.observed(attempt)?.hopeless;
      return !attempt.launch?.burst && wasStarted && isOver;
    });
    await each(over, attempt => this.close(attempt, status.observed(attempt)));
    const settled = over.length || started.includes(true) ? await this.status(freshMs) : status;
    return (await this.settleEngine(settled)) ? this.status(freshMs) : settled;
  }

  /** Whoever began to launch or to cancel it may have been killed or cut off halfway. */
  private async finishInterrupted(records: IAttemptRecords, status: IRunStatus): Promise<void> {
    const { attempt, step, launch, start, result, cancelled } = records;
    if (this.record.onPipelines || launch?.burst) {
      return;
    }
    const performer = await this.performer(step);
    const { phase = 'ended' } = status.observed(records) ?? {};
    if (cancelled && phase !== 'ended' && phase !== 'unknown') {
      await performer.stop(records);
    }
    const isGivenUp = !result && !isActive(status.stateOf(records).state);
    if (performer.mendLaunch && !launch && !this.record.staged && (start || isGivenUp)) {
      const cutShort = toLaunch(this.plan, this.record.id, step, attempt.attempt);
      const launched = await unlessDamaged(performer.mendLaunch(cutShort));
      await (launched && this.recordLaunch(cutShort, launched));
    }
  }

  private async settleEngine({ engine, records, stateOf }: IRunStatus): Promise<boolean> {
    if (!engine || !this.isOwn) {
      return false;
    }
    const hasJob = allAttempts(records).some(one => one.launch?.manifest && !isClosed(one));
    // Where Slipway gave the run up, a training may still be worth finishing.
    if (hasJob && (engine.end ? engine.end.cancelled : engine.isStopping)) {
      await this.stopAll();
    }
    return this.engine!.settle(records, engine, stateOf);
  }

  /** Returns at once; the runners then store their files and end. */
  async cancel(): Promise<IRunStatus> {
    this.requireOwn();
    const status = await this.status();
    if (!isActive(status.summary.state)) {
      return status;
    }
    if (status.outOfSight) {
      throw new SlipwayError('conflict', `${status.outOfSight} Cancel it there, or delete it.`);
    }
    await writeRecord(this.store, keys.cancel(this.record.id), {});
    await this.tidyIfDeleted();
    await this.stopAll();
    let settled = await this.settle();
    const isStoring = ({ engine }: IRunStatus) =>
      engine && !engine.end && !engine.isStopping && !this.record.isPart;
    for (const began = Date.now(); isStoring(settled) && Date.now() - began < STORING_MS;) {
      await sleep(250);
      settled = await this.settle(this.target.pollMs);
    }
    return settled;
  }

  /** Returns at once; its trainings then store their checkpoints and free what they hold. */
  async suspend(): Promise<IRunStatus> {
    this.requireOwn();
    const status = await this.settle();
    const { id, state } = status.summary;
    const trainings = this.trainingsUnderWay(status);
    if (status.outOfSight) {
      throw new SlipwayError('conflict', `${status.outOfSight} Suspend it there.`);
    }
    if (!trainings.length || status.records.cancelled) {
      throw new SlipwayError(
        'conflict',
        isActive(state) && !status.records.cancelled
          ? `No step of the run ${id} is training now, and only a training can be suspended; let it go on, or cancel it.`
          : `The run ${id} ${state === 'succeeded' || state === 'failed' ? `has ${state}` : 'was cancelled'}; there is nothing left to suspend.`
      );
    }
    await each(trainings, async attempt => (await this.performer(attempt.step)).suspend(attempt));
    this.sightings.clear();
    return this.status();
  }

  /** Let its suspended trainings go on. */
  async unsuspend(): Promise<void> {
    const status = await this.status();
    for (const records of status.records.cancelled ? [] : this.trainingsUnderWay(status)) {
      const { phase, suspending } = status.observed(records) ?? {};
      if (phase === 'suspended' || suspending) {
        const { run, attempt } = records.attempt;
        const launch = toLaunch(this.plan, run, records.step, attempt);
        await (await this.performer(records.step)).unsuspend(records, launch);
      }
    }
    this.sightings.clear();
  }

  private trainingsUnderWay({ records, stateOf }: IRunStatus): IAttemptRecords[] {
    return allAttempts(records).filter(
      a => a.step.training && (a.launch ?? a.start) && isActive(stateOf(a).state)
    );
  }

  async stopAll(): Promise<void> {
    const open = allAttempts(await this.records()).filter(attempt => !isClosed(attempt));
    await each(open, async attempt => (await this.performer(attempt.step)).stop(attempt));
  }

  /** Start an attempt. Doing so twice starts it once. */
  async launch(step: Step, number: number): Promise<void> {
    const launch = toLaunch(this.plan, this.record.id, step, number);
    await this.recordLaunch(launch, await (await this.performer(step)).launch(launch));
  }

  async recordLaunch({ attempt, step }: ILaunch, launched: object): Promise<void> {
    await writeRecord(this.store, keys.launch(attempt), launched);
    const [isCancelled, isDeleted] = await Promise.all([
      this.store.exists(keys.cancel(this.record.id)),
      this.tidyIfDeleted()
    ]);
    if (isDeleted) {
      await (await this.performer(step)).remove(attempt, step);
    } else if (isCancelled) {
      await this.stopAll();
    } else if ('burst' in launched) {
      await this.settle();
    }
  }

  /** `id` is the engine's. The run's first pod writes the same, in case this process ends first. */
  async recordEngineRun(id: string): Promise<void> {
    await writeRecord(this.store, keys.pipelineIndexEntry(id), { run: this.record.id });
    await writeRecord(this.store, keys.pipeline(this.record.id), { id });
    if (await this.store.exists(keys.cancel(this.record.id))) {
      await this.settle();
    }
  }

  /** Call it after writing a record, which another process's deletion may have just missed. */
  async tidyIfDeleted(): Promise<boolean> {
    const isDeleted = !(await this.store.exists(keys.run(this.record.id)));
    if (isDeleted) {
      await this.store.remove(keys.runFolder(this.record.id));
    }
    return isDeleted;
  }

  requireOwn(): void {
    const { id, place } = this.record;
    if (!this.isOwn) {
      const options = place.kind === 'cluster' ? `cluster --namespace ${place.namespace}` : 'local';
      throw new SlipwayError(
        'invalid',
        `The run ${id} belongs to another target; use --target ${options}.`
      );
    }
  }

  notebook(): Promise<Notebook> {
    return readBlobJson(this.store, this.plan.notebook, Notebook);
  }

  private async observe(attempt: IAttemptRecords, freshMs: number): Promise<IObservation> {
    const last = this.sightings.get(idOf(attempt));
    if (last && last.observed.phase !== 'ended' && Date.now() - last.time < freshMs) {
      return last.observed;
    }
    const observed = await (await this.performer(attempt.step)).observe(attempt);
    this.sightings.set(idOf(attempt), { time: Date.now(), observed });
    return observed;
  }

  private async close(records: IAttemptRecords, seen: IObservation | null): Promise<void> {
    const { attempt, step, launch, result } = records;
    const target = await this.performer(step);
    const [events, lastOutput, observed] = await Promise.all([
      target.events(attempt, launch),
      result ? '' : target.lastOutput(attempt, launch),
      result?.outcome === 'stopped' || (result && step.training) ? target.observe(records) : seen
    ]);
    const reason = (result ? observed?.eviction : observed?.reason) ?? null;
    const replicas = replicasOf(records, observed);
    await writeRecord(this.store, keys.end(attempt), { reason, lastOutput, events, replicas });
    await this.tidyIfDeleted();
    if (seen?.hopeless) {
      await target.stop(records);
    }
    if (step.training) {
      await target.release?.(records);
    }
  }
}

function each<T>(
  attempts: IAttemptRecords[],
  work: (attempt: IAttemptRecords) => Promise<T>
): Promise<T[]> {
  return pLimit(ATTEMPTS_AT_ONCE).map(attempts, work);
}

function idOf({ attempt }: IAttemptRecords): string {
  return `${attempt.step}/${attempt.attempt}`;
}
