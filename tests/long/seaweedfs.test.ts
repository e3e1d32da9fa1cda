import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { keys } from '../../src/core/store/layout';
import { Exchange } from '../../src/gateway/burst/exchange';
import { send, textOf } from '../../src/gateway/io/http';
import { putBytes } from '../../src/gateway/stores/blobs';
import { FolderStore } from '../../src/gateway/stores/folder';
import { keysFromEnvironment, s3Location } from '../../src/gateway/stores/location';
import { S3Store } from '../../src/gateway/stores/s3';
import { Upload } from '../../src/gateway/stores/s3-upload';
import { type IProgress, transfer } from '../../src/gateway/stores/transfer';
import { fromCondaForge } from '../support/conda';
import { freePort, Jupyter } from '../support/jupyter';
import { notebook, temporaryFolder, waitFor } from '../support/notebooks';
import { Project } from '../support/project';
import { Relay } from '../support/relay';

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

test('SeaweedFS serves as an exchange, with its own keys for want of STS', async () => {
  const env = await startSeaweed();
  const location = s3Location(env.SLIPWAY_STORE!, keysFromEnvironment(env), env);
  const relay = await Relay.before(location.endpoint);
  onTestFinished(() => relay.close());
  const options = { remoteEndpoint: location.endpoint, keepInputsMs: 86_400_000 };
  const exchange = new Exchange({ ...location, endpoint: relay.url }, options);
  const attempt = { run: 'a', step: 'train', attempt: 1 };
  await exchange.probe();
  expect(await exchange.offersTemporaryKeys()).toBe(false);
  expect(await exchange.keysFor(attempt)).toEqual({
    accessKey: 'user',
    secretKey: 'secret',
    ca: location.ca
  });

  const home = new FolderStore(temporaryFolder());
  const contents = [Buffer.from('small'), Buffer.alloc(0), randomBytes(60 << 20)];
  const blobs = await Promise.all(contents.map(bytes => putBytes(home, bytes)));
  const progress = ({ done }: IProgress) => done >= 16 << 20 && relay.cut();
  await expect(exchange.send(attempt, home, blobs, { progress })).rejects.toMatchObject({
    code: 'unreachable'
  });
  // By another address, so that only the server knows of the parts.
  const second = await Relay.before(location.endpoint);
  onTestFinished(() => second.close());
  await new Exchange({ ...location, endpoint: second.url }, options).send(attempt, home, blobs);
  expect(second.bytes).toBeLessThan(46 << 20);
  relay.mend();

  const store = new S3Store(location);
  const folder = exchange.folder(attempt);
  await exchange.grant(attempt, blobs);
  const { inputs } = (await json((await folder.read('v1/grants.json'))!)) as {
    inputs: Record<string, string>;
  };
  const granted = await send(new URL(location.endpoint), {
    path: inputs[blobs[0].sha256],
    ca: location.ca,
    silenceMs: 10_000,
    explain: fault => new Error(fault)
  });
  expect(await textOf(granted.body)).toBe('small');

  const made = await Promise.all(
    [Buffer.alloc(0), randomBytes(20 << 20)].map(bytes => putBytes(folder, bytes))
  );
  const items = made.map(blob => ({ blob, from: keys.blob(blob.sha256), to: blob.sha256 }));
  await transfer(folder, home, items);
  await exchange.keepAsInputs(attempt, made);
  await Upload.begin(store.client, 'attempts/a.train.1/v1/blobs/cut');
  expect(await Upload.under(store.client, 'attempts/')).toHaveLength(1);
  await exchange.clear(attempt);
  expect(await store.list('inputs/')).toHaveLength(4);
  await exchange.forget(attempt);
  expect([await store.list(''), await Upload.under(store.client, '')]).toEqual([[], []]);

  const untrusted = { ...location, ca: undefined, explainCertificate: () => 'add its CA' };
  await expect(new Exchange(untrusted, options).keysFor(attempt)).rejects.toThrow(
    /certificate.*; add its CA\.$/
  );
  await new Exchange({ ...untrusted, insecure: true }, options).probe();
});
