import { randomBytes } from 'node:crypto';
import type { V1Pod } from '@kubernetes/client-node';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import type { ServedModel } from '../../src/contract/serving';
import type { IService } from '../../src/core/serving/service';
import { ClusterTarget } from '../../src/gateway/targets/cluster/cluster';
import { hostOf } from '../support/host';
import { AMBIENT } from '../support/kfp-runs';
import { type CellSpec, notebook, step } from '../support/notebooks';
import { absenceOf, client } from '../support/platform';
import { Project } from '../support/project';
import { User } from '../support/user';

const { SLIPWAY_TEST_IMAGE: IMAGE } = process.env;
if (!IMAGE) {
  throw new Error(
    'Set SLIPWAY_TEST_IMAGE to an image with scikit-learn; see docs/contributing.md.'
  );
}
const PATIENCE = { timeout: 240_000, interval: 1000 };
const SMALL = { cpu: '200m', memory: '512Mi' };

const absence = await absenceOf('KServe');
const project = new Project({}, AMBIENT);
const { jupyter } = await User.connect(project, IMAGE);
afterAll(() => jupyter.stop());

const fits = (slope: number) =>
  `from sklearn.linear_model import LinearRegression\nmodel = LinearRegression().fit([[0, 1], [1, 0], [2, 2]], [0, ${slope}, ${2 * slope}])`;

function freshName(): string {
  const name = `m-${randomBytes(3).toString('hex')}`;
  onTestFinished(async () => void (await jupyter.fetch('DELETE', `models/${name}`)));
  return name;
}

/** The ids of what a local run of the cells makes, by name. */
async function made(...cells: CellSpec[]): Promise<Record<string, string>> {
  project.write({ 'local.ipynb': notebook(cells) });
  await project.output('run', 'local.ipynb');
  const [{ id }] = await project.json('runs');
  const artifacts: { id: string; name: string }[] = await project.json('artifacts', id);
  return Object.fromEntries(artifacts.map(one => [one.name, one.id]));
}

async function served(name: string): Promise<ServedModel | undefined> {
  const { items } = await jupyter.call('GET', 'models');
  return items.find((one: ServedModel) => one.name === name);
}

const reaches = (name: string, expected: object) =>
  expect.poll(() => served(name), PATIENCE).toMatchObject(expected);
const send = (name: string, body: string) =>
  jupyter.call('POST', `models/${name}/predict`, { body });

async function prediction(name: string): Promise<number> {
  const { body } = await send(name, '{"instances": [[10, 0]]}');
  return Math.round(JSON.parse(body).predictions[0]);
}

async function copies(name: string): Promise<string[]> {
  const target = new ClusterTarget(hostOf(project), {});
  await target.wake(IMAGE);
  const all = await (await target.store()).list('v1/served/');
  return all.filter(key => key.includes(`/${name}/`));
}

