import {
  type BurstTarget,
  type BurstTargets,
  CONTEXT_PREFIX,
  SECRET_PREFIX
} from '../../contract/burst';
import type { Compute } from '../../contract/notebook';
import type { StepSummary } from '../../contract/runs';

export function isBurst(target: string): boolean {
  return target !== 'local' && target !== 'cluster';
}

/** As the gateway reads a name: a prefix may be left out, and a Secret comes before a context. */
export function findTarget(list: BurstTargets | null, name: string): BurstTarget | undefined {
  const bare = name.startsWith(SECRET_PREFIX) ? name.slice(SECRET_PREFIX.length) : name;
  return [name, bare, CONTEXT_PREFIX + name]
    .map(spelling => list?.targets.find(target => target.name === spelling))
    .find(Boolean);
}

/** Where a step runs: on the burst target of its topmost layer that has one, else on the run's. */
export function runsOn(target: string, ...layers: (Pick<Compute, 'burst'> | undefined)[]): string {
  return layers.reduce((below, layer) => layer?.burst || below, target);
}

/** The burst target to show for a notebook's step: where it is running now, else where it would. */
export function burstOf(step?: { compute: Compute }, latest?: StepSummary): string | undefined {
  const isUnderWay = latest?.state === 'pending' || latest?.state === 'running';
  return (isUnderWay && latest.burst) || step?.compute.burst || undefined;
}
