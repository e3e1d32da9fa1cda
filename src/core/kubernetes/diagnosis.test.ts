import { expect, test } from 'vitest';
import { observePod } from './diagnosis';

test.each([
  ['python:nope: not found', 0.5, false],
  ['python:nope: not found', 2, true],
  ['503 Service Unavailable', 2, false],
  ['503 Service Unavailable', 20, true]
])('a pull that fails with "%s" for %d minutes is given up: %s', (message, minutes, hopeless) => {
  const state = { waiting: { reason: 'ImagePullBackOff', message } };
  const container = { name: 'main', image: '', imageID: '', ready: false, restartCount: 0, state };
  const pod = { status: { startTime: new Date(0), containerStatuses: [container] } };
  expect(observePod(pod, minutes * 60_000)).toMatchObject({ phase: 'waiting', hopeless });
});

test('an eviction for a full working folder names the scratch size', () => {
  const volumeMounts = [{ name: 'volume-1', mountPath: '/slipway/scratch' }];
  const message = 'Usage of EmptyDir volume "volume-1" exceeds the limit "2Gi". ';
  const pod = {
    spec: { containers: [{ name: 'main', volumeMounts }] },
    status: { phase: 'Failed', reason: 'Evicted', message }
  };
  expect(observePod(pod, 0)).toMatchObject({
    phase: 'ended',
    hopeless: true,
    reason: expect.stringContaining('more than its 2Gi of scratch space')
  });
});

test.each([
  { waiting: { reason: 'ErrImagePull', message: 'no match for platform in manifest: not found' } },
  { terminated: { exitCode: 255, message: 'exec /usr/bin/python3: exec format error\n' } }
])('an image for another processor is named as such: %j', state => {
  const container = { name: 'main', image: '', imageID: '', ready: false, restartCount: 0, state };
  const pod = {
    spec: { containers: [{ name: 'main', image: 'torch:ppc64le' }] },
    status: { containerStatuses: [container] }
  };
  expect(observePod(pod, 0)).toMatchObject({
    hopeless: true,
    reason: expect.stringContaining('torch:ppc64le is built for another kind of processor')
  });
});
