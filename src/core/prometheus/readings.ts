import type { GpuReading, Reading, Window } from '../../contract/usage';
import { endsOf } from '../history/window';
import type { ISeries } from './answers';
import { deviceOf } from './gpus';

export type PodSeries = Record<
  'cpu' | 'memory' | 'utilisation' | 'gpuUsed' | 'gpuFree' | 'gpuReserved',
  ISeries[]
>;

/** Each pod's readings, at the times when anything is known of it. */
export function readingsByPod(window: Window, all: PodSeries): Map<string, Reading[]> {
  const pods = new Map<string, Reading[]>();
  const times = endsOf(window);
  const each = (
    kind: keyof PodSeries,
    put: (reading: Reading, value: number, labels: ISeries['labels']) => void
  ) => {
    for (const { labels, values } of all[kind]) {
      const readings =
        pods.get(labels.pod ?? '') ??
        times.map((time): Reading => ({ time, cpu: null, memory: null, gpus: [] }));
      pods.set(labels.pod ?? '', readings);
      values.forEach((value, at) => value !== null && put(readings[at], value, labels));
    }
  };
  each('cpu', (reading, cores) => (reading.cpu = cores));
  each('memory', (reading, bytes) => (reading.memory = bytes));
  each('utilisation', (reading, ratio, labels) => (gpuIn(reading, labels).utilisation = ratio));
  each('gpuUsed', (reading, bytes, labels) => (gpuIn(reading, labels).memory = bytes));
  // DCGM gives no total by default, and older exporters nothing reserved.
  each('gpuFree', (reading, bytes, labels) => {
    const gpu = gpuIn(reading, labels);
    gpu.memoryTotal = gpu.memory === null ? null : gpu.memory + bytes;
  });
  each('gpuReserved', (reading, bytes, labels) => {
    const gpu = gpuIn(reading, labels);
    gpu.memoryTotal = gpu.memoryTotal === null ? null : gpu.memoryTotal + bytes;
  });
  const isKnown = ({ cpu, memory, gpus }: Reading) => (cpu ?? memory) !== null || gpus.length > 0;
  return new Map(
    [...pods]
      .map(([pod, readings]) => [pod, readings.filter(isKnown)] as const)
      .filter(([pod, readings]) => pod && readings.length)
  );
}

const UNKNOWN = {
  utilisation: null,
  memory: null,
  memoryTotal: null,
  temperature: null,
  power: null,
  powerLimit: null
};

function gpuIn({ gpus }: Reading, labels: ISeries['labels']): GpuReading {
  const device = deviceOf(labels);
  if (!gpus.some(({ id }) => id === device.id)) {
    gpus.push({ ...device, ...UNKNOWN });
    gpus.sort((a, b) => a.id.localeCompare(b.id));
  }
  return gpus.find(({ id }) => id === device.id)!;
}
