import type * as z from 'zod';
import { orDamage, SlipwayError } from '../../contract/errors';
import type { Plan, Step } from '../../contract/plan';
import {
  ConductorRecord,
  EndRecord,
  LaunchRecord,
  OrderRecord,
  PipelineEnd,
  PipelineRecord,
  ResultRecord,
  RoundEnd,
  type RunRecord,
  StartRecord,
  VerdictRecord
} from '../../contract/records';
import type { IAttemptRecords, IRound } from '../../core/runs/attempt';
import { type IRunRecords, type IStepRecords, needsConductor } from '../../core/runs/state';
import { attemptAt, type IAttempt, keys } from '../../core/store/layout';
import { type IStore, readRecord } from '../stores/store';

/** With more steps than this, one listing of the whole run costs more than a few small ones. */
const FEW_STEPS = 12;
const Timed = StartRecord.pick({ time: true });

export interface IStepsApart {
  pipelineRun: string | null;
  /** Pipelines has given the run up. */
  hasEnded: boolean;
  /** In the plan's order. */
  steps: (IStepRecords | SlipwayError)[];
}

/** Reads a run's records. They are written once, so each is read once. */
export class RecordReader {
  private readonly present = new Set<string>();
  private readonly known = new Map<string, Promise<unknown>>();
  private latest: IStepRecords[] | null = null;

  constructor(
    private readonly store: IStore,
    private readonly run: RunRecord,
    private readonly plan: Plan
  ) {}

  async read(): Promise<IRunRecords> {
    const { run, plan, present } = this;
    const isWhole = !this.latest || plan.steps.length <= FEW_STEPS;
    if (!(await (isWhole ? this.listAll() : this.listChanging(this.latest!)))) {
      throw new SlipwayError('not-found', `The run ${run.id} was deleted.`);
    }
    const pipeline = run.onPipelines ? await this.readPipeline() : undefined;
    const cancelled = present.has(keys.cancel(run.id)) || pipeline?.end?.cancelled === true;
    let number = 0;
    while (present.has(keys.conductor(run.id, number + 1))) {
      number += 1;
    }
    const [conductor, steps] = await Promise.all([
      this.record(keys.conductor(run.id, number), ConductorRecord),
      Promise.all(plan.steps.map(step => this.readStep(step, cancelled)))
    ]);
    this.latest = steps;
    return { run, cancelled, conductor: conductor && { ...conductor, number }, pipeline, steps };
  }

  /** As `read` gives them, but a damaged record spoils only its own step. */
  async readApart(): Promise<IStepsApart> {
    const { run, plan, present } = this;
    if (!(await this.listAll())) {
      throw new SlipwayError('not-found', `The run ${run.id} was deleted.`);
    }
    const pipeline = run.onPipelines ? await orDamage(this.readPipeline()) : undefined;
    const { id = null, end = null } = pipeline instanceof SlipwayError ? {} : (pipeline ?? {});
    const cancelled = present.has(keys.cancel(run.id)) || end?.cancelled === true;
    const steps = plan.steps.map(step => orDamage(this.readStep(step, cancelled)));
    return { pipelineRun: id, hasEnded: end !== null, steps: await Promise.all(steps) };
  }

  private async readPipeline(): Promise<IRunRecords['pipeline']> {
    const attempts = this.plan.steps.flatMap(step => this.attemptsAt(step)).length;
    const [link, end] = await Promise.all([
      this.record(keys.pipeline(this.run.id), PipelineRecord),
      this.record(keys.pipelineEnd(this.run.id, attempts), PipelineEnd)
    ]);
    return { id: link?.id ?? null, end };
  }

  private async listAll(): Promise<boolean> {
    return (await this.list(keys.runFolder(this.run.id))).includes(keys.run(this.run.id));
  }

