import type { PipelineEnd } from '../../contract/records';
import type { RunSummary, StepSummary } from '../../contract/runs';

export type EngineEnd = Omit<PipelineEnd, 'version' | 'time'>;

/** What the engine that orders a run's steps sees of it. Steps are named by their ids. */
export interface IEngineSighting {
  end: EngineEnd | null;
  /** It was told to end, here or elsewhere. */
  isStopping: boolean;
  /** The steps whose turn has come; null for the engine's own work. */
  waits: { step: string | null; reason: string | null; hopeless: boolean }[];
}

type Standing = Pick<RunSummary, 'state' | 'reason' | 'steps'>;

/** Pods record only what they get to. The rest of a wait, and a failure's finality, the engine knows. */
export function withEngine(
  recorded: Standing,
  ids: string[],
  { end, waits }: IEngineSighting
): Standing {
  const { state, steps } = recorded;
  const about = (name: string | undefined, reason: string | null) =>
    reason && name && steps.length > 1 ? `Step ${name}: ${reason}` : reason;
  const nameOf = (id: string | null) => steps[ids.indexOf(id ?? '')]?.name;
  if (!end) {
    const wait = waits.find(({ reason }) => reason);
    const turns = new Map(waits.map(({ step, reason }) => [step, reason]));
    const isActive = state === 'pending' || state === 'running';
    return {
      state,
      reason: recorded.reason ?? (isActive && wait ? about(nameOf(wait.step), wait.reason) : null),
      steps: steps.map((step, at) =>
        step.state === 'waiting' && turns.has(ids[at])
          ? { ...step, state: 'pending', reason: turns.get(ids[at])! }
          : step
      )
    };
  }
  if (end.cancelled) {
    return { state: 'cancelled', reason: null, steps };
  }
  const explained = steps.map((step, at): StepSummary =>
    step.state === 'skipped' && ids[at] === end.step
      ? { ...step, state: 'failed', reason: end.reason }
      : step
  );
  const failed = explained.find(step => step.state === 'failed' && step.reason);
  return {
    state: 'failed',
    reason: failed ? about(failed.name, failed.reason) : about(nameOf(end.step), end.reason),
    steps: explained
  };
}
