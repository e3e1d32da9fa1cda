import { execFileSync } from 'node:child_process';
import path from 'node:path';
import type { V1Pod } from '@kubernetes/client-node';
import { build } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import { tokenPodDefault } from '../../src/core/pipelines/pod-default';
import { direct, Gateway, hostWith } from '../support/pipelines-ground';
import { pipelinesScenes } from '../support/pipelines-scenes';
import { REPOSITORY } from '../support/project';

const NEEDED = [
  'KF_PIPELINES_ENDPOINT',
  'KF_PIPELINES_SA_TOKEN_PATH',
  'METADATA_GRPC_SERVICE_HOST',
  'SLIPWAY_STORE',
  'AWS_ENDPOINT_URL',
  'SLIPWAY_TEST_IMAGE'
].filter(name => !process.env[name]);
if (NEEDED.length) {
  throw new Error(`Set ${NEEDED.join(', ')}; see docs/contributing.md.`);
}

pipelinesScenes();

describe('with no address named', () => {
  const { client } = direct().target;
  const unnamed = { KF_PIPELINES_ENDPOINT: '', METADATA_GRPC_SERVICE_HOST: '' };
  const { SLIPWAY_TEST_ADMIN_KUBECONFIG: admin, SLIPWAY_TEST_NODE_IMAGE: image } = process.env;

  test.runIf(admin)('an account that may forward a port finds it', async () => {
    const host = hostWith({ ...process.env, ...unnamed, KUBECONFIG: admin });
    const gateway = new Gateway(host, client.namespace);
    expect(await gateway.connection()).toMatchObject({
      state: 'ready',
      endpoint: expect.stringContaining('ml-pipeline.kubeflow (through')
    });
    expect(await gateway.call('experiments', {})).toEqual(await direct().call('experiments', {}));
  });

  test.runIf(image)("a pod finds it, and ML Metadata, given the PodDefault's token", async () => {
    const { env, volumes, volumeMounts } = tokenPodDefault(client.namespace).spec;
    const waits = { image, command: ['sleep', '600'] };
    const containers = [
      { name: 'with', ...waits, env, volumeMounts },
      { name: 'without', ...waits }
    ];
    const { multiUser } = await direct().connection();
    const serviceAccountName = multiUser ? 'default-editor' : 'pipeline-runner';
    const name = `probe-${Date.now()}`;
    const spec = { serviceAccountName, terminationGracePeriodSeconds: 0, volumes, containers };
    await client.create('pods', { apiVersion: 'v1', kind: 'Pod', metadata: { name }, spec });
    onTestFinished(() => client.delete('pods', name));
    const { outputFiles } = await build({
      entryPoints: [path.join(REPOSITORY, 'tests', 'support', 'pipelines-probe.ts')],
      bundle: true,
      platform: 'node',
      write: false
    });
    await expect
      .poll(async () => (await client.get<V1Pod>('pods', name))?.status?.phase)
      .toBe('Running');
    const probe = (container: string) =>
      JSON.parse(
        execFileSync('kubectl', ['exec', '-i', name, '-c', container, '--', 'node', '-'], {
          input: outputFiles[0].text,
          encoding: 'utf8'
        })
      );

    const { connection, runs } = probe('with');
    expect(connection).toMatchObject({
      state: 'ready',
      endpoint: 'http://ml-pipeline.kubeflow.svc:8888'
    });
    expect(runs.items).toContainEqual(
      expect.objectContaining({ metrics: { accuracy: 0.9, rate: 0.25 } })
    );
    expect(probe('without').connection).toMatchObject(
      multiUser ? { problem: { fault: 'no-token' }, needsPodDefault: true } : { state: 'ready' }
    );
  });
});
