import type { Plan, Step } from '../../contract/plan';
import type {
  ConductorRecord,
  PipelineEnd,
  RunRecord,
  VerdictRecord
} from '../../contract/records';
import type { RunState, RunSummary, StepState, StepSummary } from '../../contract/runs';
import { notebookName } from '../format';
import { describeValues } from '../plan/parameters';
import { hasWords } from '../search';
import type { IAttemptRecords, IAttemptState } from './attempt';
import { type IEngineSighting, withEngine } from './engine';

export interface IStepRecords {
  step: Step;
  /** Oldest first. */
  attempts: IAttemptRecords[];
  verdict: VerdictRecord | null;
}

export interface IRunRecords {
  run: RunRecord;
  cancelled: boolean;
  /** The latest that was started for the run. */
  conductor: (ConductorRecord & { number: number }) | null;
  /** Set once Kubeflow Pipelines has the run. */
  pipeline?: { id: string | null; end: PipelineEnd | null };
  steps: IStepRecords[];
}

export type StateOf = (attempt: IAttemptRecords) => IAttemptState;

export function isActive(state: RunState | StepState): boolean {
  return state === 'pending' || state === 'running' || state === 'paused';
}

/** A single try at a single step is started by the submit itself. */
export function needsConductor({ steps }: Plan, run: RunRecord): boolean {
  const { training, compute } = steps[0];
  const waitsAsOne = run.waits && (training !== null || Boolean(compute.overflow?.length));
  const isMore = steps.length > 1 || steps[0].retries > 0 || run.reuse || run.resumes !== null;
  return !run.onPipelines && (isMore || waitsAsOne);
}

/** The attempt that stands for the step, for good or for now. */
export function currentAttempt({ attempts }: IStepRecords): IAttemptRecords | undefined {
  return attempts.at(-1);
}

/** Whether Run All would go on after this step. */
export function leadsOn(step: IStepRecords): boolean {
  const result = currentAttempt(step)?.result;
  return step.verdict?.succeeded === true && !result?.exited;
}

/** State is never stored. It follows from the records and, while they are open, the target. */
export function summarise(
  records: IRunRecords,
  stateOf: StateOf,
  conductor: 'none' | 'alive' | 'gone' | IEngineSighting
): RunSummary {
  const { run, steps, pipeline } = records;
  const { state, reason, steps: summaries } = standing(records, stateOf, conductor);
  const attempts = steps.flatMap(step => step.attempts);
  const starts = attempts.flatMap(({ start, result }) => start?.time ?? result?.time ?? []);
  const ends = [
    ...attempts.flatMap(({ result, end }) => result?.time ?? end?.time ?? []),
    ...steps.flatMap(({ verdict }) => verdict?.time ?? []),
    ...(pipeline?.end && !attempts.length ? [pipeline.end.time] : [])
  ];
  const suspendable = summaries.some(
    (one, at) => steps[at].step.training && ['pending', 'running'].includes(one.state)
  );
  return {
    id: run.id,
    name: notebookName(run.source),
    state,
    reason,
    place: run.place,
    source: run.source,
    parameters: run.parameters,
    created: run.time,
    started: starts.length ? starts.reduce((a, b) => Math.min(a, b)) : null,
    finished: ends.length && !isActive(state) ? ends.reduce((a, b) => Math.max(a, b)) : null,
    steps: summaries,
    ...(suspendable && { suspendable }),
    ...(pipeline?.id && { pipelineRun: pipeline.id }),
    ...(run.schedule && { schedule: run.schedule }),
    ...(run.tuning && { tuning: run.tuning })
  };
}

