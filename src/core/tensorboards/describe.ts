import type { Board } from '../../contract/tensorboards';
import { type ISeen, summarise } from '../managed/kind';
import { explainStart } from '../managed/start';
import { RUN_ANNOTATION, TENSORBOARD, type Tensorboard } from './kind';

export const UNSIZED =
  "The TensorBoard controller gives its pod no size, which the namespace's quota demands; ask an admin for a LimitRange with defaults, or use a TensorBoard on this machine.";

export function describeBoard(seen: ISeen<Tensorboard>, now: number): Board {
  const { metadata, spec, status } = seen.object;
  // A stock account may watch its pod, but hears of its status only at the next poll.
  const isUp = seen.pods.some(
    pod =>
      !pod.metadata?.deletionTimestamp && pod.status?.containerStatuses?.every(({ ready }) => ready)
  );
  const { phase, reason } = (seen.pods.length ? isUp : status?.readyReplicas)
    ? { phase: 'ready' as const, reason: null }
    : explainStart(TENSORBOARD, seen, now);
  return {
    ...summarise(seen.object, {
      phase,
      reason: reason?.includes('must specify') ? UNSIZED : reason
    }),
    logs: spec?.logspath ?? '',
    run: metadata?.annotations?.[RUN_ANNOTATION] ?? null
  };
}
