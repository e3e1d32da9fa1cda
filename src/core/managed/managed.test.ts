import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { SERVER } from '../servers/kind';
import { describeBoard } from '../tensorboards/describe';
import { TENSORBOARD } from '../tensorboards/kind';
import { VOLUME } from '../volumes/kind';
import { see } from './kind';
import { freeName } from './names';
import { explainObjectRefusal } from './refusals';
import { explainStart } from './start';

const object = { metadata: { name: 'lab', creationTimestamp: new Date(10_000) } };
const podWith = (status: Partial<V1ContainerStatus>): V1Pod => ({
  metadata: { name: 'lab-0', labels: { 'notebook-name': 'lab' } },
  spec: { containers: [{ name: 'lab' }] },
  status: {
    containerStatuses: [
      { name: 'lab', image: 'x:1', imageID: '', ready: false, restartCount: 0, ...status }
    ]
  }
});

test("an object's events are not those of a namesake of another kind, or of an earlier one", () => {
  const event = (aboutKind: string, about: string, time: number) => ({
    ...{ aboutKind, about, time },
    ...{ warning: false, reason: '', message: `${aboutKind} ${time}` }
  });
  const events = [
    event('Notebook', 'lab', 5000),
    event('PersistentVolumeClaim', 'lab', 11_000),
    event('StatefulSet', 'lab', 12_000),
    event('Pod', 'lab-0', 13_000),
    event('Pod', 'lab-2-0', 14_000)
  ];
  expect(see(SERVER, object, [], events).events.map(({ message }) => message)).toEqual([
    'StatefulSet 12000',
    'Pod 13000'
  ]);
});

test.each([
  [SERVER, 'StatefulSet'],
  [TENSORBOARD, 'Deployment']
])("a dot in a name does not bring another object's events (%#)", (kind, aboutKind) => {
  const events = ['my.lab', 'my-lab'].map(about => ({
    ...{ aboutKind, about, time: 0 },
    ...{ warning: false, reason: '', message: '' }
  }));
  expect(see(kind, { metadata: { name: 'my.lab' } }, [], events).events).toEqual([events[0]]);
});

test.each([
  [{ lastState: { terminated: { exitCode: 3 } } }, /ends at its start with status 3/],
  [{ lastState: { terminated: { exitCode: 137, reason: 'OOMKilled' } } }, /ran out of memory/],
  [
    {
      state: { waiting: { reason: 'CreateContainerError', message: 'spec: no command specified' } }
    },
    /image x:1 starts no program/
  ]
])('a container with %j has failed', (status, reason) => {
  expect(explainStart(SERVER, { object, pods: [podWith(status)], events: [] }, 0)).toEqual({
    phase: 'failed',
    reason: expect.stringMatching(reason)
  });
});

test("a TensorBoard's pod counts for more than a status that may be old", () => {
  const phase = (readyReplicas: number, pods: V1Pod[]) =>
    describeBoard({ object: { ...object, status: { readyReplicas } }, pods, events: [] }, 0).phase;
  expect([phase(0, [podWith({ ready: true })]), phase(1, [podWith({})]), phase(1, [])]).toEqual([
    'ready',
    'starting',
    'ready'
  ]);
});

test.each([
  ['persistentvolumeclaims "a" already exists', /There is a volume "a" already/],
  ['object is being deleted: persistentvolumeclaims "a" already exists', /still being deleted/],
  [
    'persistentvolumeclaims "a" is forbidden: exceeded quota: q, requested: persistentvolumeclaims=1, used: persistentvolumeclaims=2, limited: persistentvolumeclaims=2',
    /quota q allows 2 of this kind/
  ],
  [
    'admission webhook "policy" denied the request: no class of that name',
    /\(no class of that name\)/
  ],
  ['Internal error occurred: failed calling webhook "policy": refused', /webhook.*does not answer/]
])('the refusal "%s" is put plainly', (detail, expected) =>
  expect(explainObjectRefusal(VOLUME, 'a', detail)).toMatch(expected)
);

test('a free name keeps within its length', () => {
  expect(freeName('abc-def', ['abc-de', 'abc-2'], 6)).toBe('abc-3');
});
