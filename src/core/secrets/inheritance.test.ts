import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { type IEstate, inheritanceOf, suitsJobs } from './inheritance';

const ref = (name: string, secret: string, key: string) => ({
  name,
  valueFrom: { secretKeyRef: { name: secret, key } }
});
const GIVEN = {
  env: [ref('GIVEN', 'db', 'user')],
  volumes: [{ name: 'gcp', secret: { secretName: 'gcp' } }],
  volumeMounts: [{ name: 'gcp', mountPath: '/gcp' }]
};
/** As Kubeflow's webhook leaves the server's pod. */
const ESTATE: IEstate = {
  server: {
    ...GIVEN,
    env: [...GIVEN.env, ref('GONE', 'absent', 'key'), { name: 'DB_user', value: 'plain' }],
    envFrom: [{ secretRef: { name: 'db' }, prefix: 'DB_' }]
  },
  podDefaults: [{ metadata: { name: 'team' }, spec: GIVEN }],
  keys: new Map([
    ['db', ['user', 'password']],
    ['gcp', ['key.json']]
  ])
};

function inherit(compute: object) {
  const { inherited, hidden } = inheritanceOf(ESTATE, Compute.parse(compute));
  const { podDefaults, variables, mounts } = inherited;
  return { podDefaults, own: [...variables.map(v => v.name), ...mounts.map(m => m.path)], hidden };
}

test('what a PodDefault gives is masked, and not repeated', () => {
  expect(inherit({})).toEqual({
    podDefaults: ['team'],
    own: ['DB_password'],
    hidden: { variables: ['DB_password', 'GIVEN'], paths: ['/gcp'] }
  });
});

test("a PodDefault that the step's compute contradicts passes on only its other Secrets", () => {
  expect(inherit({ env: [{ name: 'GIVEN', value: 'mine' }] })).toMatchObject({
    podDefaults: [],
    own: ['DB_password', '/gcp']
  });
  expect(inherit({ volumes: [{ claim: 'mine', path: '/gcp' }] })).toMatchObject({
    podDefaults: [],
    own: ['DB_password', 'GIVEN']
  });
});

const SHARED = {
  volumes: [{ name: 'shared', persistentVolumeClaim: { claimName: 'team' } }],
  volumeMounts: [{ name: 'shared', mountPath: '/shared/' }]
};
const SHM = { volumeMounts: [{ name: 'shm', mountPath: '/dev/shm' }] };
const SPOT = { tolerations: [{ key: 'spot', operator: 'Exists' }] };
const TEAM = [{ name: 'team', value: 'a' }];

test.each([
  [true, SHARED, { volumes: [{ name: 'shared', claim: 'team', path: '/shared' }] }],
  [false, SHARED, { volumes: [{ claim: 'team', path: '/elsewhere' }] }],
  [false, SHARED, { modelCache: 'team' }],
  [false, { env: [{ name: 'HF_HOME', value: '/hf' }] }, { modelCache: 'models' }],
  [true, SHM, {}],
  [false, SHM, { sharedMemory: '1Gi' }],
  [false, SPOT, SPOT],
  [true, { labels: { team: 'a' } }, { labels: TEAM }],
  [false, { annotations: { team: 'b' } }, { annotations: TEAM }]
])('applied is %s for a PodDefault with %j and the compute %j', (isApplied, spec, compute) => {
  const estate = { ...ESTATE, podDefaults: [{ metadata: { name: 'team' }, spec }] };
  const { podDefaults } = inheritanceOf(estate, Compute.parse(compute)).inherited;
  expect(podDefaults).toEqual(isApplied ? ['team'] : []);
});

test("a PodDefault that asks for Istio's sidecar suits no job", () => {
  const suits = (inject: string) =>
    suitsJobs({ spec: { annotations: { 'sidecar.istio.io/inject': inject } } });
  expect([suits('true'), suits('false')]).toEqual([false, true]);
});
