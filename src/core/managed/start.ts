import type { V1Pod } from '@kubernetes/client-node';
import type { Managed } from '../../contract/managed';
import type { Replica } from '../../contract/training';
import { observePod } from '../kubernetes/diagnosis';
import { eventsOfPod, explainWarning, type IEvent } from '../kubernetes/events';
import { createdAt } from '../kubernetes/objects';
import { CONTROLLER_IS_LATE_MS } from '../workloads/observe';
import { toReplica } from '../workloads/replicas';
import type { IManagedKind, ISeen } from './kind';

function observe(pod: V1Pod, events: IEvent[], now: number) {
  return observePod(pod, now, eventsOfPod(pod, events));
}

/** Why something that keeps a pod running is not ready. `since` is when it was asked to start. */
export function explainStart(
  kind: IManagedKind,
  { object, pods, events }: ISeen,
  now: number,
  since = createdAt(object)
): Pick<Managed, 'phase' | 'reason'> {
  const pod = pods.findLast(({ metadata }) => !metadata?.deletionTimestamp);
  if (pod) {
    const { phase, reason, hopeless, exit } = observe(pod, events, now);
    if (phase !== 'running' && exit) {
      const crash = `Its container ends at its start with status ${exit.status}; see its log.`;
      return { phase: 'failed', reason: reason ?? crash };
    }
    return { phase: hopeless && phase !== 'running' ? 'failed' : 'starting', reason };
  }
  const refusal = events.findLast(({ reason }) => /^(Failed|Successful)Create$/.test(reason));
  if (refusal?.warning && refusal.time >= since - 1000) {
    return { phase: 'starting', reason: explainWarning(refusal) };
  }
  const isLate = pods.length === 0 && now - since > CONTROLLER_IS_LATE_MS;
  return {
    phase: 'starting',
    reason: isLate
      ? `No pod was made for this ${kind.noun}; ask an admin whether ${kind.controller} is running.`
      : null
  };
}

export function replicasOf({ pods, events }: ISeen, now: number): Replica[] {
  return pods.map(pod =>
    toReplica(
      { name: pod.metadata!.name!, ranks: [], pods: [{ pod, seen: observe(pod, events, now) }] },
      false
    )
  );
}
