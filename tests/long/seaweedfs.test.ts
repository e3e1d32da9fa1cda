import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fromCondaForge } from '../support/conda';
import { freePort, Jupyter } from '../support/jupyter';
import { notebook, waitFor } from '../support/notebooks';
import { Project } from '../support/project';

/** Kubeflow's own object store, here behind a private CA. Returns the variables that name it. */
async function startSeaweed(): Promise<NodeJS.ProcessEnv> {
  const identities = [
    {
      name: 'user',
      credentials: [{ accessKey: 'user', secretKey: 'secret' }],
      actions: ['Admin', 'Read', 'Write', 'List']
    }
  ];
  const server = new Project({ 's3.json': { identities } });
  const subject = ['-subj', '/CN=store', '-addext', 'subjectAltName=IP:127.0.0.1'];
  await server.start('openssl', [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-keyout',
    'key.pem',
    '-out',
    'ca.pem',
    ...subject
  ]).done;
  const ports: Record<string, number> = {};
  for (const part of ['master', 'volume', 'filer', 's3']) {
    ports[`${part}.port`] = await freePort();
    ports[`${part}.port.grpc`] = await freePort();
  }
  const { child } = server.start(path.join(fromCondaForge('seaweedfs'), 'weed'), [
    ...[
      'server',
      '-dir=.',
      '-ip=127.0.0.1',
      '-ip.bind=127.0.0.1',
      '-master.telemetry=false',
      '-master.volumeSizeLimitMB=200'
    ],
    ...[
      '-s3',
      '-s3.config=s3.json',
      '-s3.cert.file=ca.pem',
      '-s3.key.file=key.pem',
      '-s3.port.iceberg=0'
    ],
    ...Object.entries(ports).map(([name, port]) => `-${name}=${port}`)
  ]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const endpoint = `https://127.0.0.1:${ports['s3.port']}`;
  const signed = [
    '--aws-sigv4',
    'aws:amz:us-east-1:s3',
    '--user',
    'user:secret',
    '--header',
    'x-amz-content-sha256: UNSIGNED-PAYLOAD'
  ];
  const createBucket = () =>
    server.start('curl', [
      '--fail',
      '--cacert',
      'ca.pem',
      ...signed,
      '--request',
      'PUT',
      `${endpoint}/mlpipeline`
    ]).done;
  await expect.poll(createBucket).toMatchObject({ status: 0 });
  return {
    SLIPWAY_STORE: 's3://mlpipeline/private-artifacts/team/slipway',
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: 'user',
    AWS_SECRET_ACCESS_KEY: 'secret',
    AWS_CA_BUNDLE: path.join(server.folder, 'ca.pem')
  };
}

test('a run lives its whole life on SeaweedFS over TLS', async () => {
  const data = randomBytes(40 << 20);
  const project = new Project({ 'in.bin': data }, await startSeaweed());
  const writes =
    'open("out.bin", "wb").write(open("in.bin", "rb").read()[::-1])\nopen("empty", "w").close()\nprint("after")';
  project.write({
    'n.ipynb': notebook(['print("before")', waitFor(path.join(project.top, 'go')), writes])
  });
  const jupyter = await Jupyter.start(project);
  onTestFinished(() => jupyter.stop());

  const { id } = await jupyter.call('POST', 'runs', { requestId: 'a', path: 'n.ipynb' });
  const following = project.startSlipway('logs', id, '--follow');
  await expect.poll(() => following.seen.stdout).toBe('before\n');
  project.write({ '../go': '' });
  expect((await following.done).stdout).toBe('before\nafter\n');
  expect(await jupyter.call('POST', `runs/${id}/bring`)).toMatchObject({
    brought: ['empty', 'out.bin']
  });
  expect(readFileSync(path.join(project.folder, 'out.bin')).equals(data.reverse())).toBe(true);
  await jupyter.call('DELETE', `runs/${id}`);
  expect(await project.json('runs')).toEqual([]);

  project.env.AWS_CA_BUNDLE = '';
  expect(await project.slipway('runs')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/certificate.*AWS_CA_BUNDLE/)
  });
});
