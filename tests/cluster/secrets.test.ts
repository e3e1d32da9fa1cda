import { readFileSync } from 'node:fs';
import { afterAll, describe, test } from 'vitest';
import { Remote } from '../support/burst';
import { IMAGES, Profile, S3, testbedStore } from '../support/cluster';
import { Jupyter } from '../support/jupyter';
import { NotebookServer } from '../support/notebook-server';
import { notebook, parameters, step, writeFiles } from '../support/notebooks';
import { contentOf, DIGEST, digests, leaked } from '../support/secrets';
import { runTaskPod } from '../support/task-pod';
import { LONG } from '../support/tiers';

const TOKEN = 'hf_Zq81xKw0PbT5rLmN';
const PASSWORD = 'correct-horse';
const URL = `postgresql://reader:${PASSWORD}@db/sales`;
const IN_FILE = 'f1le-t0ken-Xy93';
const IN_DOTENV = 'dotenv-sesame';
const VALUES = [TOKEN, PASSWORD, IN_FILE, IN_DOTENV];
const CLUSTER = ['--target', 'cluster', '--image', IMAGES.plain];

const namespaces: { remove(): void }[] = [];
afterAll(() => namespaces.forEach(one => one.remove()));

async function newProfile(): Promise<Profile> {
  const profile = await Profile.create();
  namespaces.push(profile);
  return profile;
}

const sentIn = (profile: Profile) =>
  profile.names('secrets').filter(name => name.startsWith('slipway-sent-'));

function traces(profile: Profile): string {
  const pods = profile.names('pods').filter(name => name !== 'lab-0');
  const logs = pods.map(pod => profile.kubectl('logs', pod));
  return [JSON.stringify(profile.get('jobs,cronjobs')), ...logs].join('\n');
}

const CARELESS = `${DIGEST}
import sys, time
if False: import huggingface_hub
token, url = os.environ["HF_TOKEN"], os.environ["DATABASE_URL"]
long = "." * 5000 + token
os.environ["COPY"] = token
open("config.txt", "w").write(url)
in_file, dotenv = open(os.environ["HF_TOKEN_PATH"]).read(), open(".env").read()
sys.stdout.write(token[:7]); time.sleep(0.3); print(token[7:], os.environ["STAGE"], "dev")
print(url.split(":")[2], in_file, dotenv, os.getenv("UNSENT_TOKEN"))
display({"token": token})`;
const LATER = `print(digest(token), digest(long[5000:]), digest(os.environ["COPY"]), digest(open("config.txt").read()))
print(digest(open(os.path.expanduser("~/.cache/huggingface/token")).read()))
raise ValueError(token)`;

