import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { admitted, withEverySetting } from '../support/manifests';
import type { Project } from '../support/project';
import { LONG } from '../support/tiers';

let profile: Profile;
let project: Project;
beforeAll(async () => {
  profile = await Profile.create();
  project = withEverySetting(profile);
});
afterAll(() => profile.remove());

const METADATA = {
  labels: { 'sidecar.istio.io/inject': 'false', 'use-proxy': 'true' },
  annotations: { 'sidecar.istio.io/inject': 'false' }
};
const SPEC = {
  nodeSelector: { pool: 'yes' },
  imagePullSecrets: [{ name: 'hub' }],
  volumes: expect.arrayContaining([
    expect.objectContaining({ emptyDir: { medium: 'Memory' } }),
    expect.objectContaining({ emptyDir: { sizeLimit: '2Gi' } })
  ])
};
const GPUS = { limits: { 'nvidia.com/gpu': '2' } };

test("a PyTorchJob fits the operator's CRD", async () => {
  const { spec } = await admitted(profile, project, '--kind', 'pytorchjob', '--deadline', '2h');
  const template = {
    metadata: METADATA,
    spec: { ...SPEC, containers: [{ name: 'pytorch', resources: GPUS }] }
  };
  expect(spec).toMatchObject({
    nprocPerNode: '2',
    runPolicy: { backoffLimit: 5, cleanPodPolicy: 'Running', activeDeadlineSeconds: 7500 },
    pytorchReplicaSpecs: { Master: { replicas: 1, template }, Worker: { replicas: 1, template } }
  });
});

test("a TFJob fits the operator's CRD, and its parameter servers hold no GPU", async () => {
  const roles = ['--framework', 'tensorflow', '--parameter-servers', '2', '--evaluator'];
  const { kind, spec } = await admitted(profile, project, ...roles);
  const template = {
    metadata: METADATA,
    spec: { ...SPEC, containers: [{ name: 'tensorflow', resources: GPUS }] }
  };
  expect(kind).toBe('TFJob');
  expect(spec.tfReplicaSpecs).toMatchObject({
    Chief: { replicas: 1, template },
    Worker: { replicas: 1, template },
    Evaluator: { replicas: 1, template },
    PS: { replicas: 2 }
  });
  expect(JSON.stringify(spec.tfReplicaSpecs.PS)).not.toContain('nvidia.com/gpu');
});

test('a TrainJob is chosen where Trainer has a runtime, and fits the CRD of 2.2 and later', async () => {
  const { kind, spec } = await admitted(profile, project);
  expect(kind).toBe('TrainJob');
  expect(spec).toMatchObject({
    runtimeRef: { name: 'team-torch', kind: 'TrainingRuntime' },
    trainer: { numNodes: 2, numProcPerNode: 2, resourcesPerNode: GPUS }
  });
  expect(spec.trainer.env).toContainEqual({
    name: 'HF_TOKEN',
    valueFrom: { secretKeyRef: { name: 'hub', key: 'HF_TOKEN' } }
  });
  expect(spec.runtimePatches[0].trainingRuntimeSpec.template.spec.replicatedJobs).toMatchObject([
    { name: 'main', template: { spec: { template: { metadata: METADATA, spec: SPEC } } } }
  ]);
  expect(profile.leftovers()).toEqual(['hub']);
});

test('compile and plan only warn of what a run would be refused for', async () => {
  const options = ['n.ipynb', '--kind', 'trainjob', '--runtime', 'later', '--target', 'cluster'];
  const { status, stdout, stderr } = await project.slipway(
    'compile',
    '--to',
    'manifests',
    ...options
  );
  expect([status, stderr]).toEqual([0, expect.stringContaining('no training runtime "later"')]);
  expect(stdout).toMatch(/runtimeRef:\n +name: later/);
  expect(await project.output('plan', ...options)).toMatch(/A run would be refused\. .*"later"/);
});

test('what compile prints can be applied with kubectl, and is then a run', LONG, async () => {
  project.write({ 'ranks.py': 'import os, sys\nprint(os.environ["WORLD_SIZE"], *sys.argv[1:])' });
  const { stdout, stderr } = await project.slipway(
    ...['compile', 'ranks.py', '--to', 'manifests', '--image', IMAGES.plain],
    ...['--framework', 'pytorch', '--kind', 'job', '--nodes', '2', '--', '--lr', '$(HOME) 1']
  );
  const [, id] = /The run (\S+) is stored/.exec(stderr)!;
  expect(stdout).not.toContain('testbed-secret');
  expect(stderr).toContain(`Secret ${id}-store with ACCESS_KEY, SECRET_KEY`);
  const stringData = { ACCESS_KEY: 'testbed', SECRET_KEY: 'testbed-secret' };
  profile.apply({ kind: 'Secret', metadata: { name: `${id}-store` }, stringData });
  const apply = ['--kubeconfig', profile.kubeconfig(), 'apply', '--server-side', '--filename=-'];
  execFileSync('kubectl', apply, { input: stdout });
  expect(await project.output('logs', id, '--follow', '--target', 'cluster')).toBe(
    '2 --lr $(HOME) 1\n'
  );
  expect(await project.json('runs', '--target', 'cluster')).toMatchObject([
    { id, state: 'succeeded' }
  ]);
});
