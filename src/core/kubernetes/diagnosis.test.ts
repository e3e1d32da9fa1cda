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
