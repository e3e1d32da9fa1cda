import { SlipwayError } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import { onlySet } from '../fields';
import { isObjectName } from '../kubernetes/names';
import { MOUNTS } from '../kubernetes/pod';
import { exceeds, parseQuantity } from '../kubernetes/quantity';
import { isAtOrBelow, isSamePath } from '../paths';
import { affinityProblem } from './affinity';
import { keyProblem, labelProblem, selectorProblem, tolerationProblem } from './pod-settings';

export type ComputeProblems = Partial<Record<keyof Compute, string>>;

const SMALLEST_BYTES = 16 * 2 ** 20;

/** What is wrong with each field, so that the form and the gateway refuse alike. */
export function computeProblems(compute: Compute): ComputeProblems {
  const { image, cpu, memory, gpus, gpuResource, env, secrets, volumes } = compute;
  const secretPaths = secrets.map(secret => secret.path).filter(Boolean);
  const volumePaths = volumes.map(volume => volume.path);
  const problems: ComputeProblems = {
    image: imageProblem(image),
    burstImage: imageProblem(compute.burstImage ?? ''),
    cpu: cpu ? cpuProblem(cpu) : undefined,
    memory: memory ? sizeProblem('Memory', memory) : undefined,
    gpus: refuse(
      !/^\d{0,4}$/.test(gpus),
      `GPUs "${gpus}" is not a count; write a whole number such as 1.`
    ),
    gpuResource: refuse(
      !/^([a-z0-9.-]+\/[\w.-]+)?$/.test(gpuResource),
      `"${gpuResource}" is not a resource name; write it like nvidia.com/gpu.`
    ),
    env: first(env.map(({ name, value }) => variableProblem(name, value))),
    secrets: first([
      ...secrets.map(({ name }) => nameProblem('Secret', name)),
      ...secrets.map(secretKeyProblem),
      ...secretPaths.map(path => mountProblem(path, secretPaths))
    ]),
    volumes: first([
      ...volumes.map(({ claim }) => nameProblem('volume claim', claim)),
      ...volumePaths.map(path => mountProblem(path, [...secretPaths, ...volumePaths])),
      ...volumes.map(({ subPath = '' }) =>
        refuse(
          subPath.startsWith('/') || subPath.split('/').includes('..'),
          `"${subPath}" is not a path inside a volume; write a relative one such as data/raw.`
        )
      )
    ]),
    limits: first((compute.limits ?? []).map(limit => limitProblem(limit, compute))),
    sharedMemory: compute.sharedMemory && sizeProblem('Shared memory', compute.sharedMemory),
    labels: first((compute.labels ?? []).map(labelProblem)),
    annotations: first(
      (compute.annotations ?? []).map(({ name }) => keyProblem('annotation', name))
    ),
    tolerations: first((compute.tolerations ?? []).map(tolerationProblem)),
    nodeSelector: first((compute.nodeSelector ?? []).map(selectorProblem)),
    affinity: compute.affinity && affinityProblem(compute.affinity),
    scratch: compute.scratch && sizeProblem('Scratch space', compute.scratch),
    queue: compute.queue && labelNameProblem('queue', compute.queue),
    priority: compute.priority && labelNameProblem('priority class', compute.priority),
    modelCache: compute.modelCache && nameProblem('volume claim', compute.modelCache),
    podDefaults: first((compute.podDefaults ?? []).map(name => nameProblem('PodDefault', name))),
    pullSecrets: first((compute.pullSecrets ?? []).map(name => nameProblem('pull secret', name)))
  };
  return onlySet(problems);
}

function imageProblem(image: string): string | undefined {
  return refuse(
    !/^[\w.:/@-]*$/.test(image),
    `"${image}" is not an image name; write it like python:3.12 or registry.example/team/image:tag.`
  );
}

export function checkSteps(steps: { name: string; compute: Compute }[]): void {
  for (const { name, compute } of steps) {
    const [problem] = Object.values(computeProblems(compute));
    if (problem) {
      throw new SlipwayError('invalid', steps.length > 1 ? `Step ${name}: ${problem}` : problem);
    }
  }
}