function standing(
  records: IRunRecords,
  stateOf: StateOf,
  conductor: Parameters<typeof summarise>[2]
): Pick<RunSummary, 'state' | 'reason' | 'steps'> {
  const { steps } = records;
  const { state, reason } =
    conductor === 'none'
      ? stateOf(steps[0].attempts[0])
      : conductedState(records, stateOf, conductor !== 'gone');
  const recorded = (goesOn: boolean) => ({
    state,
    reason,
    steps: steps.map(step => summariseStep(step, stateOf, goesOn))
  });
  if (typeof conductor === 'string' || !isActive(state)) {
    return recorded(isActive(state));
  }
  // A training outlives the pod that started it, and its result can be taken over.
  const end = busySteps(steps, stateOf).length ? null : conductor.end;
  const ids = steps.map(({ step }) => step.id);
  return withEngine(recorded(!end), ids, { ...conductor, end });
}

export function busySteps(steps: IStepRecords[], stateOf: StateOf): IStepRecords[] {
  return steps.filter(step => {
    const attempt = currentAttempt(step);
    return attempt && (attempt.launch || attempt.start) && isActive(stateOf(attempt).state);
  });
}

function conductedState(
  { cancelled, steps }: IRunRecords,
  stateOf: StateOf,
  isConducted: boolean
): Pick<RunSummary, 'state' | 'reason'> {
  const about = ({ step }: IStepRecords, reason: string | null) =>
    reason && steps.length > 1 ? `Step ${step.name}: ${reason}` : reason;
  const busy = busySteps(steps, stateOf);
  const last = steps.find(step => !leadsOn(step));
  const failure = last?.verdict?.succeeded === false ? summariseStep(last, stateOf, false) : null;
  const hasBegun = steps.some(step => step.attempts.some(({ start, result }) => start ?? result));
  if (busy.length) {
    const reasons = busy.map(step => about(step, stateOf(currentAttempt(step)!).reason));
    const afterFailure = failure && `Step ${failure.name} failed; those still running may finish.`;
    const isSuspended = busy.every(step => stateOf(currentAttempt(step)!).state === 'paused');
    return {
      state: isSuspended ? 'paused' : hasBegun ? 'running' : 'pending',
      reason: reasons.find(Boolean) ?? afterFailure
    };
  }
  if (!last || last.verdict?.succeeded) {
    return { state: 'succeeded', reason: null };
  }
  if (failure?.state === 'failed') {
    return { state: 'failed', reason: about(last, failure.reason) };
  }
  if (cancelled) {
    return { state: 'cancelled', reason: null };
  }
  const unlaunched = currentAttempt(last);
  const wait =
    unlaunched && stateOf(unlaunched).state === 'pending' ? stateOf(unlaunched).reason : null;
  return isConducted
    ? { state: hasBegun ? 'running' : 'pending', reason: about(last, wait) }
    : {
        state: 'paused',
        reason: `The process that starts its steps has ended, perhaps with its machine; it goes on when the Slipway panel is opened, with Resume, or with "jupyter slipway resume".`
      };
}

function summariseStep(records: IStepRecords, stateOf: StateOf, runIsActive: boolean): StepSummary {
  const { step, verdict } = records;
  const attempt = currentAttempt(records);
  const burst = attempt?.launch ? attempt.launch.burst?.target : step.compute.burst;
  const named = { name: step.name, reason: null, ...(burst && { burst }) };
  if (verdict && !verdict.succeeded && verdict.reason) {
    return { ...named, state: 'failed', reason: verdict.reason };
  }
  const own = attempt && stateOf(attempt);
  if (!own || (isActive(own.state) && !runIsActive)) {
    return { ...named, state: runIsActive ? 'waiting' : 'skipped' };
  }
  if (own.state === 'failed' && !verdict && runIsActive) {
    const reason = `It failed, and may yet run again. ${own.reason ?? ''}`.trim();
    return { ...named, state: 'pending', reason };
  }
  return { ...named, ...own, state: attempt.result?.reusedFrom ? 'reused' : own.state };
}

/** Whether every word of the search occurs somewhere in what the list shows. */
export function matchesSearch(run: RunSummary, search: string): boolean {
  const places = [run.place.kind, ...run.steps.flatMap(step => step.burst ?? [])];
  const text = [run.name, run.id, run.state, ...places, describeValues(run.parameters)].join('\n');
  return hasWords(text, search);
}
