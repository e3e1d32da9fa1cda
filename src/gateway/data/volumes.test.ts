import type { V1Pod } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { tieToHome } from '../../core/burst/steps';
import { stepPod } from '../../core/kubernetes/step-pod';
import { obstacleIn, toExecutor } from '../../core/pipelines/executor';
import { withoutPlace } from '../../core/plan/layers';
import { volumesOf, withMounts } from './volumes';

const volumes = [
  { name: 'team', persistentVolumeClaim: { claimName: 'shared' } },
  { name: 'archive', nfs: { server: 'files', path: '/archive' } },
  { name: 'node', hostPath: { path: '/fast' } },
  { name: 'keys', secret: { secretName: 'keys' } },
  { name: 'shm', emptyDir: {} }
];
const volumeMounts = [
  { name: 'team', mountPath: '/team/', subPath: 'vision', readOnly: true },
  ...volumes.slice(1).map(({ name }) => ({ name, mountPath: `/${name}` }))
];
const container = { name: 'lab', volumeMounts };
const server: V1Pod = { spec: { volumes, containers: [container] } };

function podWith(compute: Compute) {
  const setting = { image: 'python', runnerConfigMap: 'runner', identity: {}, node: null };
  return stepPod({ run: 'run', step: 'one', attempt: 1 }, compute, setting, { settings: {} });
}

test("a step mounts the server's claims and shares by the server's own words", () => {
  const found = volumesOf(server, container, true);
  expect(found.filter(({ mount }) => !mount).map(({ path }) => path)).toEqual(['/node', '/keys']);
  const compute = withMounts(Compute.parse({}), found);
  const { spec } = podWith(compute);
  expect(spec.volumes!.slice(-2)).toEqual(volumes.slice(0, 2));
  expect(spec.containers[0].volumeMounts!.slice(-2)).toEqual([
    { ...volumeMounts[0], mountPath: '/team' },
    volumeMounts[1]
  ]);
  const withShare = { ...compute, volumes: [] };
  expect(obstacleIn(podWith(withShare), null)).toBe('such a volume');
  expect(tieToHome(withShare)).toContain('"archive"');
});

test('steps in another namespace can mount none of them', () => {
  expect(volumesOf(server, container, false).flatMap(({ mount }) => mount ?? [])).toEqual([]);
});

test('each empty folder is a volume of its own, on Pipelines too', () => {
  const pod = podWith(Compute.parse({ emptyFolders: ['/home/ada', '/data'] }));
  const { emptyDirMounts } = toExecutor(pod).platform as Record<string, { volumeName: string }[]>;
  expect(new Set(emptyDirMounts.map(({ volumeName }) => volumeName)).size).toBe(4);
  expect(obstacleIn(pod, null)).toBeNull();
});

test("the model cache yields to the user's variables, and stays at home", () => {
  const env = [{ name: 'TORCH_HOME', value: '/mine' }];
  const compute = Compute.parse({ modelCache: 'models', env });
  expect(podWith(compute).spec.containers[0].env!.slice(0, 2)).toEqual([
    { name: 'HF_HOME', value: '/slipway/models/huggingface' },
    ...env
  ]);
  expect([tieToHome(compute), withoutPlace(compute).modelCache]).toEqual([null, undefined]);
});