export function sizeProblem(label: string, text: string): string | undefined {
  const bytes = parseQuantity(text);
  if (bytes === null) {
    const spelled = /^([\d.]+)\s*([kmgt])i?b?$/i.exec(text);
    const example = spelled ? `${spelled[1]}${spelled[2].toUpperCase()}i` : '512Mi or 4Gi';
    return `${label} "${text}" is not a quantity; write it as ${example}.`;
  }
  return refuse(
    bytes < SMALLEST_BYTES,
    `${label} "${text}" means only ${bytes} bytes to Kubernetes; give at least 16Mi, with a unit as in 512Mi or 4Gi.`
  );
}

function cpuProblem(cpu: string): string | undefined {
  return refuse(
    !/[\dm.]$/.test(cpu) || (parseQuantity(cpu) ?? 0) < 0.001,
    `CPU "${cpu}" is not a quantity; write cores as 2, 0.5 or 500m.`
  );
}

function limitProblem(
  { name: resource, value: limit }: Compute['env'][number],
  compute: Compute
): string | undefined {
  if (resource === 'cpu' || resource === 'memory') {
    return first([
      limit && (resource === 'cpu' ? cpuProblem(limit) : sizeProblem('The memory limit', limit)),
      refuse(
        exceeds(compute[resource], limit),
        `The ${resource} limit ${limit} is below the request of ${compute[resource]}; raise it, or request less.`
      )
    ]);
  }
  return first([
    refuse(
      !/^(ephemeral-storage|hugepages-\w+|[a-z0-9.-]+\/[\w.-]+)$/.test(resource),
      `"${resource}" is not a resource name; write it like ephemeral-storage or example.com/device.`
    ),
    refuse(
      limit !== '' && (parseQuantity(limit) ?? -1) < 0,
      `The limit "${limit}" for ${resource} is not a quantity; write it as 1 or 10Gi.`
    )
  ]);
}

function secretKeyProblem({ name, path, key, variable }: Compute['secrets'][number]) {
  if (!key) {
    return refuse(
      Boolean(variable),
      `The variable ${variable} names no key of the Secret "${name}"; add one.`
    );
  }
  return first([
    refuse(
      !/^[\w.-]+$/.test(key),
      `"${key}" is not the key of a Secret; use letters, digits, hyphens, dots and underscores.`
    ),
    refuse(
      path !== '',
      `The Secret "${name}" has both a path and a key; mount all of it, or take one key as a variable.`
    ),
    variableProblem(variable || key, '')
  ]);
}

function variableProblem(name: string, value: string): string | undefined {
  return first([
    refuse(
      !/^[A-Za-z_][\w.-]*$/.test(name),
      `"${name}" is not a variable name; use letters, digits and underscores, and no digit first.`
    ),
    refuse(
      name.startsWith('SLIPWAY_RUNNER_'),
      `The variable ${name} is Slipway's own; choose another name.`
    ),
    refuse(value.includes('\0'), `The value of ${name} holds a NUL character; remove it.`)
  ]);
}

function nameProblem(kind: string, name: string): string | undefined {
  return refuse(
    !isObjectName(name),
    `"${name}" is not the name of a ${kind}; use lower-case letters, digits, hyphens and dots.`
  );
}

/** Kueue takes these names as the values of labels. */
function labelNameProblem(kind: string, name: string): string | undefined {
  return first([
    nameProblem(kind, name),
    refuse(
      name.length > 63,
      `The name of the ${kind} "${name}" is too long; use at most 63 characters.`
    )
  ]);
}

export function mountProblem(path: string, all: string[]): string | undefined {
  return first([
    refuse(
      !/^\/[^:]+$/.test(path) || path.split('/').includes('..'),
      `"${path}" is not a mount path; write an absolute one such as /data.`
    ),
    refuse(
      isAtOrBelow(MOUNTS.top, path),
      `The mount path ${path} is Slipway's own; choose one outside ${MOUNTS.top}.`
    ),
    refuse(
      all.filter(other => isSamePath(other, path)).length > 1,
      `Two things are mounted at ${path}; give each its own path.`
    )
  ]);
}

function refuse(wrong: boolean, message: string): string | undefined {
  return wrong ? message : undefined;
}

function first(problems: (string | undefined)[]): string | undefined {
  return problems.find(Boolean);
}