describe('under KServe', () => {
  test('a fitted model answers, is replaced in place, survives a bad update, and leaves nothing', async ({
    skip
  }) => {
    skip(absence !== null, absence ?? '');
    const name = freshName();
    const artifacts = await made(
      fits(3),
      'import joblib\njoblib.dump(LinearRegression().fit([[0, 1], [1, 0], [2, 2]], [0, 5, 10]), "five.joblib", compress=3)',
      'open("needy.joblib", "wb").write(b"cnot_in_the_runtime\\nModel\\n.")'
    );
    const deploy = (artifact: string, replace: boolean) =>
      jupyter.call('POST', 'models', {
        name,
        artifact: artifacts[artifact],
        compute: SMALL,
        replace
      });

    await deploy('model', false);
    await reaches(name, { phase: 'ready', readyReplicas: 1, url: expect.stringContaining(name) });
    expect(await prediction(name)).toBe(30);
    expect(await send(name, (await served(name))!.sample)).toMatchObject({ status: 200 });
    expect(await send(name, '{"instances": [[1]]}')).toMatchObject({
      status: 500,
      body: expect.stringContaining('features')
    });
    const { nodes } = await jupyter.call('GET', `artifacts/${artifacts.model}/lineage`);
    expect(nodes).toContainEqual(expect.objectContaining({ kind: 'endpoint', name }));
    const log = await jupyter.call('GET', `workspace/inferenceservice/${name}/log`);
    expect(JSON.stringify(log)).toContain(`Registering model: ${name}`);

    await deploy('needy.joblib', true);
    await reaches(name, {
      phase: 'failed',
      reason: expect.stringMatching(/No module named 'not_in_the_runtime'.*previous version still/)
    });
    expect(await prediction(name)).toBe(30);

    await deploy('five.joblib', true);
    await reaches(name, { phase: 'ready', artifact: { name: 'five.joblib' } });
    expect(await prediction(name)).toBe(50);

    await jupyter.call('POST', 'resources/stop', { kind: 'inferenceservice', name });
    await reaches(name, { phase: 'stopped' });
    await jupyter.call('POST', `models/${name}/update`, {
      maxReplicas: 2,
      compute: { ...SMALL, memory: '600Mi' }
    });
    await jupyter.call('POST', `models/${name}/start`);
    await reaches(name, { phase: 'ready', maxReplicas: 2 });
    const labelSelector = `serving.kserve.io/inferenceservice=${name}`;
    const [pod] = await client.list<V1Pod>('pods', { labelSelector });
    expect(pod.spec!.containers[0].resources!.limits!.memory).toBe('600Mi');

    expect(await copies(name)).not.toEqual([]);
    await jupyter.call('DELETE', `models/${name}`);
    expect(await copies(name)).toEqual([]);
    await expect.poll(() => client.get('secrets', `slipway-model-${name}`), PATIENCE).toBeNull();
  });

  test("a run's last step deploys only after success, and updates in place", async ({ skip }) => {
    skip(absence !== null, absence ?? '');
    const name = freshName();
    const run = (...cells: CellSpec[]) => {
      const slipway = {
        compute: { image: IMAGE, packages: 'image' },
        deploy: { model: 'model', name, compute: SMALL }
      };
      project.write({ 'n.ipynb': notebook(cells, { slipway }) });
      return project.slipway('run', 'n.ipynb', '--target', 'cluster');
    };
    const service = () => client.get<IService>('inferenceservices', name);

    expect(
      await run(step('fit', fits(2)), step('gate', 'assert model.coef_[0] > 100'))
    ).toMatchObject({ status: 1 });
    expect(await service()).toBeNull();

    expect(await run(fits(2))).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringContaining(`model is served as ${name}`)
    });
    expect(await prediction(name)).toBe(20);
    const { uid } = (await service())!.metadata!;

    expect(
      await run(step('fit', fits(4)), step('gate', 'assert model.coef_[0] > 3'))
    ).toMatchObject({ status: 0 });
    expect(await prediction(name)).toBe(40);
    expect((await service())!.metadata!.uid).toBe(uid);

    const [{ id }] = await project.json('runs', '--target', 'cluster');
    const again = await jupyter.call('POST', `runs/${id}/again`, {
      requestId: name,
      withoutDeploy: true
    });
    expect(again.steps).toMatchObject([{ name: 'fit' }, { name: 'gate' }]);
    await jupyter.call('POST', `runs/${again.id}/cancel`);
  });

  test('one that was made elsewhere is listed with the reason for its failure, and keeps its model', async ({
    skip
  }) => {
    skip(absence !== null, absence ?? '');
    const name = freshName();
    const model = { modelFormat: { name: 'no-such-format' }, storageUri: 'pvc://models/theirs' };
    await client.create('inferenceservices', {
      apiVersion: 'serving.kserve.io/v1beta1',
      kind: 'InferenceService',
      metadata: { name },
      spec: { predictor: { model } }
    });
    await reaches(name, {
      phase: 'failed',
      artifact: null,
      reason: expect.stringContaining('no usable runtime for no-such-format models')
    });
    const { model: artifact } = await made(fits(1));
    await expect(jupyter.call('POST', 'models', { name, artifact, replace: true })).rejects.toThrow(
      'was not deployed by Slipway'
    );
    await jupyter.call('POST', `models/${name}/update`, { compute: SMALL });
    await reaches(name, { compute: SMALL, storageUri: model.storageUri });
  });
});
