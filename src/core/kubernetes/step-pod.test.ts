import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { stepPod } from './step-pod';

const pairs = (values: object) => Object.entries(values).map(([name, value]) => ({ name, value }));

function podOf(fields: object) {
  const attempt = { run: 'run-1', step: 'train', attempt: 1, isSole: false };
  const setting = { image: 'python:3.12', runnerConfigMap: 'runner', identity: {}, node: null };
  const { metadata, spec } = stepPod(attempt, Compute.parse(fields), setting, { settings: {} });
  return { metadata, spec, container: spec.containers[0] };
}

test.each([
  [{}, {}],
  [{ cpu: 2 }, { requests: { cpu: '2' }, limits: { cpu: '2' } }],
  [
    { cpu: 1, memory: '2G', limits: pairs({ cpu: 4, memory: '' }) },
    { requests: { cpu: '1', memory: '2G' }, limits: { cpu: '4' } }
  ],
  [
    {
      gpus: 1,
      gpuResource: 'amd.com/gpu',
      limits: pairs({ 'example.com/fpga': 2, 'amd.com/gpu': 3 })
    },
    { requests: { 'amd.com/gpu': '1' }, limits: { 'amd.com/gpu': '1', 'example.com/fpga': '2' } }
  ]
])('%j gives the resources %j', (fields, resources) => {
  expect(podOf(fields).container.resources).toEqual(resources);
});

test("the user's labels and annotations reach the pod, and cannot replace ours", () => {
  const { metadata } = podOf({
    labels: pairs({ team: 'vision', 'slipway/run': 'other', 'sidecar.istio.io/inject': 'true' }),
    annotations: pairs({ board: 'http://board:80/$(x)', 'sidecar.istio.io/inject': 'true' })
  });
  expect(metadata.labels).toMatchObject({
    team: 'vision',
    'slipway/run': 'run-1',
    'sidecar.istio.io/inject': 'false'
  });
  expect(metadata.annotations).toEqual({
    board: 'http://board:80/$(x)',
    'sidecar.istio.io/inject': 'false'
  });
});

test("tolerations join the GPU's own", () => {
  const tolerations = [{ operator: 'Exists' }, { key: 'pool', value: 'spot', effect: 'NoExecute' }];
  expect(podOf({ gpus: 1, tolerations }).spec.tolerations).toEqual([
    { key: 'nvidia.com/gpu', operator: 'Exists', effect: 'NoSchedule' },
    ...tolerations
  ]);
  expect(podOf({}).spec.tolerations).toBeUndefined();
});

test("a Secret's key becomes one variable, in place of a plain one of that name", () => {
  const { container } = podOf({
    env: [{ name: 'TOKEN', value: 'for rehearsals' }],
    secrets: [{ name: 'api', key: 'token', variable: 'TOKEN' }, { name: 'whole' }]
  });
  expect(container.env!.filter(({ name }) => name === 'TOKEN')).toEqual([
    { name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'api', key: 'token' } } }
  ]);
  expect(container.envFrom).toEqual([{ secretRef: { name: 'whole' } }]);
});

test('two parts of one claim share a volume, and shared memory has its size', () => {
  const { spec, container } = podOf({
    sharedMemory: '0.5G',
    volumes: [
      { claim: 'data', path: '/raw', subPath: 'sets/raw', readOnly: true },
      { claim: 'data', path: '/all' }
    ]
  });
  const volume = (path: string) => {
    const { name, ...mount } = container.volumeMounts!.find(found => found.mountPath === path)!;
    return { ...mount, ...spec.volumes!.find(found => found.name === name) };
  };
  expect(volume('/raw')).toEqual({
    ...volume('/all'),
    mountPath: '/raw',
    subPath: 'sets/raw',
    readOnly: true
  });
  expect(volume('/dev/shm').emptyDir).toEqual({ medium: 'Memory', sizeLimit: '0.5G' });
});

test('a claim at /dev/shm/ takes the place of the shared memory', () => {
  const { container } = podOf({ volumes: [{ claim: 'fast', path: '/dev/shm/' }] });
  const paths = container.volumeMounts!.map(({ mountPath }) => mountPath);
  expect(paths.filter(path => path.startsWith('/dev/shm'))).toEqual(['/dev/shm/']);
});
