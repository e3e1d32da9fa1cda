import path from 'node:path';
import type { V1Pod } from '@kubernetes/client-node';
import { beforeEach, expect, test } from 'vitest';
import { TOKEN_AUDIENCE, tokenPodDefault } from '../../src/core/pipelines/pod-default';
import { IMAGES, Profile, S3, testbedStore } from '../support/cluster';
import { NotebookServer, provideKubeflowStore } from '../support/notebook-server';
import { notebook, step, temporaryFolder } from '../support/notebooks';
import { makeWheels, provideKernel, sourceProject } from '../support/packages';
import { absenceOf, ADMIN_KUBECONFIG } from '../support/platform';
import { ON_THE_CLAIM, SERVICE_TOKEN, UPGRADED } from '../support/real-notebook';
import { contentOf, DIGEST, digests, leaked } from '../support/secrets';

const PASSWORD = 'pw_8Hd2kQx61ZzTr7';
const FILE_KEY = 'key_3Vn5sJc90MmYa4';
const ONLY_IN_THE_TESTBED =
  'It needs a testbed cluster, and its admin in SLIPWAY_TEST_ADMIN_KUBECONFIG.';

let profile: Profile;
const artifacts = () => `mlpipeline/private-artifacts/${profile.name}`;

beforeEach(async ({ skip, onTestFinished }) => {
  skip(!ADMIN_KUBECONFIG || process.env.SLIPWAY_TEST_IMAGE !== IMAGES.plain, ONLY_IN_THE_TESTBED);
  profile = await Profile.create();
  onTestFinished(() => profile.remove());
  // What Kubeflow's profile controllers would add.
  profile.kubectl('label', 'namespace', profile.name, 'app.kubernetes.io/part-of=kubeflow-profile');
  provideKubeflowStore(profile);
  profile.kubectl(
    ...['patch', 'secret', 'mlpipeline-minio-artifact', '--patch'],
    JSON.stringify({ stringData: { secretkey: S3.AWS_SECRET_ACCESS_KEY } })
  );
  const configMaps = {
    'kfp-launcher': { defaultPipelineRoot: `minio://${artifacts()}/v2/artifacts` },
    'metadata-grpc-configmap': {
      METADATA_GRPC_SERVICE_HOST: 'metadata-grpc-service.kubeflow',
      METADATA_GRPC_SERVICE_PORT: '8080'
    }
  };
  profile.apply(
    ...Object.entries(configMaps).map(([name, data]) => ({
      kind: 'ConfigMap',
      metadata: { name },
      data
    }))
  );
});

const podsOfRuns = (): V1Pod[] =>
  profile.get('pods').items.filter(({ metadata }: V1Pod) => metadata!.name !== 'lab-0');

/** The store, Pipelines' artifacts, the jobs, and every pod with its logs. */
async function expectNowhere(secrets: string[], printed: string): Promise<void> {
  const stored = await contentOf(testbedStore(`s3://${artifacts()}`));
  const logs = podsOfRuns()
    .map(({ metadata }) => profile.kubectl('logs', metadata!.name!, '--all-containers'))
    .join('\n');
  const objects = profile.kubectl('get', 'workflows,jobs,pods,configmaps', '--output=json');
  expect([stored.includes(printed), logs.includes(printed)]).toEqual([true, true]);
  expect(leaked(secrets, stored, logs, objects)).toEqual([]);
}

test('on Pipelines, two steps get own packages, an outside file and a sent token', async ({
  skip
}) => {
  const absence = await absenceOf('Kubeflow Pipelines');
  skip(absence !== null, absence ?? '');
  const sales = path.join(temporaryFolder(ON_THE_CLAIM), 'sales/2026.csv');
  const token = profile.token('default-editor', '--audience', TOKEN_AUDIENCE);
  const project = profile.project(
    {
      ...sourceProject('tools', 'tools', 'def total(rows): return sum(map(int, rows[1:]))'),
      'report.ipynb': notebook([
        { source: `${DIGEST}\nimport cycler, tools`, tags: ['imports'] },
        step(
          'load',
          `token = os.environ["SERVICE_TOKEN"]\nprint("with", token)\nrows = open("${sales}").read().split()`
        ),
        step('report', 'print(f"got {tools.total(rows)} {cycler.VERSION} {digest(token)} {token}")')
      ])
    },
    {
      SERVICE_TOKEN,
      SLIPWAY_STORE: `s3://${artifacts()}/slipway`,
      KF_PIPELINES_ENDPOINT: process.env.KF_PIPELINES_ENDPOINT,
      KF_PIPELINES_SA_TOKEN_PATH: path.join(temporaryFolder({ token }), 'token')
    }
  );
  const wheels = ['--no-index', '--find-links', makeWheels([UPGRADED])];
  await provideKernel(project)(...wheels, '--upgrade', 'cycler', '-e', 'tools');

  const output = await project.output(
    ...['run', 'report.ipynb', '--target', 'cluster', '--engine', 'pipelines'],
    ...['--image', IMAGES.plain, '--send', 'SERVICE_TOKEN']
  );
  const printed = `got 7 99.0 ${digests(SERVICE_TOKEN)} ***`;
  expect(output).toContain('with ***');
  expect(output).toContain(printed);
  await expect.poll(() => profile.get('workflows').items[0].status.phase).toBe('Succeeded');
  await expectNowhere([SERVICE_TOKEN], printed);
});

