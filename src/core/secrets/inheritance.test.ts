import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { type IEstate, inheritanceOf } from './inheritance';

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
