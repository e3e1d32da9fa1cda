import { SlipwayError } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import type { Step } from '../../contract/plan';
import { parseQuantity } from '../kubernetes/quantity';
import { DEFAULT_GPU_RESOURCE } from '../kubernetes/step-pod';
import { withoutEndSlash } from '../paths';
import { layCompute } from '../plan/layers';
import { stepIds } from '../plan/step-ids';

const SIZES = ['cpu', 'memory', 'gpus', 'sharedMemory', 'scratch'] as const;
const INSTEAD = 'export one step, or the whole pipeline';

/** One step that does the work of all, with the most that any of them asks for. */
export function mergeSteps(steps: Step[], prelude: number[], name: string): Step {
  const trained = steps.find(step => step.training);
  if (trained) {
    throw new SlipwayError(
      'invalid',
      `The step ${trained.name} is distributed training, and cannot be one step with the others; ${INSTEAD}.`
    );
  }
  requireAgreement(steps);
  const all = <T>(pick: (step: Step) => T[]) => [...new Set(steps.flatMap(pick))];
  const timeouts = steps.map(step => step.timeout);
  const outputs = all(step => Object.entries(step.outputs));
  return {
    ...steps[0],
    id: stepIds([name]).get(name)!,
    name,
    cells: [...prelude, ...all(step => step.cells)],
    compute: largest(steps.map(step => step.compute)),
    retries: Math.max(...steps.map(step => step.retries)),
    timeout: timeouts.reduce((sum, one) => sum && one && sum + one),
    outputs: Object.fromEntries([...outputs, ...outputs.filter(([, isKept]) => isKept)]),
    metrics: all(step => step.metrics),
    unwanted: []
  };
}

/** What only one value can be chosen for. */
function choicesOf({ image, gpus, gpuResource, queue, ...compute }: Compute): [string, string][] {
  return [
    ['burst target', compute.burst || compute.overflow?.map(name => `or ${name}`).join() || ''],
    ['image', image],
    ...(compute.burstImage ? [['image for a burst target', compute.burstImage]] : []),
    ...(Number(gpus) ? [['kind of GPU', gpuResource || DEFAULT_GPU_RESOURCE]] : []),
    ...(queue ? [['queue', queue]] : []),
    ...compute.env.map(({ name, value }) => [`value for ${name}`, value]),
    ...(compute.nodeSelector ?? []).map(({ name, value }) => [`node label ${name}`, value]),
    ...compute.volumes.map(({ path, claim, subPath }) => [
      `volume at ${withoutEndSlash(path)}`,
      `${claim} ${subPath}`
    ]),
    ...compute.secrets.flatMap(({ name, path }) =>
      path ? [[`secret at ${withoutEndSlash(path)}`, name]] : []
    )
  ] as [string, string][];
}

function requireAgreement(steps: Step[]): void {
  const chosen = new Map<string, { value: string; by: string }>();
  for (const { name, compute } of steps) {
    for (const [what, value] of choicesOf(compute)) {
      const earlier = chosen.get(what) ?? { value, by: name };
      if (earlier.value !== value) {
        throw new SlipwayError(
          'invalid',
          `The steps ${earlier.by} and ${name} each have their own ${what}, and one step can have only one; make them agree, or ${INSTEAD}.`
        );
      }
      chosen.set(what, earlier);
    }
  }
}

function largest(computes: Compute[]): Compute {
  const most = (texts: (string | undefined)[]) =>
    texts.reduce((a, b) =>
      (parseQuantity(b ?? '') ?? -1) > (parseQuantity(a ?? '') ?? -1) ? b : a
    );
  const laid = computes.map(one => ({ ...one, profile: undefined }) as Compute).reduce(layCompute);
  const limitsOf = ({ limits = [], cpu, memory }: Compute) =>
    new Map([
      ['cpu', cpu],
      ['memory', memory],
      ...limits.map(({ name, value }) => [name, value] as const)
    ]);
  const limited = new Set(computes.flatMap(({ limits = [] }) => limits.map(({ name }) => name)));
  return {
    ...laid,
    // A step without GPUs may still name a kind.
    gpuResource: (computes.find(({ gpus }) => Number(gpus)) ?? laid).gpuResource,
    ...Object.fromEntries(SIZES.map(size => [size, most(computes.map(one => one[size]))])),
    limits: [...limited].map(name => {
      const isLifted = computes.some(one => one.limits?.some(at => at.name === name && !at.value));
      return {
        name,
        value: isLifted ? '' : (most(computes.map(one => limitsOf(one).get(name))) ?? '')
      };
    })
  };
}
