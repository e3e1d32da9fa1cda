import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { stepPod } from '../kubernetes/step-pod';
import { obstacleIn, type PipelinesVersion, toExecutor } from './executor';

const podOf = (compute: object) =>
  stepPod(
    { run: 'r', step: 's', attempt: 1 },
    Compute.parse(compute),
    { image: 'image:1', runnerConfigMap: 'runner', identity: {}, node: null },
    { settings: { STORE: 's3://b/p', ACCESS_KEY: { name: 'store', key: 'id' } } }
  );
const data = { claim: 'data', path: '/data' };
const zone = { matchExpressions: [{ key: 'zone', operator: 'In', values: ['a'] }] };
const affinity = {
  nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [zone] } }
};
const labels = [{ name: 'team', value: 'ml' }];

test('each part of a step’s compute has its place in the IR', () => {
  const pod = podOf({
    cpu: '2',
    memory: '4Gi',
    gpus: '1',
    limits: [{ name: 'cpu', value: '' }],
    sharedMemory: '1Gi',
    env: [
      { name: 'PLAIN', value: 'a' },
      { name: 'AWKWARD', value: '$(PLAIN)' }
    ],
    secrets: [{ name: 'all' }, { name: 'one', key: 'k', variable: 'V' }, { name: 'f', path: '/f' }],
    volumes: [{ ...data, subPath: 'mine' }],
    nodeSelector: [{ name: 'pool', value: 'gpu' }],
    pullSecrets: ['registry'],
    affinity,
    labels
  });
  expect(obstacleIn(pod, [2, 17])).toBeNull();
  const { container, platform } = toExecutor(pod);
  expect(container.resources).toEqual({
    resourceCpuRequest: '2',
    resourceMemoryRequest: '4Gi',
    resourceMemoryLimit: '4Gi',
    accelerator: { resourceType: 'nvidia.com/gpu', resourceCount: '1' }
  });
  expect(container.env).toContainEqual({ name: 'PLAIN', value: 'a' });
  expect(JSON.stringify(container)).not.toContain('AWKWARD');
  expect(platform).toMatchObject({
    configMapAsVolume: [{ configMapName: 'runner', mountPath: '/slipway/runner' }],
    emptyDirMounts: [
      { mountPath: '/slipway/scratch' },
      { mountPath: '/dev/shm', medium: 'Memory', sizeLimit: '1Gi' }
    ],
    pvcMount: [{ constant: 'data', mountPath: '/data', subPath: 'mine' }],
    secretAsVolume: [{ secretName: 'f', mountPath: '/f' }, { secretName: 'all' }],
    secretAsEnv: [
      { secretName: 'one', keyToEnv: [{ secretKey: 'k', envVar: 'V' }] },
      { secretName: 'store', keyToEnv: [{ secretKey: 'id', envVar: 'SLIPWAY_RUNNER_ACCESS_KEY' }] }
    ],
    nodeSelector: { labels: { pool: 'gpu' } },
    tolerations: [{ key: 'nvidia.com/gpu', operator: 'Exists', effect: 'NoSchedule' }],
    nodeAffinity: [zone],
    imagePullSecret: [{ secretName: 'registry' }],
    podMetadata: { labels: { team: 'ml' } }
  });
});

test.each<[object, PipelinesVersion, string]>([
  [{ volumes: [{ ...data, readOnly: true }] }, null, 'a read-only volume'],
  [{ volumes: [data, { ...data, path: '/again' }] }, null, 'one volume in two places'],
  [{ volumes: [{ ...data, subPath: 'x' }] }, [2, 15], "a volume's sub-path"],
  [{ scratch: '10Gi' }, null, 'a scratch size'],
  [{ priority: 'high' }, null, 'a priority'],
  [{ affinity }, [2, 5], 'a node affinity'],
  [{ labels }, [2, 5], 'labels or annotations of its own'],
  [{ annotations: [{ name: 'a', value: '{{pod.name}}' }] }, null, 'text that Argo rewrites']
])('%j is not dropped in silence', (compute, version, obstacle) => {
  expect(obstacleIn(podOf(compute), version)).toBe(obstacle);
});
