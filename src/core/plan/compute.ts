import { SlipwayError } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import { isObjectName } from '../kubernetes/names';
import { MOUNTS } from '../kubernetes/pod';
import { parseQuantity } from '../kubernetes/quantity';

export type ComputeProblems = Partial<Record<keyof Compute, string>>;

const SMALLEST_BYTES = 16 * 2 ** 20;

/** What is wrong with each field, so that the form and the gateway refuse alike. */
export function computeProblems(compute: Compute): ComputeProblems {
  const { image, cpu, memory, gpus, gpuResource, env, secrets, volumes } = compute;
  const secretPaths = secrets.map(secret => secret.path).filter(Boolean);
  const volumePaths = volumes.map(volume => volume.path);
  const problems: ComputeProblems = {
    image: refuse(
      !/^[\w.:/@-]*$/.test(image),
      `"${image}" is not an image name; write it like python:3.12 or registry.example/team/image:tag.`
    ),
    cpu: refuse(
      cpu !== '' && (!/[\dm.]$/.test(cpu) || (parseQuantity(cpu) ?? 0) < 0.001),
      `CPU "${cpu}" is not a quantity; write cores as 2, 0.5 or 500m.`
    ),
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
      ...secretPaths.map(path => mountProblem(path, secretPaths))
    ]),
    volumes: first([
      ...volumes.map(({ claim }) => nameProblem('volume claim', claim)),
      ...volumePaths.map(path => mountProblem(path, [...secretPaths, ...volumePaths]))
    ])
  };
  return Object.fromEntries(Object.entries(problems).filter(([, problem]) => problem));
}

/** What `over` sets replaces what `base` does; their lists are joined. */
export function layCompute(base: Compute, over: Compute): Compute {
  const joined = <T>(under: T[], above: T[], key: (item: T) => string) => [
    ...under.filter(item => !above.some(other => key(other) === key(item))),
    ...above
  ];
  return {
    ...base,
    ...Object.fromEntries(Object.entries(over).filter(([, value]) => value !== '')),
    env: joined(base.env, over.env, ({ name }) => name),
    secrets: joined(base.secrets, over.secrets, ({ name, path }) => path || name),
    volumes: joined(base.volumes, over.volumes, ({ path }) => path)
  };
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

function mountProblem(path: string, all: string[]): string | undefined {
  return first([
    refuse(
      !/^\/[^:]+$/.test(path) || path.split('/').includes('..'),
      `"${path}" is not a mount path; write an absolute one such as /data.`
    ),
    refuse(
      `${path}/`.startsWith(`${MOUNTS.top}/`),
      `The mount path ${path} is Slipway's own; choose one outside ${MOUNTS.top}.`
    ),
    refuse(
      all.indexOf(path) !== all.lastIndexOf(path),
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
