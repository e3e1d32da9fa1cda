import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { parseQuantity } from '../kubernetes/quantity';
import { DEFAULT_CONTAINER } from '../resources/slim';
import { isGpu, ONE, sum } from '../room/amounts';
import { podCost, sizePod } from '../room/pod-cost';
import { NAME_LABEL } from '../servers/kind';

export interface ILimits {
  cpuLimit: number | null;
  memoryLimit: number | null;
}

/** A pod to be read, and the one container of it that an exec would measure. */
export interface ISubject extends ILimits {
  pod: V1Pod;
  name: string;
  uid: string;
  container: string;
  /** Of any maker, and those of them that nvidia-smi can read. */
  gpus: number;
  nvidiaGpus: number;
  requests: { cpu: number; memory: number };
}

/** GPU holders first, then the largest. The order is the same each time. */
export function subjectsOf(pods: V1Pod[]): ISubject[] {
  return pods
    .filter(pod => pod.spec?.containers.length)
    .map(subjectOf)
    .sort(
      (a, b) =>
        b.gpus - a.gpus ||
        b.requests.memory - a.requests.memory ||
        b.requests.cpu - a.requests.cpu ||
        (a.name < b.name ? -1 : 1)
    );
}

function subjectOf(pod: V1Pod): ISubject {
  const container = mainContainer(pod);
  return {
    pod,
    name: pod.metadata?.name ?? '',
    uid: pod.metadata?.uid ?? '',
    container: container.name,
    gpus: gpusOf(container, ''),
    nvidiaGpus: nvidiaGpusOf(container),
    requests: requestsOf([pod]),
    ...limitsOf([container])
  };
}

function mainContainer({ metadata, spec }: V1Pod): V1Container {
  const all = spec!.containers;
  const named = (wanted?: string) => all.find(({ name }) => name === wanted);
  return (
    all.find(container => gpusOf(container, '')) ??
    named(metadata?.labels?.[NAME_LABEL]) ??
    named(metadata?.annotations?.[DEFAULT_CONTAINER]) ??
    // Argo puts its own container, "wait", before the user's.
    named('main') ??
    all.find(({ name }) => name !== 'istio-proxy') ??
    all[0]
  );
}

export function nvidiaGpusOf(container: V1Container): number {
  return gpusOf(container, 'nvidia.com/');
}

function gpusOf({ resources }: V1Container, maker: string): number {
  return Object.entries(resources?.limits ?? {})
    .filter(([resource]) => isGpu(resource) && resource.startsWith(maker))
    .reduce((count, [, amount]) => count + (parseQuantity(amount) ?? 0), 0);
}

/** Containers have a limit together only if each has one. */
export function limitsOf(containers: V1Container[]): ILimits {
  const limit = (resource: string) => {
    const each = containers.map(({ resources }) =>
      parseQuantity(resources?.limits?.[resource] ?? '')
    );
    return each.length && each.every(Boolean) ? each.reduce<number>((a, b) => a + b!, 0) : null;
  };
  return { cpuLimit: limit('cpu'), memoryLimit: limit('memory') };
}

export function requestsOf(pods: V1Pod[]): { cpu: number; memory: number } {
  const { cpu = 0n, memory = 0n } = sum(
    ...pods.flatMap(({ spec }) => (spec ? [podCost(sizePod(spec)).requests] : []))
  );
  return { cpu: Number(cpu) / Number(ONE), memory: Number(memory / ONE) };
}
