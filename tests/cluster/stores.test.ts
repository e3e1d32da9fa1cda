import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { PORTER_PORT } from '../../src/core/kubernetes/porter-job';
import { PLUGIN_ID } from '../../src/contract/settings';
import { KubernetesClient } from '../../src/gateway/kubernetes/client';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { PortForwardAgent } from '../../src/gateway/kubernetes/port-forward';
import { PorterStore } from '../../src/gateway/stores/porter';
import { IMAGES, NO_STORE, NODE_ADDRESS, Profile, S3 } from '../support/cluster';
import { Jupyter, type Routes, writeSettings } from '../support/jupyter';
import { NotebookServer, provideKubeflowStore } from '../support/notebook-server';
import { notebook } from '../support/notebooks';
import { REPOSITORY } from '../support/project';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeEach(async () => void (profile = await Profile.create()));
afterEach(() => profile.remove());

const WRITES = notebook(['open("out.txt", "w").write("made")\nprint("done")']);
const SUBMIT = { requestId: 'a', path: 'n.ipynb', notebook: WRITES, target: 'cluster' };

async function finished(routes: Routes, id: string) {
  await expect.poll(async () => (await routes.call('GET', `runs/${id}`)).finished).not.toBeNull();
  return routes.call('GET', `runs/${id}`);
}

test("in a notebook pod, the account, the image and Kubeflow's store are found with no setting", async () => {
  provideKubeflowStore(profile);
  const { routes, home } = await NotebookServer.start(profile);
  const { id } = await routes.call('POST', 'runs', SUBMIT);
  expect(await finished(routes, id)).toMatchObject({
    state: 'succeeded',
    compute: { image: IMAGES.notebook },
    store: `s3://mlpipeline/private-artifacts/${profile.name}/slipway`
  });
  expect(profile.get('job', id).spec.template.spec.serviceAccountName).toBe('default-editor');
  expect(profile.names('secrets')).toEqual(['mlpipeline-minio-artifact']);

  await routes.call('POST', `runs/${id}/bring`);
  expect(readFileSync(path.join(home, 'out.txt'), 'utf8')).toBe('made');
  await routes.call('DELETE', `runs/${id}`);
  expect(await routes.call('GET', 'runs')).toMatchObject({ runs: [] });
  await expect.poll(() => profile.names('jobs,pods')).toEqual(['lab-0']);
});

test(
  "a store on the server's own volume is read directly, and the job runs on its node",
  LONG,
  async () => {
    const { routes, home } = await NotebookServer.start(profile, {
      env: [{ name: 'SLIPWAY_STORE', value: '/home/jovyan/.runs' }]
    });
    const { id } = await routes.call('POST', 'runs', SUBMIT);
    expect(await finished(routes, id)).toMatchObject({
      state: 'succeeded',
      artifacts: [{ name: 'out.txt' }]
    });
    expect(existsSync(path.join(home, '.runs/v1/runs', id, 'run.json'))).toBe(true);
    expect(JSON.stringify(profile.get('job', id).spec.template.spec.affinity)).toContain(
      '"values":["node"]'
    );
    expect(profile.names('pods').filter(name => name.includes('porter'))).toEqual([]);
  }
);

test(
  'with no store, a claim is created and serves as one, also after its porter has gone',
  LONG,
  async () => {
    const data = randomBytes(20 << 20);
    const copies = notebook(['import shutil\nshutil.copy("in.bin", "out.bin")\nprint("copied")'], {
      slipway: { compute: { image: IMAGES.plain } }
    });
    const project = profile.project({ 'n.ipynb': copies, 'in.bin': data }, NO_STORE);
    const jupyter = await Jupyter.start(project);
    onTestFinished(() => jupyter.stop());
    const choice = { context: 'testbed', namespace: profile.name };
    expect(await jupyter.call('POST', 'connection', choice)).toMatchObject({
      store: null,
      storeProblem: { code: 'no-store' }
    });

    profile.provideVolume('slipway-store');
    expect(
      await jupyter.call('POST', 'store/claim', { size: '5Gi', accessMode: 'ReadWriteOnce' })
    ).toMatchObject({ store: 'pvc://slipway-store' });
    const { id } = await jupyter.call('POST', 'runs', {
      requestId: 'a',
      path: 'n.ipynb',
      target: 'cluster'
    });
    expect(await finished(jupyter, id)).toMatchObject({ state: 'succeeded' });
    const download = await jupyter.fetch('GET', `runs/${id}/file?name=out.bin`);
    expect(Buffer.from(await download.arrayBuffer()).equals(data)).toBe(true);

    await jupyter.stop();
    profile.kubectl('delete', 'pod', '--selector', 'app.kubernetes.io/component=porter');
    await jupyter.launch();
    expect(await (await jupyter.fetch('GET', `runs/${id}/log`)).json()).toMatchObject({
      code: 'asleep'
    });
    expect(profile.names('pods').filter(name => name.includes('porter'))).toEqual([]);
    expect(await project.output('logs', id, '--target', 'cluster')).toBe('copied\n');
    await jupyter.call('DELETE', `runs/${id}`);
    expect(await project.json('runs', '--target', 'cluster')).toEqual([]);
  }
);

