import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { computeProblems } from '../plan/compute';
import { readProperties } from './properties';

const read = (properties: Record<string, unknown>) => readProperties(properties, 'the node');

const OLD_LISTS = {
  env_vars: [' URL = http://x?a=b', 'UNSET=', ''],
  kubernetes_secrets: ['TOKEN=api:token'],
  mounted_volumes: ['data/=sets'],
  kubernetes_tolerations: ['one=pool:Equal:spot:NoSchedule'],
  kubernetes_pod_labels: ['team=vision'],
  kubernetes_pod_annotations: ['bare=']
};

test('string lists and object lists mean the same', () => {
  const objects = read({
    env_vars: [{ env_var: 'URL', value: 'http://x?a=b' }, { env_var: 'UNSET', value: null }, {}],
    kubernetes_secrets: [{ env_var: 'TOKEN', name: 'api', key: 'token' }],
    mounted_volumes: [{ path: '/data', pvc_name: 'sets', read_only: false }, { read_only: false }],
    kubernetes_tolerations: [
      { key: 'pool', operator: 'Equal', value: 'spot', effect: 'NoSchedule' }
    ],
    kubernetes_pod_labels: [{ key: 'team', value: 'vision' }],
    kubernetes_pod_annotations: [{ key: 'bare' }]
  });
  expect(objects).toEqual(read(OLD_LISTS));
  expect(objects).toMatchObject({
    problems: [],
    compute: {
      env: [{ name: 'URL', value: 'http://x?a=b' }],
      secrets: [{ name: 'api', key: 'token', variable: 'TOKEN' }],
      volumes: [{ claim: 'sets', path: '/data', readOnly: false }],
      tolerations: [{ key: 'pool', value: 'spot' }],
      labels: [{ name: 'team', value: 'vision' }],
      annotations: [{ name: 'bare', value: '' }]
    }
  });
});

const RESOURCES = {
  runtime_image: 'python:3.12',
  cpu: 2,
  memory: 3,
  memory_limit: '4',
  gpu: 1,
  gpu_vendor: 'amd.com/gpu',
  kubernetes_shared_mem_size: { size: 0.5 },
  mounted_volumes: [{ path: '/d', pvc_name: 'd', sub_path: 'raw', read_only: true }],
  disable_node_caching: 'True'
};

test('sizes are decimal, and a request without a limit has none', () => {
  expect(read(RESOURCES)).toMatchObject({
    reusable: false,
    compute: {
      image: 'python:3.12',
      cpu: '2',
      memory: '3G',
      limits: [
        { name: 'cpu', value: '' },
        { name: 'memory', value: '4G' }
      ],
      gpus: '1',
      gpuResource: 'amd.com/gpu',
      sharedMemory: '0.5G',
      volumes: [{ subPath: 'raw', readOnly: true }]
    }
  });
});

test('empty fields ask for nothing', () => {
  expect(
    read({ cpu: null, gpu: 0, memory: '', kubernetes_shared_mem_size: {}, env_vars: null })
  ).toEqual(read({}));
});

test('a value that cannot be used is left out and explained', () => {
  const { compute, problems } = read({
    runtime_image: '{{ image }}',
    cpu: 1,
    kubernetes_secrets: ['TOKEN=api']
  });
  expect(compute).toMatchObject({ image: '', cpu: '1', secrets: [] });
  expect(problems).toEqual([
    expect.stringMatching(/^The runtime_image of the node is not applied\. .*not an image name/),
    expect.stringContaining('names no key')
  ]);
});

test('whatever the values, the compute is one that can run', () => {
  const keys = fc.constantFrom(...Object.keys({ ...OLD_LISTS, ...RESOURCES }));
  fc.assert(
    fc.property(fc.dictionary(keys, fc.jsonValue()), properties => {
      expect(computeProblems(read(properties).compute)).toEqual({});
    })
  );
});
