import { randomUUID } from 'node:crypto';
import { chmodSync, readdirSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { ModelFormat } from '../../src/contract/notebook';
import type { Traffic } from '../../src/contract/serving';
import { PLUGIN_ID } from '../../src/contract/settings';
import { ClusterTarget } from '../../src/gateway/targets/cluster/cluster';
import { IMAGES, Profile } from '../support/cluster';
import { FilledPrometheus, type IStoredSeries } from '../support/filled-prometheus';
import { hostOf } from '../support/host';
import { writeSettings } from '../support/jupyter';
import { notebook, step } from '../support/notebooks';
import type { Project } from '../support/project';
import { runTaskPod } from '../support/task-pod';
import { LONG } from '../support/tiers';
import { User } from '../support/user';

let profile: Profile;
beforeEach(async () => void (profile = await Profile.create()));
afterEach(() => profile.remove());

const WRITES = `import os
os.makedirs("out/variables")
for name in "model.joblib config.pbtxt out/saved_model.pb out/variables/v out/config.json out/model.safetensors".split():
    open(name, "w").write(name)`;

/** A user with the artifacts of one local run. */
async function withModels(project: Project, source = WRITES) {
  project.write({ 'n.ipynb': notebook([source]) });
  const [{ jupyter }] = await Promise.all([
    User.connect(project, IMAGES.plain),
    project.output('run', 'n.ipynb')
  ]);
  onTestFinished(() => jupyter.stop());
  await jupyter.call('POST', 'wake', { store: true });
  const { items } = await jupyter.call('GET', 'artifacts');
  const deploy = (name: string, more: object = {}, file = 'model.joblib') => {
    const artifact = items.find((one: { name: string }) => one.name === file).id;
    return jupyter.call('POST', 'models', { name, artifact, ...more });
  };
  return { jupyter, deploy };
}

test("a saved file's test request is as wide as the estimator of its step", LONG, async () => {
  const fits = `import joblib
from sklearn.linear_model import LinearRegression
model = LinearRegression().fit([[0, 1, 2], [2, 1, 0]], [0, 1])
joblib.dump(model, "model.joblib")`;
  const { jupyter, deploy } = await withModels(profile.project({}), fits);
  await deploy('wide');
  const [{ sample }] = (await jupyter.call('GET', 'models')).items;
  expect(JSON.parse(sample)).toEqual({ instances: [[0, 0, 0]] });
});

test(
  "every format's manifest passes the CRD, and a refused deploy leaves nothing",
  LONG,
  async () => {
    const project = profile.project({});
    const { deploy } = await withModels(project);
    const parts: Partial<Record<ModelFormat, string>> = {
      tensorflow: 'out/saved_model.pb',
      huggingface: 'out/model.safetensors'
    };
    for (const format of ModelFormat.options) {
      await deploy(
        format,
        { format, dryRun: true, compute: { cpu: '100m', gpus: '1' } },
        parts[format]
      );
    }
    await expect(deploy('Bad_name')).rejects.toThrow('Name "Bad_name" is not allowed');
    await expect(deploy('m', { compute: { profile: 'nope' } })).rejects.toThrow(
      'no profile "nope"'
    );

    const limits = [{ type: 'Container', max: { memory: '1Gi' } }];
    profile.apply({ kind: 'LimitRange', metadata: { name: 'small' }, spec: { limits } });
    await expect(deploy('m')).rejects.toThrow(/1 GiB/);

    profile.setQuota({ secrets: '0' });
    await expect(deploy('m', { compute: { memory: '1Gi' } })).rejects.toThrow(/quota/);
    await expect.poll(() => profile.names('inferenceservices')).toEqual([]);
    const store = await new ClusterTarget(hostOf(project), {}).store();
    expect(await store.list('v1/served/')).toEqual([]);
  }
);

test(
  'on a claim, cleaning spares a served model and frees one that was deleted elsewhere',
  LONG,
  async () => {
    const folder = profile.createClaim('store');
    chmodSync(folder, 0o777);
    const project = profile.project({}, { SLIPWAY_STORE: 'pvc://store' });
    writeSettings(project, PLUGIN_ID, { defaultImage: IMAGES.plain });
    const { jupyter, deploy } = await withModels(project);
    await deploy('kept', { compute: { cpu: '100m' } });
    await deploy('gone', { compute: { cpu: '100m' } });
    const { storageUri } = profile.get('inferenceservice', 'kept').spec.predictor.model;
    expect(readdirSync(storageUri.replace('pvc://store', folder))).toEqual(['model.joblib']);

    const copies = () =>
      (readdirSync(folder, { recursive: true }) as string[]).filter(name =>
        name.endsWith('.joblib')
      );
    copies().forEach(name => utimesSync(path.join(folder, name), 1, 1));
    profile.kubectl('delete', 'inferenceservice', 'gone');
    await expect
      .poll(
        async () => {
          await jupyter.call('POST', 'store/clean', { target: 'cluster' });
          return copies();
        },
        { timeout: 60_000 }
      )
      .toEqual([expect.stringContaining('/kept/')]);
  }
);

test('as a task of Pipelines, a relay deploys what the task before it made', LONG, async () => {
  const deploy = { model: 'out', name: 'piped', format: 'tensorflow', compute: { cpu: '100m' } };
  const project = profile.project({
    'n.ipynb': notebook([step('fit', WRITES)], { slipway: { deploy } })
  });
  writeSettings(project, PLUGIN_ID, { defaultImage: IMAGES.oldest, relayImage: IMAGES.notebook });
  const yaml = await project.output('compile', 'n.ipynb', '--to', 'kfp');
  const pipelineRun = randomUUID();
  const run = (task: string) => runTaskPod(profile, yaml, {}, {}, { task, pipelineRun });

  expect(await run('fit')).toMatchObject({ phase: 'Succeeded' });
  const deploying = run('deploy');
  await expect
    .poll(() => profile.names('secrets'), { timeout: 120_000 })
    .toContain('slipway-model-piped');
  const { metadata, spec } = profile.get('inferenceservice', 'piped');
  expect(spec.predictor.model.modelFormat.name).toBe('tensorflow');
  expect(metadata.annotations['slipway/artifact']).toMatch(/\.fit\.1\.0\.\d$/);

  // No controller will make it ready here.
  profile.kubectl('annotate', 'inferenceservice', 'piped', 'serving.kserve.io/stop=true');
  expect(await deploying).toMatchObject({
    phase: 'Failed',
    log: expect.stringContaining('"piped" did not get ready')
  });
});

test('traffic comes from whoever counts it, and is unknown where nobody does', LONG, async () => {
  const prometheus = await FilledPrometheus.start();
  onTestFinished(() => prometheus.stop());
  const now = Date.now();
  const counter = (name: string, labels: object, perSecond: number): IStoredSeries => ({
    labels: { __name__: name, ...labels },
    samples: Array.from({ length: 60 }, (_, at) => [now - (59 - at) * 15_000, at * 15 * perSecond])
  });
  const counted = (requests: string, latency: string, labels: object) => [
    counter(requests, { ...labels, response_code: '200' }, 3),
    counter(requests, { ...labels, response_code: '503' }, 1),
    ...['20', '+Inf'].map(le => counter(`${latency}_bucket`, { ...labels, le }, 4))
  ];
  const runtime = { namespace: profile.name, model_name: 'plain' };
  await prometheus.write([
    ...counted('istio_requests_total', 'istio_request_duration_milliseconds', {
      reporter: 'destination',
      destination_workload_namespace: profile.name,
      destination_canonical_service: 'isvc.meshed-predictor'
    }),
    ...counted('revision_request_count', 'revision_request_latencies', {
      namespace_name: profile.name,
      configuration_name: 'serverless-predictor'
    }),
    counter('request_preprocess_seconds_count', runtime, 4),
    counter('request_postprocess_seconds_count', runtime, 3),
    ...['0.02', '+Inf'].map(le => counter('request_predict_seconds_bucket', { ...runtime, le }, 4))
  ]);
  const project = profile.project({}, { NODE_EXTRA_CA_CERTS: prometheus.ca });
  writeSettings(project, PLUGIN_ID, { prometheusUrl: prometheus.url });
  const { jupyter } = await User.connect(project, IMAGES.plain);
  onTestFinished(() => jupyter.stop());
  const latest = async (name: string) => {
    const traffic: Traffic = await jupyter.call('GET', `models/${name}/traffic`);
    const { source, requests, errors, median } = traffic;
    return [source, ...[requests, errors, median].map(values => values.at(-2)?.toFixed(1))];
  };

  expect(await latest('meshed')).toEqual(['istio', '4.0', '1.0', '10.0']);
  expect(await latest('serverless')).toEqual(['knative', '4.0', '1.0', '10.0']);
  expect(await latest('plain')).toEqual(['runtime', '4.0', '1.0', '10.0']);
  expect(await latest('other')).toEqual([null, undefined, undefined, undefined]);
});
