import { SlipwayError } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import type { Gang, WorkloadKind } from '../../contract/training';
import { KINDS } from './kinds';

/** The kinds that a cluster serves and this account may create, and what stands in a TrainJob's way. */
export interface IOffer {
  kinds: WorkloadKind[];
  trainJobObstacle: string | null;
}

/** The operator's kind for a framework. */
export function ownKind({ framework }: Gang): WorkloadKind {
  return framework === 'pytorch' ? 'pytorchjob' : 'tfjob';
}

export function chooseKind(gang: Gang, compute: Compute, offer: IOffer): WorkloadKind {
  const obstacle = (kind: WorkloadKind) => obstacleTo(kind, compute, offer);
  const wanted = gang.kind ?? (gang.runtime ? 'trainjob' : null);
  if (wanted) {
    if (obstacle(wanted)) {
      throw new SlipwayError('invalid', obstacle(wanted)!);
    }
    return wanted;
  }
  // An upgrade to Trainer can leave the older kinds served, with no controller behind them.
  const preferred: WorkloadKind[] =
    gang.framework === 'pytorch' ? ['trainjob', 'pytorchjob'] : ['tfjob'];
  // Batch Jobs are the one kind that every Kueue manages.
  return (compute.queue ? undefined : preferred.find(kind => !obstacle(kind))) ?? 'job';
}

function obstacleTo(
  kind: WorkloadKind,
  { priority, queue }: Compute,
  offer: IOffer
): string | null {
  if (kind !== 'job' && !offer.kinds.includes(kind)) {
    const { title, controller } = KINDS[kind];
    return `This cluster does not serve ${title}s to this account; choose the kind ${offer.kinds.join(' or ')}, or ask an admin for ${controller}.`;
  }
  if (kind === 'trainjob' && priority && !queue) {
    return "A TrainJob cannot set its pods' priority; choose a queue as well, another kind, or no priority.";
  }
  return kind === 'trainjob' ? offer.trainJobObstacle : null;
}
