import type { Replica } from '../../contract/training';
import { type IMember, membersOf } from '../training/members';
import type { IAttemptRecords, IObservation } from './attempt';
import { explainFailure } from './failure';

/** A training's members as its records describe them, with what the target sees of their pods. */
export function replicasOf(records: IAttemptRecords, observed: IObservation | null): Replica[] {
  const { step, run, launch, result, end, rounds } = records;
  if (!step.training || result?.reusedFrom) {
    return [];
  }
  if (end?.replicas.length) {
    return end.replicas;
  }
  return membersOf(step.training).map((member, position) => {
    const pod = observed?.replicas?.find(({ name }) => name === member.name);
    const state = stateOf(records, observed, member, position);
    const losses = rounds.filter(({ end }) => end?.cause === 'lost' && end.member === position);
    const failure = state === 'failed' && result?.failure;
    // Once one rank has failed, all pods fail; only the result knows which was the cause.
    const isOwnWord = !result || (failure && failure.kind === 'lost');
    return {
      name: member.name,
      ranks: member.ranks,
      state: result ? state : (pod?.state ?? state),
      restarts: Math.max(losses.length, result ? 0 : (pod?.restarts ?? 0)),
      pod: pod?.pod ?? null,
      node: pod?.node ?? (run.place.kind === 'local' ? launch?.host : null) ?? null,
      reason: (isOwnWord && pod?.reason) || (failure ? explainFailure(failure) : null)
    };
  });
}

function stateOf(
  { result, end, rounds }: IAttemptRecords,
  observed: IObservation | null,
  { ranks }: IMember,
  position: number
): Replica['state'] {
  if (result) {
    const isCause = result.outcome === 'failed' && ranks.includes(result.failedRank ?? 0);
    return result.outcome === 'succeeded' ? 'succeeded' : isCause ? 'failed' : 'stopped';
  }
  if (end || observed?.phase === 'suspended' || observed?.phase === 'ended') {
    return 'stopped';
  }
  const round = rounds.at(-1);
  if (round && ranks.every(rank => round.done.includes(rank))) {
    return 'succeeded';
  }
  return round?.members.includes(position) ? 'running' : 'pending';
}
