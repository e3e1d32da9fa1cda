import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { computeProblems } from '../plan/compute';
import { readKaleSettings } from './metadata';

const read = (saved: unknown, key = 'kubeflow_notebook') =>
  readKaleSettings({ metadata: { [key]: saved } });

test('tags keep the colons in their values', () => {
  const steps_defaults = [
    'image:host:5000/a@sha256:0f',
    'annotation:example.com/board:http://x:80',
    'label:team:vision',
    'secret:db:password:DB_PASSWORD',
    'limit:amd.com/gpu:2',
    'limit:nvidia.com/mig-1g.5gb:1',
    'limit:memory:4Gi',
    'cache:disabled'
  ];
  expect(read({ steps_defaults, base_image: 'beaten', enable_caching: true })).toMatchObject({
    problems: [],
    reusable: false,
    compute: {
      image: 'host:5000/a@sha256:0f',
      annotations: [{ name: 'example.com/board', value: 'http://x:80' }],
      labels: [{ name: 'team', value: 'vision' }],
      secrets: [{ name: 'db', key: 'password', variable: 'DB_PASSWORD' }],
      gpus: '2',
      gpuResource: 'amd.com/gpu',
      limits: [{ name: 'nvidia.com/mig-1g.5gb', value: '1' }],
      memory: '4Gi'
    }
  });
});

test('the misspelt key of old versions is read', () => {
  expect(read({ docker_image: 'old:1' }, 'kubeflow_noteobok').compute.image).toBe('old:1');
});

test('existing claims are mounted, and other volumes are explained', () => {
  const { compute, problems } = read({
    volumes: [
      { name: 'my-sets', mount_point: '/sets', type: 'pvc', expose_as_env_var: true },
      { name: 'home', mount_point: '/home/jovyan', type: 'clone' },
      { name: 'nowhere' }
    ]
  });
  expect(compute).toMatchObject({
    volumes: [{ claim: 'my-sets', path: '/sets' }],
    env: [{ name: 'KALE_VOLUME_MY_SETS', value: '/sets' }]
  });
  expect(problems).toEqual([
    expect.stringMatching(/volume home at \/home\/jovyan is not applied.*"clone"/),
    expect.stringContaining('volume number 3 is not applied')
  ]);
});

test('only settings that are switched on are reported as not applied', () => {
  const quiet = {
    pipeline_name: 'p',
    katib_metadata: { maxTrialCount: 12 },
    docker_image: '',
    volumes: null
  };
  expect(
    read({ ...quiet, katib_run: false, autosnapshot: false, security_context: { enabled: false } })
      .problems
  ).toEqual([]);
  expect(
    read({ ...quiet, katib_run: true, timeout: 60, autosnapshot: true, novel: 'x' }).problems
  ).toEqual([
    expect.stringContaining('Katib'),
    expect.stringContaining('timeout for the whole pipeline'),
    expect.stringContaining('autosnapshot, novel')
  ]);
});

test.each([
  'limit:cpu',
  'limit:memory:4',
  'secret:a:b',
  'label:slipway/run:x',
  'cache:maybe',
  'step:x'
])('the default %s is left out and explained', tag => {
  const { compute, problems } = read({ steps_defaults: [tag] });
  expect(compute).toEqual(read({}).compute);
  expect(problems).toEqual([
    expect.stringContaining(`The tag ${tag} in Kale's steps_defaults is not applied.`)
  ]);
});

test('whatever the values, the compute is one that can run', () => {
  const kind = fc.constantFrom('limit', 'limit:cpu', 'image', 'secret', 'label', 'annotation');
  const tag = fc.tuple(kind, fc.array(fc.string())).map(parts => parts.flat().join(':'));
  const keys = fc.constantFrom(
    'base_image',
    'docker_image',
    'steps_defaults',
    'volumes',
    'enable_caching',
    'timeout'
  );
  const saved = fc.oneof(
    fc.jsonValue(),
    fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.array(tag)))
  );
  fc.assert(
    fc.property(saved, settings => {
      expect(computeProblems(read(settings).compute)).toEqual({});
    })
  );
});
