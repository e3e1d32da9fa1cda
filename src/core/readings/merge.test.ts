import type { V1Container } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import type { Reading } from '../../contract/usage';
import { fromMetrics, fromPrometheus, type Measured, merge } from './merge';
import { requestsOf, subjectsOf } from './subjects';
import { extendTrail, NO_TRAIL } from './trail';

const MINUTE = 60_000;
const UNKNOWN = { memory: null, memoryTotal: null, temperature: null, power: null };

const container = (name: string, limits: Record<string, string> = {}) => ({
  name,
  resources: { limits }
});
const pod = (name: string, ...containers: V1Container[]) => ({
  metadata: { name },
  spec: { containers }
});
const reading = (minute: number, utilisation: number): Reading => ({
  time: minute * MINUTE,
  cpu: 1,
  memory: 950,
  gpus: [{ ...UNKNOWN, id: '0', name: 'T4', powerLimit: null, utilisation }]
});
const [meshed] = subjectsOf([
  pod('meshed', container('istio-proxy', { memory: '9k' }), container('app', { memory: '1k' }))
]);

test('GPU holders come first, then the largest, each with the container that does the work', () => {
  const pods = [
    meshed.pod,
    pod('large', container('wait'), container('main', { memory: '1Mi', cpu: '100m' })),
    pod('mig', container('a'), container('b', { 'nvidia.com/mig-1g.5gb': '1', cpu: '200m' })),
    pod('amd', container('a', { 'amd.com/gpu': '2' }))
  ];
  expect(subjectsOf(pods)).toMatchObject([
    { name: 'amd', gpus: 2, nvidiaGpus: 0 },
    { name: 'mig', container: 'b', nvidiaGpus: 1, cpuLimit: 0.2, memoryLimit: null },
    { name: 'large', container: 'main' },
    { name: 'meshed', container: 'app', memoryLimit: 1000 }
  ]);
  expect(requestsOf(pods)).toEqual({ cpu: 0.3, memory: 2 ** 20 + 10_000 });
});

test("the metrics API's containers are added up, but each is judged by its own limit", () => {
  const containers = [
    { name: 'istio-proxy', usage: { cpu: 0.25, memory: 50 } },
    { name: 'app', usage: { cpu: 1, memory: 950 } }
  ];
  expect(fromMetrics(meshed, { timestamp: 0, containers }, MINUTE)).toMatchObject({
    reading: { cpu: 1.25, memory: 1000 },
    memoryLimit: 10_000,
    flags: [{ kind: 'memory-near-limit', used: 950, limit: 1000 }]
  });
  expect(fromMetrics(meshed, { timestamp: 0, containers }, 10 * MINUTE)).toBeNull();
});

test("Prometheus's past flags an idle GPU at once, unless it is busy now", () => {
  const past = [0, 1, 2, 3, 4, 5, 6].map(minute => reading(minute, 0));
  const remembered = fromPrometheus(meshed, past, 6 * MINUTE)!;
  const direct = (utilisation: number): Measured => ({
    ...remembered,
    source: 'server',
    reading: reading(6, utilisation),
    flags: []
  });
  expect(merge([direct(0), remembered])).toMatchObject({
    source: 'server',
    flags: [{ kind: 'idle-gpu', gpus: 1, since: 0 }]
  });
  expect(merge([direct(0.9), remembered])?.flags).toEqual([]);
  expect(fromPrometheus(meshed, past, 20 * MINUTE)).toBeNull();
});

test('a trail stays short, and still knows when idleness began', () => {
  let trail = NO_TRAIL;
  for (let minute = 0; minute <= 600; minute += 0.5) {
    trail = extendTrail(trail, reading(minute, minute < 30 ? 1 : 0), null);
  }
  expect(trail.flags).toEqual([{ kind: 'idle-gpu', gpus: 1, since: 30 * MINUTE }]);
  expect(trail.readings.length).toBeLessThan(20);
  expect(extendTrail(trail, reading(620, 0), null).flags).toEqual([]);
});
