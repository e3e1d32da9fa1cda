import type { ClusterChoice } from '../../contract/connection';
import { SlipwayError } from '../../contract/errors';
import { Compute } from '../../contract/notebook';
import type { Plan, Step } from '../../contract/plan';
import { listed } from '../format';
import { layCompute, withoutPlace } from '../plan/layers';
import type { IAttemptRecords } from '../runs/attempt';

/** The step as it runs on this target, or with '' at home. */
export function withBurst<S extends { compute: Compute }>(step: S, target: string): S {
  const { compute } = step;
  if (target === (compute.burst ?? '')) {
    return step;
  }
  return {
    ...step,
    compute: target
      ? layCompute(compute, Compute.parse({ burst: target }))
      : { ...withoutPlace(compute), burst: undefined }
  };
}

/** Mark a step whose target may be another cluster. Do so before its kind of job is filled in. */
export function mayBurst(step: Step, secretsIn: ClusterChoice | null = null): Step {
  return { ...step, burst: step.burst ?? { secretsIn, kind: step.training?.kind ?? null } };
}

export function withNamedBursts<S extends { name: string; compute: Compute }>(
  steps: S[],
  bursts: Record<string, string>
): S[] {
  const names = steps.map(step => step.name);
  const unknown = Object.keys(bursts).find(name => !names.includes(name));
  if (unknown !== undefined) {
    throw new SlipwayError(
      'invalid',
      `There is no step "${unknown}" to burst; name one of ${listed(names, 20)}.`
    );
  }
  return steps.map(step =>
    Object.hasOwn(bursts, step.name) ? withBurst(step, bursts[step.name]) : step
  );
}

/**
 * The step in a run whose own target is `burst`: its compute is then meant for there. Only a
 * cluster can be full, so anywhere else it does not overflow.
 */
export function withRunTarget<S extends { compute: Compute }>(
  step: S,
  { burst, remote }: { burst?: string; remote: boolean }
): S {
  const { overflow, ...compute } = step.compute;
  const target = compute.burst || burst;
  if (target) {
    return { ...step, compute: { ...compute, burst: target } };
  }
  return overflow && !remote ? { ...step, compute } : step;
}

/** The targets that a step may be sent to, in the order in which they are tried. */
export function targetsOf({ burst, overflow = [] }: Compute): string[] {
  return burst ? [burst] : [...new Set(overflow.filter(Boolean))];
}

export function stepsAfter({ steps }: Pick<Plan, 'steps'>, step: Step): Step[] {
  return steps.slice(steps.findIndex(({ id }) => id === step.id) + 1);
}

/** Why a step that is meant for home would not do the same work elsewhere. */
export function tieToHome({ volumes, serverVolumes, secrets }: Compute): string | null {
  if (volumes.length) {
    return `it mounts the claim "${volumes[0].claim}", which only home has`;
  }
  if (serverVolumes?.length) {
    return `it mounts the volume "${serverVolumes[0].name}", which only home has`;
  }
  return secrets.length ? `it uses the Secret "${secrets[0].name}", which only home has` : null;
}

/** An attempt's records with the compute and the kind of job that it has on its burst target. */
export function asPlaced(records: IAttemptRecords): IAttemptRecords {
  const placement = records.launch?.burst;
  if (!placement) {
    return records;
  }
  const { compute, training } = placement;
  return {
    ...records,
    attempt: { ...records.attempt, kind: training?.kind ?? undefined },
    step: { ...records.step, compute, training }
  };
}
