import type { V1Pod } from '@kubernetes/client-node';
import type { Trial } from '../../contract/tuning';
import { groupBy } from '../group-by';
import { clause } from '../kubernetes/clause';
import { observePod } from '../kubernetes/diagnosis';
import { explainWarning, type IEvent } from '../kubernetes/events';
import { createdAt } from '../kubernetes/objects';
import type { ISeen } from '../managed/kind';
import { holding } from '../workloads/workload';
import { layersOf } from './architecture';
import { type Experiment, EXPERIMENT_LABEL, type KatibTrial, TRIAL_LABEL } from './katib';
import { byName, Readings } from './readings';

/** In Katib's own order of precedence. */
const ENDS: Record<string, Trial['state']> = {
  Killed: 'killed',
  Failed: 'failed',
  Succeeded: 'succeeded',
  EarlyStopped: 'stopped',
  MetricsUnavailable: 'unmeasured'
};

export function hasEnded(trial: KatibTrial): boolean {
  return holding(trial, ...Object.keys(ENDS)) !== null;
}

/** An experiment's trials among all of the namespace, oldest first. */
export function describeTrials(seen: ISeen<Experiment>, all: KatibTrial[], now: number): Trial[] {
  const { object, pods, events } = seen;
  const readings = new Readings(object);
  const podsOf = groupBy(pods, ({ metadata }) => metadata?.labels?.[TRIAL_LABEL]);
  const eventsOf = groupBy(events, ({ about }) => about);
  return all
    .filter(({ metadata }) => metadata?.labels?.[EXPERIMENT_LABEL] === object.metadata!.name)
    .filter(trial => createdAt(trial) >= createdAt(object))
    .map((trial): Trial => {
      const name = trial.metadata!.name!;
      const own = podsOf.get(name) ?? [];
      const state = stateOf(trial, own, about => eventsOf.get(about) ?? [], readings.metric, now);
      const assignments = trial.spec?.parameterAssignments;
      const end = holding(trial, ...Object.keys(ENDS));
      return {
        name,
        ...state,
        values: readings.values(assignments),
        ...readings.observed(trial.status?.observation),
        layers: layersOf(byName(assignments)),
        pods: own.map(pod => pod.metadata!.name!),
        isRun: readings.isOurs && (own.length ? own.some(hasStarted) : end !== null),
        created: createdAt(trial),
        finished: end?.lastTransitionTime ? new Date(end.lastTransitionTime).getTime() : null
      };
    })
    .sort((a, b) => a.created - b.created || a.name.localeCompare(b.name));
}

function hasStarted({ status }: V1Pod): boolean {
  return status?.phase !== 'Pending';
}

function stateOf(
  trial: KatibTrial,
  pods: V1Pod[],
  eventsOf: (name: string) => IEvent[],
  metric: string,
  now: number
): Pick<Trial, 'state' | 'reason'> {
  const end = holding(trial, ...Object.keys(ENDS));
  const state = end && ENDS[end.type];
  if (state === 'unmeasured') {
    return { state, reason: `It printed no number for ${metric}; see its log for what it prints.` };
  }
  if (state && state !== 'failed') {
    return { state, reason: null };
  }
  const seen = pods.map(pod => observePod(pod, now, eventsOf(pod.metadata!.name!)));
  const ofPods = seen.find(({ reason }) => reason)?.reason;
  if (state) {
    const ofJob = /Job message: (.*)/s.exec(end.message ?? '')?.[1] ?? end.message ?? '';
    const hasExited = seen.some(({ exit }) => exit?.status);
    const cause = hasExited ? 'Its code failed' : `Its job failed (${clause(ofJob)})`;
    return { state, reason: ofPods ?? `${cause}; see its log.` };
  }
  // Katib calls a trial running as soon as its job exists.
  if (seen.length && seen.every(({ phase }) => phase !== 'waiting')) {
    return { state: 'running', reason: null };
  }
  const last = eventsOf(trial.metadata!.name!).findLast(({ reason }) =>
    /^(Failed|Successful)Create|^ReconcileError$/.test(reason)
  );
  return { state: 'pending', reason: ofPods ?? (last?.warning ? explainWarning(last) : null) };
}