describe.concurrent('secrets', () => {
  test('travel by consent, reach later steps, are kept nowhere, and go with their last run', async ({
    expect
  }) => {
    const profile = await newProfile();
    const first = step('first', CARELESS, { outputs: { token: true } });
    const project = profile.project(
      {
        'n.ipynb': notebook([first, step('later', LATER)]),
        '.env': `MODE=fast\nAPI_KEY=${IN_DOTENV}`
      },
      { HF_TOKEN: TOKEN, DATABASE_URL: URL, STAGE: 'dev', UNSENT_TOKEN: 'stays-at-home' }
    );
    writeFiles(project.env.HOME!, { '.cache/huggingface/token': IN_FILE });
    const names = ['HF_TOKEN', 'DATABASE_URL', 'STAGE', '.env', '~/.cache/huggingface/token'];
    const run = await project.slipway(
      ...['run', 'n.ipynb', ...CLUSTER, '--output', 'out.ipynb'],
      ...names.flatMap(name => ['--send', name])
    );
    expect(run.stderr).toContain('Not sent to the cluster without your consent: UNSENT_TOKEN.');
    expect(run.stdout, run.stderr).toContain(
      '*** dev dev\n***@db/sales *** MODE=fast\nAPI_KEY=*** None\n'
    );
    expect(run.stdout).toContain(`${digests(TOKEN, TOKEN, TOKEN, URL)}\n${digests(IN_FILE)}\n`);
    expect([run.status, run.stderr]).toEqual([1, expect.stringContaining('ValueError: ***')]);
    const stored = await contentOf(testbedStore(project.env.SLIPWAY_STORE!));
    expect(stored).toContain('MODE=fast');
    const local = project.stored().map(file => readFileSync(file, 'latin1'));
    expect(
      leaked(VALUES, stored, traces(profile), run.stderr, project.read('out.ipynb'), ...local)
    ).toEqual([]);

    const [{ id }] = await project.json('runs', '--target', 'cluster');
    const artifacts = await project.json('artifacts', id, '--target', 'cluster');
    expect(artifacts.map(({ name }: { name: string }) => name)).not.toContain('.env');
    const jupyter = await Jupyter.start(project);
    try {
      await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
      const again = await jupyter.call('POST', `runs/${id}/again`, { requestId: 'again' });
      await jupyter.call('DELETE', `runs/${id}`);
      expect(sentIn(profile)).toHaveLength(1);
      await jupyter.call('POST', `runs/${again.id}/cancel`, {});
      await expect
        .poll(async () => (await jupyter.fetch('DELETE', `runs/${again.id}`)).ok)
        .toBe(true);
      expect(sentIn(profile)).toEqual([]);
    } finally {
      await jupyter.stop();
    }
  });

  test(
    "are inherited from the server's pod, by every pod of a training",
    LONG,
    async ({ expect }) => {
      const profile = await newProfile();
      const podDefault = (name: string, label: string, spec = {}) => ({
        apiVersion: 'kubeflow.org/v1alpha1',
        kind: 'PodDefault',
        metadata: { name },
        spec: {
          desc: name,
          selector: { matchLabels: { [label]: label === name ? 'true' : 'lab' } },
          ...spec
        }
      });
      profile.apply(
        { kind: 'Secret', metadata: { name: 'hub' }, stringData: { token: TOKEN, other: IN_FILE } },
        { kind: 'Secret', metadata: { name: 'db' }, stringData: { PASSWORD, NAME: 'sales' } },
        podDefault('team', 'team'),
        podDefault('unchosen', 'unchosen'),
        podDefault('proxy', 'proxy', { sidecars: [{ name: 'proxy', image: IMAGES.plain }] }),
        podDefault('by-name', 'notebook-name')
      );
      const code = `${DIGEST}
held = os.environ["HF_TOKEN"], os.environ["DB_PASSWORD"], open("/etc/hub/key").read(), os.environ["PLAIN_KEY"]
print(*map(digest, held), *held, os.environ["DB_NAME"], os.listdir("/etc/hub").count("token"))
os.makedirs("checkpoints", exist_ok=True); open("checkpoints/last", "w").write(held[0])
import time; time.sleep(2)`;
      const store = `s3://runs/${profile.name}`;
      const plain = { ...S3, SLIPWAY_STORE: store, PLAIN_KEY: IN_DOTENV };
      const server = await NotebookServer.start(profile, {
        files: { 'n.ipynb': notebook([code]) },
        labels: { team: 'true', proxy: 'true' },
        env: [
          ...Object.entries(plain).map(([name, value]) => ({ name, value })),
          { name: 'HF_TOKEN', valueFrom: { secretKeyRef: { name: 'hub', key: 'token' } } },
          { name: 'GONE', valueFrom: { secretKeyRef: { name: 'gone', key: 'a', optional: true } } }
        ],
        pod: {
          imagePullSecrets: [{ name: 'registry' }],
          volumes: [
            { name: 'hub', secret: { secretName: 'hub', items: [{ key: 'other', path: 'key' }] } }
          ]
        },
        container: {
          envFrom: [{ secretRef: { name: 'db' }, prefix: 'DB_' }],
          volumeMounts: [{ name: 'hub', mountPath: '/etc/hub' }]
        }
      });
      const draft = { path: 'n.ipynb', target: 'cluster' };
      await server.routes.call('POST', 'wake', {});
      const { secrets } = await server.routes.call('POST', 'plan', draft);
      expect(secrets).toMatchObject({
        inherited: {
          podDefaults: ['team'],
          variables: ['DB_NAME', 'DB_PASSWORD', 'HF_TOKEN'],
          paths: ['/etc/hub'],
          pullSecrets: ['registry']
        },
        destinations: [{ target: 'cluster', offers: [{ name: 'PLAIN_KEY', isSent: null }] }],
        missing: []
      });

      await server.routes.call('POST', 'secrets/consent', {
        ...draft,
        choices: { PLAIN_KEY: true }
      });
      const train = ['--framework', 'pytorch', '--nodes', '2', '--kind', 'job'];
      const run = await server.slipway('run', 'n.ipynb', ...CLUSTER, ...train);
      expect(run.stdout, run.stderr).toBe(
        `${digests(TOKEN, PASSWORD, IN_FILE, IN_DOTENV)} *** *** *** *** sales 0\n`
      );
      const [{ metadata, spec }] = profile
        .get('jobs')
        .items.map((job: { spec: { template: object } }) => job.spec.template);
      expect(
        Object.keys(metadata.labels).filter(key => !/[./]|^job-name|^controller/.test(key))
      ).toEqual(['team']);
      expect(spec.imagePullSecrets).toEqual([{ name: 'registry' }]);
      const exported = await server.slipway('compile', 'n.ipynb', '--to', 'kfp', ...CLUSTER);
      expect(exported.status, exported.stderr).toBe(0);
      const kept = [await contentOf(testbedStore(store)), traces(profile), exported.stdout];
      expect(leaked(VALUES, JSON.stringify(secrets), ...kept)).toEqual([]);
    }
  );

  test('reach a burst target only by its own consent', LONG, async ({ expect }) => {
    const [profile, remote] = await Promise.all([newProfile(), Remote.create(S3.AWS_ENDPOINT_URL)]);
    namespaces.push(remote);
    profile.apply(remote.secret('rented'));
    const here = step('here', `${DIGEST}\ntoken, url = os.environ["HF_TOKEN"], os.environ["URL"]`);
    const there = (source: string) =>
      notebook([here, step('there', source, { compute: { burst: 'rented' } })]);
    const project = profile.project(
      {
        'n.ipynb': there(
          'print(digest(token), digest(os.environ["HF_TOKEN"]), os.getenv("URL"), token)'
        ),
        'lacks.ipynb': there('print(url)')
      },
      { HF_TOKEN: TOKEN, URL }
    );
    const flags = ['--send', 'URL', '--send-to-burst', 'HF_TOKEN'];
    const [local, fromCluster] = await Promise.all([
      project.slipway('run', 'n.ipynb', ...flags),
      project.slipway('run', 'lacks.ipynb', ...CLUSTER, '--send', 'HF_TOKEN', ...flags)
    ]);
    expect(local.stdout, local.stderr).toBe(`${digests(TOKEN, TOKEN)} None ***\n`);
    expect(local.stderr).toContain('Not sent to "rented" without your consent: URL.');
    expect(fromCluster.status).toBe(1);
    expect(fromCluster.stderr).toContain(
      'it holds the secret URL, which is absent or different here'
    );
    const stores = [testbedStore(project.env.SLIPWAY_STORE!), remote.exchange];
    expect(leaked(VALUES, ...(await Promise.all(stores.map(contentOf))))).toEqual([]);
    expect(await remote.leftovers()).toEqual([]);
  });

  test.sequential(
    'serve a schedule until it is deleted, and an exported step',
    LONG,
    async ({ expect }) => {
      const profile = await newProfile();
      const code = `${DIGEST}\nprint(digest(os.environ["HF_TOKEN"]), os.environ["HF_TOKEN"])`;
      const metadata = { slipway: { compute: { image: IMAGES.plain } } };
      const project = profile.project(
        { 'n.ipynb': notebook([parameters('n = 1'), code], metadata) },
        { HF_TOKEN: TOKEN }
      );
      const jupyter = await Jupyter.start(project);
      try {
        const draft = { path: 'n.ipynb', target: 'cluster' };
        await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
        await jupyter.call('POST', 'secrets/consent', { ...draft, choices: { HF_TOKEN: true } });
        const timing = { cron: '0 0 29 2 *', zone: 'UTC', requestId: 'leap' };
        const { id } = await jupyter.call('POST', 'schedules', { path: 'n.ipynb', ...timing });
        profile.kubectl('create', 'job', `${id}-1`, `--from=cronjob/${id}`);
        await expect.poll(() => profile.get('job', `${id}-1`).status.succeeded).toBe(1);
        expect(profile.kubectl('logs', `job/${id}-1`)).toContain(`${digests(TOKEN)} ***\n`);
        await jupyter.call('DELETE', `schedules/${id}`);
        expect(sentIn(profile)).toEqual([]);
      } finally {
        await jupyter.stop();
      }
      const yaml = await project.output(
        'compile',
        'n.ipynb',
        '--to',
        'component',
        '--target',
        'cluster'
      );
      expect(yaml).toContain(sentIn(profile)[0]);
      const { log } = await runTaskPod(profile, yaml, {}, {});
      expect(log).toContain(`${digests(TOKEN)} ***\n`);
      expect(
        leaked(VALUES, yaml, await contentOf(testbedStore(project.env.SLIPWAY_STORE!)))
      ).toEqual([]);
    }
  );
});
