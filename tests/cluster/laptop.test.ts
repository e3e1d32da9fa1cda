import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import path from 'node:path';
import { createServer } from 'node:tls';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { PLUGIN_ID } from '../../src/contract/settings';
import { IMAGES, NO_STORE, NODE_ADDRESS, Profile, S3 } from '../support/cluster';
import { Jupyter, writeSettings } from '../support/jupyter';
import { Laptop } from '../support/laptop';
import { provideKubeflowStore } from '../support/notebook-server';
import { notebook, temporaryFolder } from '../support/notebooks';
import { LONG } from '../support/tiers';

let profile: Profile;
let laptop: Laptop;
beforeEach(async () => {
  [profile, laptop] = await Promise.all([Profile.create(), Laptop.start()]);
});
afterEach(() => {
  laptop.stop();
  profile.remove();
});

const ON_CLUSTER = ['--target', 'cluster'];
const RUN = ['run', 'n.ipynb', ...ON_CLUSTER, '--image', IMAGES.plain];
const COPIES = notebook(['import shutil\nshutil.copy("in.bin", "out.bin")\nprint("copied")']);
const porters = () => profile.names('jobs,pods').filter(name => name.includes('porter'));
const removePorter = () =>
  profile.kubectl(
    'delete',
    'job',
    '--selector=app.kubernetes.io/component=porter',
    '--cascade=foreground'
  );

test("with only the API server in reach, Kubeflow's store serves through a pod that takes no quota", async () => {
  provideKubeflowStore(profile);
  profile.setQuota({ 'requests.cpu': '1', 'limits.cpu': '1' });
  const data = randomBytes(20 << 20);
  const project = laptop.adopt(profile.project({ 'n.ipynb': COPIES, 'in.bin': data }, NO_STORE));
  writeSettings(project, PLUGIN_ID, { defaultImage: 'testbed.invalid/absent:1' });
  const jupyter = await Jupyter.start(project);
  onTestFinished(() => jupyter.stop());
  const choice = { context: 'testbed', namespace: profile.name };
  expect(await jupyter.call('POST', 'connection', choice)).toMatchObject({
    store: `s3://mlpipeline/private-artifacts/${profile.name}/slipway`
  });
  const compute = { image: IMAGES.plain, cpu: '1' };
  const { id } = await jupyter.call('POST', 'runs', {
    requestId: 'a',
    path: 'n.ipynb',
    notebook: { ...COPIES, metadata: { ...COPIES.metadata, slipway: { compute } } },
    target: 'cluster'
  });
  expect(await project.output('logs', id, '--follow', ...ON_CLUSTER)).toBe('copied\n');
  await expect.poll(async () => (await jupyter.call('GET', `runs/${id}`)).state).toBe('succeeded');
  expect(profile.get('job', porters()[0]).spec).toMatchObject({
    ttlSecondsAfterFinished: expect.any(Number),
    template: { spec: { automountServiceAccountToken: false } }
  });
  const download = await jupyter.fetch('GET', `runs/${id}/file?name=out.bin`);
  expect(Buffer.from(await download.arrayBuffer()).equals(data)).toBe(true);

  removePorter();
  expect(await (await jupyter.fetch('GET', `runs/${id}/log`)).json()).toMatchObject({
    code: 'asleep'
  });
  expect(porters()).toEqual([]);
  await jupyter.call('POST', 'wake', { store: true });
  expect(JSON.stringify(await jupyter.call('GET', `runs/${id}/log`))).toContain('copied');
});

test('a detached run of two steps outlives the pod before a named store', LONG, async () => {
  const steps = notebook([
    { source: 'x = 41', tags: ['step:first'] },
    { source: 'print(x + 1)', tags: ['step:second'] }
  ]);
  const env = { AWS_ENDPOINT_URL: 'http://seaweedfs.kubeflow:9000' };
  const project = laptop.adopt(profile.project({ 'n.ipynb': steps }, env));
  const id = await project.detach(...RUN.slice(1));
  removePorter();
  const stepJobs = () => profile.names('jobs').filter(name => name.startsWith(id));
  await expect.poll(stepJobs).toHaveLength(2);
  expect(await project.output('logs', id, '--follow', ...ON_CLUSTER)).toBe('42\n');

  // One that has ended goes by itself.
  profile.kubectl('delete', 'pod', '--selector=app.kubernetes.io/component=porter');
  await expect.poll(porters).toEqual([]);
});

test('TLS holds through the pod, in a restricted namespace with a LimitRange', LONG, async () => {
  const folder = temporaryFolder();
  const [key, cert] = ['key', 'cert'].map(name => path.join(folder, name));
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=store -addext subjectAltName=IP:${NODE_ADDRESS}`;
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
  const front = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, near => {
    const far = connect(9000, NODE_ADDRESS).on('error', () => near.destroy());
    near.on('error', () => far.destroy());
    near.pipe(far).pipe(near);
  });
  await once(front.listen(0, NODE_ADDRESS), 'listening');
  onTestFinished(() => void front.close());
  const enforce = 'pod-security.kubernetes.io/enforce=restricted';
  profile.kubectl('label', 'namespace', profile.name, enforce, '--overwrite');
  const limits = [{ type: 'Container', min: { cpu: '50m' } }];
  profile.apply({ kind: 'LimitRange', metadata: { name: 'least' }, spec: { limits } });

  const project = laptop.adopt(profile.project({}));
  const s3PodEndpoint = `https://${NODE_ADDRESS}:${(front.address() as AddressInfo).port}`;
  writeSettings(project, PLUGIN_ID, { defaultImage: IMAGES.oldest, s3PodEndpoint });
  expect((await project.slipway('runs', ...ON_CLUSTER)).stderr).toMatch(
    /certificate.*AWS_CA_BUNDLE/
  );
  project.env.AWS_CA_BUNDLE = cert;
  expect((await project.slipway('doctor', ...ON_CLUSTER)).stdout).toMatch(/ok +Cluster store/);
});

test('a store that pods cannot reach either is named, and a claim takes over', LONG, async () => {
  const files = { 'n.ipynb': COPIES, 'in.bin': 'data' };
  const env = { AWS_ENDPOINT_URL: 'http://seaweedfs.absent:9000' };
  const project = laptop.adopt(profile.project(files, env));
  expect(await project.slipway(...RUN)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/store at \S+absent:9000 cannot be reached .*nor a pod/)
  });
  await expect.poll(() => profile.names('jobs,pods')).toEqual([]);

  project.env.AWS_ENDPOINT_URL = S3.AWS_ENDPOINT_URL;
  expect((await project.slipway(...RUN)).stderr).toMatch(/\(connection refused\); check/);
  expect(porters()).toEqual([]);

  Object.assign(project.env, NO_STORE);
  expect((await project.slipway(...RUN)).stderr).toContain('jupyter slipway create-store');
  expect((await project.slipway('create-store', '--size', 'big')).status).toBe(2);
  profile.provideVolume('slipway-store');
  expect(await project.output('create-store', '--size', '1Gi')).toBe('pvc://slipway-store\n');
  expect(await project.output(...RUN)).toBe('copied\n');
});
