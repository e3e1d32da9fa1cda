import { SlipwayError } from '../../contract/errors';
import type { Outline, OutlineStep } from '../../contract/outline';
import { listed } from '../format';
import { layCompute } from '../plan/layers';

/** The step whose compute a trial gets: one that trains, else has most GPUs, else has a size. */
export function leadingStep(steps: OutlineStep[]): OutlineStep {
  const weight = ({ training, compute: { gpus, profile, cpu, memory } }: OutlineStep) =>
    (training ? 1e6 : 0) + Number(gpus || 0) * 2 + (profile || cpu || memory ? 1 : 0);
  return steps.reduce((most, step) => (weight(step) >= weight(most) ? step : most));
}

export function stepsUpTo({ steps }: Outline, last: string): OutlineStep[] {
  const end = last ? steps.findIndex(({ name }) => name === last) + 1 : steps.length;
  if (!end) {
    const names = listed(steps.map(({ name }) => name));
    throw new SlipwayError('invalid', `The notebook has no step "${last}"; use one of ${names}.`);
  }
  return steps.slice(0, end);
}

/** A trial is one job, so it runs the steps up to `last` as one, with the secrets and volumes of all. */
export function joinSteps(outline: Outline, last: string): OutlineStep {
  const steps = stepsUpTo(outline, last);
  const leader = leadingStep(steps);
  const all = steps.map(({ compute }) => compute).reduce(layCompute);
  const { env, secrets, volumes, podDefaults } = layCompute(all, leader.compute);
  const timeouts = steps.map(({ timeout }) => timeout ?? Infinity).reduce((a, b) => a + b);
  return {
    ...leader,
    after: [],
    edges: [],
    cells: [...new Set([...outline.prelude, ...steps.flatMap(({ cells }) => cells)])],
    variables: [...new Set(steps.flatMap(({ variables }) => variables))],
    outputs: Object.assign({}, ...steps.map(({ outputs }) => outputs)),
    timeout: Number.isFinite(timeouts) ? timeouts : null,
    compute: { ...leader.compute, env, secrets, volumes, ...(podDefaults && { podDefaults }) }
  };
}