test('the settings name an S3 store, its Secret and the default image', async () => {
  profile.apply({ kind: 'Secret', metadata: { name: 'my-keys' }, stringData: S3 });
  const project = profile.project({ 'n.ipynb': WRITES }, NO_STORE);
  writeSettings(project, PLUGIN_ID, {
    defaultImage: IMAGES.plain,
    store: `s3://runs/${profile.name}/größe +1/`,
    s3Endpoint: S3.AWS_ENDPOINT_URL,
    s3PodEndpoint: 'http://seaweedfs.kubeflow:9000',
    s3Secret: 'my-keys'
  });
  expect(await project.output('run', 'n.ipynb', '--target', 'cluster')).toBe('done\n');
  expect(await project.json('runs', '--target', 'cluster')).toMatchObject([{ state: 'succeeded' }]);
});

test('a store that only the pod cannot reach is named as the cause', LONG, async () => {
  const project = profile.project({ 'n.ipynb': WRITES });
  writeSettings(project, PLUGIN_ID, {
    defaultImage: IMAGES.plain,
    s3PodEndpoint: `http://${NODE_ADDRESS}:9`
  });
  const { status, stderr } = await project.slipway('run', 'n.ipynb', '--target', 'cluster');
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/failed after .*the store at http:\S+:9 did not answer/)
  ]);
});

test("the Role in the admins' manual is enough, on S3 and on a claim", LONG, async () => {
  const manual = readFileSync(path.join(REPOSITORY, 'docs/admin.md'), 'utf8');
  const role = parse(/```yaml\n(.*?)```/s.exec(manual)![1]);
  profile.apply(role, {
    apiVersion: role.apiVersion,
    kind: 'RoleBinding',
    metadata: role.metadata,
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: role.metadata.name },
    subjects: [{ kind: 'ServiceAccount', name: 'default', namespace: profile.name }]
  });
  profile.createClaim('runs');
  const KUBECONFIG = profile.kubeconfig({ user: { token: profile.token('default') } });
  for (const store of [{}, { SLIPWAY_STORE: 'pvc://runs' }]) {
    const project = profile.project({ 'n.ipynb': WRITES }, { KUBECONFIG, ...store });
    expect(
      await project.output('run', 'n.ipynb', '--target', 'cluster', '--image', IMAGES.notebook)
    ).toBe('done\n');
    expect(await project.output('doctor', '--target', 'cluster')).toMatch(/ok +Rights/);
  }
});

test(
  'a forwarded port that nothing listens on is an error each time, never a crash',
  LONG,
  async () => {
    profile.kubectl('run', 'deaf', '--image', IMAGES.plain, '--', 'sleep', '600');
    profile.kubectl('wait', 'pod/deaf', '--for=condition=Ready');
    const env = { KUBECONFIG: profile.kubeconfig() };
    const client = new KubernetesClient(env, findContext(env), profile.name);
    const store = new PorterStore('claim', new PortForwardAgent(client, 'deaf', PORTER_PORT));
    const answers = await Promise.allSettled(
      Array.from({ length: 100 }, () => store.exists('key'))
    );
    const messages = answers.map(answer => answer.status === 'rejected' && answer.reason.message);
    expect(messages).toEqual(
      messages.map(() => expect.stringMatching(/did not answer \((?!no answer within)/))
    );
  }
);
