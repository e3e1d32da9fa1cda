import type { V1Pod } from '@kubernetes/client-node';

/** One reason why a job cannot start. */
export interface IObstacle {
  verdict: 'busy' | 'never';
  /** Whether the namespace's pods would let `explain` name who holds what is missing. */
  wantsPods?: boolean;
  explain(pods: V1Pod[]): string;
}

export function never(explain: () => string): IObstacle {
  return { verdict: 'never', explain };
}
