import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { stepPod } from '../kubernetes/step-pod';
import { leaveToPodDefaults } from './pod-defaults';

const claim = (claimName: string) => ({ persistentVolumeClaim: { claimName } });

test("a pod leaves out what its PodDefault adds, but never another claim of the user's", () => {
  const compute = Compute.parse({
    gpus: '1',
    secrets: ['USER', 'PASSWORD'].map(key => ({ name: 'db', key })),
    volumes: ['team', 'mine'].map(name => ({ claim: name, path: `/${name}` }))
  });
  const setting = { image: 'python', runnerConfigMap: 'runner', identity: {}, node: null };
  const pod = stepPod({ run: 'run', step: 'step', attempt: 1 }, compute, setting, { settings: {} });
  const given = { '/dev/shm': { emptyDir: {} }, '/team/': claim('team'), '/mine': claim('other') };
  const secretKeyRef = { name: 'db', key: 'USER', optional: true };
  const spec = {
    env: [{ name: 'USER', valueFrom: { secretKeyRef } }],
    volumes: Object.values(given).map((source, at) => ({ name: `given-${at}`, ...source })),
    volumeMounts: Object.keys(given).map((mountPath, at) => ({ name: `given-${at}`, mountPath })),
    tolerations: [{ key: 'nvidia.com/gpu', value: 'present' }]
  };

  leaveToPodDefaults(pod, [{ spec }]);

  const [{ env = [], volumeMounts: mounts = [] }] = pod.spec.containers;
  expect(env.filter(one => one.valueFrom).map(one => one.name)).toEqual(['PASSWORD']);
  expect(mounts.map(one => one.mountPath)).toEqual([
    '/slipway/runner',
    '/slipway/scratch',
    '/mine'
  ]);
  expect(pod.spec.volumes!.map(one => one.name)).toEqual(mounts.map(one => one.name));
  expect(pod.spec.tolerations).toEqual([]);
});
