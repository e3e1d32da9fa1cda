import { execFileSync, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Agent } from 'node:https';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { findMetadata } from '../../src/gateway/metadata/find';
import { given } from '../../src/gateway/pipelines/credentials';
import { named } from '../../src/gateway/pipelines/endpoint';
import { Transport } from '../../src/gateway/pipelines/transport';
import { fromCondaForge } from '../support/conda';
import { freePort } from '../support/jupyter';
import { readLineageRecording } from '../support/lineage-recording';
import { MetadataServer, untilListening } from '../support/metadata';
import { temporaryFolder } from '../support/notebooks';

const HOST = 'ds-pipeline-md-dspa.team.svc';
const { metadata, scene } = readLineageRecording();
const server = await MetadataServer.holding(metadata);
const port = await freePort();
const folder = temporaryFolder({
  'routes.yaml': {
    http: {
      routers: {
        md: {
          rule: `Host(\`${HOST}\`) && Header(\`Authorization\`, \`Bearer mine\`)`,
          middlewares: ['web'],
          service: 'md',
          tls: {}
        }
      },
      middlewares: { web: { grpcWeb: { allowOrigins: ['*'] } } },
      services: { md: { loadBalancer: { servers: [{ url: `h2c://${server.address}` }] } } }
    },
    tls: { certificates: [{ certFile: 'ca.pem', keyFile: 'key.pem' }] }
  }
});
const certificate = `req -x509 -newkey rsa:2048 -nodes -subj /CN=it -addext subjectAltName=DNS:${HOST}`;
execFileSync('openssl', `${certificate} -keyout key.pem -out ca.pem`.split(' '), {
  cwd: folder,
  stdio: 'ignore'
});
const flags = [
  `--entrypoints.web.address=127.0.0.1:${port}`,
  '--providers.file.filename=routes.yaml',
  '--global.checknewversion=false'
];
const proxy = spawn(path.join(fromCondaForge('traefik'), 'traefik'), flags, {
  cwd: folder,
  stdio: 'ignore'
});
beforeAll(() => untilListening(port, proxy));
afterAll(() => {
  proxy.kill();
  server.stop();
});

/** As from a workbench of OpenShift AI, which is told only the address of the API. */
function storeWith(token: string) {
  const agent = new Agent({
    lookup: (_, __, found) => found(null, [{ address: '127.0.0.1', family: 4 }])
  });
  const endpoint = {
    ...named(`https://ds-pipeline-dspa.team.svc:${port}`, 'the test'),
    ca: readFileSync(path.join(folder, 'ca.pem')),
    agent
  };
  return findMetadata(
    {},
    new Transport(
      endpoint,
      async () => given({ kind: 'bearer', value: token }, 'of the test', 'change it'),
      true
    )
  );
}

test('over gRPC-Web, behind TLS and a token, a run reads as it does over gRPC', async () => {
  await expect
    .poll(() => storeWith('mine').runNamed(scene.make), { timeout: 20_000 })
    .not.toBeNull();
  const direct = findMetadata(
    { METADATA_GRPC_SERVICE_HOST: '127.0.0.1', METADATA_GRPC_SERVICE_PORT: String(server.port) },
    new Transport(
      named('http://localhost', 'the test'),
      () => Promise.reject(new Error('not asked')),
      false
    )
  );
  const { id } = (await direct.runNamed(scene.make))!;
  const whole = await storeWith('mine').whole(id);
  expect(whole).toEqual(await direct.whole(id));
  expect(whole.artifacts.length).toBeGreaterThan(5);
  await expect(storeWith('theirs').runNamed(scene.make)).rejects.toThrow(
    `ML Metadata at https://${HOST}:${port} cannot be read`
  );
});
