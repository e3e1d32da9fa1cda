import type { PodReading } from '../../contract/readings';
import type { Flag, Reading } from '../../contract/usage';
import { flagsOf, IDLE_BELOW } from '../usage/flags';
import type { Totals } from './samples';
import { type ISubject, limitsOf } from './subjects';

/** What one source says of a pod. */
export type Measured = Omit<PodReading, 'pod'>;

/** An older reading is of a source that has lost sight of the pod. */
const STALE_MS = 3 * 60_000;

/** Prometheus has a pod's containers added up. */
export function fromPrometheus({ pod }: ISubject, all: Reading[], now: number): Measured | null {
  const reading = all.at(-1);
  if (!reading || now - reading.time > STALE_MS) {
    return null;
  }
  const limits = limitsOf(pod.spec!.containers);
  const flags = flagsOf(all, limits.memoryLimit);
  return { source: 'prometheus', reading, flags, ...limits, gpusMissing: null };
}

export interface IPodMetrics {
  timestamp: number;
  containers: { name: string; usage: { cpu: number | null; memory: number | null } }[];
}

/** The kernel kills one container at its own limit, whatever room its neighbours have. */
export function fromMetrics(
  { pod }: ISubject,
  { timestamp: time, containers }: IPodMetrics,
  now: number
): Measured | null {
  if (!containers.length || !(now - time <= STALE_MS)) {
    return null;
  }
  const specs = containers.map(
    ({ name }) =>
      [...pod.spec!.containers, ...(pod.spec!.initContainers ?? [])].find(
        container => container.name === name
      ) ?? { name }
  );
  const flags = containers.flatMap(({ usage }, at) =>
    flagsOf([{ time, ...usage, gpus: [] }], limitsOf([specs[at]]).memoryLimit)
  );
  const cpu = total(containers.map(({ usage }) => usage.cpu));
  const memory = total(containers.map(({ usage }) => usage.memory));
  return {
    source: 'metrics-api',
    reading: { time, cpu, memory, gpus: [] },
    flags: flags.slice(0, 1),
    ...limitsOf(specs),
    gpusMissing: null
  };
}

export function hasUse({ reading }: Measured): boolean {
  return reading.cpu !== null && reading.memory !== null;
}

export function hasGpus({ reading }: Measured): boolean {
  return reading.gpus.length > 0;
}

/** CPU and memory from the first source that has both, and GPUs from the first that has them. */
export function merge(bestFirst: Measured[]): Measured | null {
  const use =
    bestFirst.find(hasUse) ??
    bestFirst.find(({ reading }) => reading.memory !== null) ??
    bestFirst[0];
  if (!use) {
    return null;
  }
  const gpus = bestFirst.find(hasGpus);
  const ofKind = (kind: Flag['kind'], flags: Flag[]) => flags.filter(flag => flag.kind === kind);
  // Prometheus may know of idleness from before our own first reading.
  const idleNow = gpus?.reading.gpus.filter(gpu => (gpu.utilisation ?? 1) < IDLE_BELOW).length ?? 0;
  const idle = bestFirst
    .flatMap(({ flags }) => flags)
    .find(flag => flag.kind === 'idle-gpu' && flag.gpus <= idleNow);
  return {
    ...use,
    reading: { ...use.reading, gpus: gpus?.reading.gpus ?? [] },
    flags: [...(idle ? [idle] : []), ...ofKind('memory-near-limit', use.flags)],
    gpusMissing: (gpus ?? bestFirst.find(({ gpusMissing }) => gpusMissing))?.gpusMissing ?? null
  };
}

export function totalsOf(readings: Reading[]): Totals {
  return {
    cpu: total(readings.map(({ cpu }) => cpu)),
    memory: total(readings.map(({ memory }) => memory)),
    gpuMemory: total(readings.flatMap(({ gpus }) => gpus.map(({ memory }) => memory)))
  };
}

/** Of those that are known; null if none is. */
function total(figures: (number | null)[]): number | null {
  const known = figures.filter(figure => figure !== null);
  return known.length ? known.reduce((a, b) => a + b) : null;
}