test.for(['jobs', 'pipelines'])(
  "run by %s from a pod, steps get the server's PodDefaults and its claim",
  async (engine, { skip }) => {
    const webhooks = profile.kubectl('get', 'mutatingwebhookconfigurations', '--output=json');
    skip(!webhooks.includes('/apply-poddefault'), 'The cluster has no PodDefaults webhook.');
    const absence = engine === 'pipelines' ? await absenceOf('Kubeflow Pipelines') : null;
    skip(absence !== null, absence ?? '');
    const forPipelines = tokenPodDefault(profile.name);
    const podDefault = (
      name: string,
      label: string,
      mounts: Record<string, object>,
      env: Record<string, object> = {}
    ) => ({
      ...forPipelines,
      metadata: { name },
      spec: {
        selector: { matchLabels: { [label]: 'true' } },
        env: Object.entries(env).map(([name, value]) => ({ name, ...value })),
        volumes: Object.values(mounts).map((source, at) => ({ name: `${name}-${at}`, ...source })),
        volumeMounts: Object.keys(mounts).map((mountPath, at) => ({
          name: `${name}-${at}`,
          mountPath
        }))
      }
    });
    profile.createClaim('datasets', ON_THE_CLAIM);
    profile.createClaim('notes', { today: 'sunny' });
    profile.apply(
      { kind: 'Secret', metadata: { name: 'db' }, stringData: { PASSWORD, FILE_KEY } },
      { kind: 'ConfigMap', metadata: { name: 'site' }, data: { region: 'north' } },
      forPipelines,
      podDefault(
        'db',
        'db',
        { '/secrets/db': { secret: { secretName: 'db' } } },
        { DB_PASSWORD: { valueFrom: { secretKeyRef: { name: 'db', key: 'PASSWORD' } } } }
      ),
      // Slipway would mount these itself, which the webhook refuses.
      podDefault('site', 'site', {
        '/dev/shm': { emptyDir: { medium: 'Memory' } },
        '/site': { configMap: { name: 'site' } }
      }),
      // It is not inherited, because of its claim, but another one's label brings it along.
      podDefault('notes', 'site', { '/notes': { persistentVolumeClaim: { claimName: 'notes' } } })
    );
    const server = await NotebookServer.start(profile, {
      labels: { db: 'true', site: 'true', ...forPipelines.spec.selector!.matchLabels },
      claims: { '/data': 'datasets' },
      files: {
        'report.ipynb': notebook([
          DIGEST,
          'password, key = os.environ["DB_PASSWORD"], open("/secrets/db/FILE_KEY").read()',
          'rows = open("/data/sales/2026.csv").read().split()',
          'region, note = open("/site/region").read(), open("/notes/today").read()',
          'print(f"got {rows[-1]} {region} {note} {digest(password)} {digest(key)} {password} {key}")'
        ])
      }
    });

    const ran = await server.slipway(
      'run',
      'report.ipynb',
      '--target=cluster',
      `--engine=${engine}`
    );
    const printed = `got 4 north sunny ${digests(PASSWORD, FILE_KEY)} *** ***`;
    expect(ran, ran.stderr).toMatchObject({ status: 0, stdout: expect.stringContaining(printed) });
    expect(profile.names('workflows')).toHaveLength(engine === 'pipelines' ? 1 : 0);
    await expectNowhere([PASSWORD, FILE_KEY], printed);
  }
);