  /** Only a step whose predecessors have results can have records, and a closed one gets no more. */
  private async listChanging(before: IStepRecords[]): Promise<boolean> {
    const { store, present, run } = this;
    const [exists, cancelled] = await Promise.all([
      store.exists(keys.run(run.id)),
      store.exists(keys.cancel(run.id)),
      this.list(run.onPipelines ? keys.pipelineFolder(run.id) : keys.conductors(run.id))
    ]);
    if (cancelled) {
      present.add(keys.cancel(run.id));
    }
    const finished = new Set<string>();
    for (const { step, verdict, attempts } of before) {
      const isClosed = verdict && attempts.every(a => a.end ?? a.result?.reusedFrom);
      if (!isClosed && step.after.every(id => finished.has(id))) {
        await this.list(keys.stepFolder(run.id, step.id));
      }
      if (this.attemptsAt(step).some(attempt => present.has(keys.result(attempt)))) {
        finished.add(step.id);
      }
    }
    return exists;
  }

  private async list(prefix: string): Promise<string[]> {
    const found = await this.store.list(prefix);
    found.forEach(key => this.present.add(key));
    return found;
  }

  private attemptsAt(step: Step): IAttempt[] {
    const nth = (attempt: number) => attemptAt(this.plan, this.run.id, step, attempt);
    const found = this.run.onPipelines || needsConductor(this.plan, this.run) ? [] : [nth(1)];
    while (this.present.has(keys.order(nth(found.length + 1)))) {
      found.push(nth(found.length + 1));
    }
    return found;
  }

  private async readStep(step: Step, cancelled: boolean): Promise<IStepRecords> {
    const verdict = await this.record(keys.verdict(this.run.id, step.id), VerdictRecord);
    if (verdict?.attempt) {
      // A listing is no snapshot, and may hold a verdict but not what was written just before it.
      const attempt = { run: this.run.id, step: step.id, attempt: verdict.attempt };
      const closing = [keys.result(attempt), ...(verdict.succeeded ? [] : [keys.end(attempt)])];
      if (!this.present.has(keys.order(attempt)) || !closing.some(key => this.present.has(key))) {
        await this.list(keys.stepFolder(this.run.id, step.id));
      }
    }
    const attempts = this.attemptsAt(step).map(attempt =>
      this.readAttempt(attempt, step, cancelled)
    );
    return { step, verdict, attempts: await Promise.all(attempts) };
  }

  private async readAttempt(
    attempt: IAttempt,
    step: Step,
    cancelled: boolean
  ): Promise<IAttemptRecords> {
    const [order, launch, start, result, end] = await Promise.all([
      this.record(keys.order(attempt), OrderRecord),
      this.record(keys.launch(attempt), LaunchRecord),
      this.record(keys.start(attempt), StartRecord),
      this.record(keys.result(attempt), ResultRecord),
      this.record(keys.end(attempt), EndRecord)
    ]);
    const rounds = step.training ? await this.readRounds(attempt) : [];
    return { attempt, step, run: this.run, cancelled, order, launch, start, result, end, rounds };
  }

  private async readRounds(attempt: IAttempt): Promise<IRound[]> {
    const folder = keys.rounds(attempt);
    const names = [...this.present].filter(key => key.startsWith(folder));
    const numbersIn = (prefix: string) =>
      names.filter(key => key.startsWith(prefix)).map(key => parseInt(key.slice(prefix.length)));
    return Promise.all(
      [...new Set(numbersIn(folder))]
        .sort((a, b) => a - b)
        .map(async round => ({
          members: numbersIn(`${folder}${round}/members/`),
          began: (await this.record(`${folder}${round}/members/0.json`, Timed))?.time,
          done: numbersIn(`${folder}${round}/done/`),
          end: await this.record(`${folder}${round}/end.json`, RoundEnd)
        }))
    );
  }

  private record<S extends z.ZodType>(key: string, schema: S): Promise<z.output<S> | null> | null {
    if (this.present.has(key) && !this.known.has(key)) {
      const reading = readRecord(this.store, key, schema);
      reading.catch(() => this.known.delete(key));
      this.known.set(key, reading);
    }
    return (this.known.get(key) ?? null) as Promise<z.output<S> | null> | null;
  }
}
