import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Item, Lineage } from '../../src/contract/artifacts';
import { openLibrary } from '../../src/gateway/lineage/open';
import { visibleRuns } from '../../src/gateway/lineage/visible-runs';
import { StoredRun } from '../../src/gateway/runs/stored-run';
import { edgesOf } from '../support/graphs';
import { AMBIENT, KfpRuns } from '../support/kfp-runs';
import { compileTo } from '../support/kfp-sdk';
import { objectsOf, writeLineageRecording } from '../support/lineage-recording';
import { Scenes } from '../support/lineage-scenes';
import { dumpMetadata } from '../support/metadata';
import { notebook, step } from '../support/notebooks';
import { Project, REPOSITORY, VENV } from '../support/project';
import { User } from '../support/user';

const { env } = process;
const IMAGE = env.SLIPWAY_TEST_IMAGE;
if (!IMAGE || !env.SLIPWAY_TEST_OTHER_KUBECONFIG || !env.SLIPWAY_TEST_OTHER_TOKEN) {
  throw new Error(
    'Set SLIPWAY_TEST_IMAGE and the two SLIPWAY_TEST_OTHER_ variables; see docs/contributing.md.'
  );
}
const CLUSTER = ['--target', 'cluster'];
const project = new Project({}, AMBIENT);
const runs = await KfpRuns.connect(project, 'Slipway tests');
const stranger = await KfpRuns.connect(
  new Project(
    {},
    {
      ...AMBIENT,
      KUBECONFIG: env.SLIPWAY_TEST_OTHER_KUBECONFIG,
      KF_PIPELINES_SA_TOKEN_PATH: env.SLIPWAY_TEST_OTHER_TOKEN
    }
  ),
  'Slipway tests'
);
const { jupyter } = await User.connect(project, IMAGE);
afterAll(() => jupyter.stop());

const FIT = `import pandas as pd
from sklearn.linear_model import LinearRegression
table = pd.read_csv("data.csv", sep=";", decimal=",")
model = LinearRegression().fit(table[["x"]], table["y"])`;

function compiled(name: string): string {
  const script = path.join(REPOSITORY, 'tests/support/lineage_pipelines.py');
  return execFileSync(path.join(VENV, 'bin/python'), [script, name, IMAGE!], {
    cwd: project.folder,
    encoding: 'utf8'
  });
}

async function succeeded(on: KfpRuns, pipeline: string, parameters: object): Promise<string> {
  const { id, state } = await on.run(compiled(pipeline), parameters);
  expect(state).toBe('SUCCEEDED');
  return id;
}

describe("hand-written pipelines around a step of Slipway's", () => {
  const scenes = new Scenes({ make: '', again: '', take: '', other: '' }, () =>
    openLibrary([runs.target])
  );
  beforeAll(async () => {
    project.write({
      'fit.ipynb': notebook([
        step('load', 'open("data.csv", "w").write("x;y")'),
        step('fit', FIT, { outputs: { model: true } })
      ])
    });
    await compileTo(
      project,
      'fit.yaml',
      'fit.ipynb',
      '--to',
      'component',
      '--step',
      'fit',
      '--image',
      IMAGE
    );
    const salt = randomBytes(4).toString('hex');
    scenes.runs.make = await succeeded(runs, 'make', { salt });
    const { uri } = await scenes.item('make', 'data');
    const [again, take, other] = await Promise.all([
      succeeded(runs, 'make', { salt }),
      succeeded(runs, 'take', { uri }),
      succeeded(stranger, 'take', { uri })
    ]);
    Object.assign(scenes.runs, { again, take, other });
  }, 1_200_000);

  afterAll(async () => {
    if (env.SLIPWAY_RECORD) {
      const about = Object.entries(scenes.runs).map(async ([scene, id]) => {
        const visible = visibleRuns((scene === 'other' ? stranger : runs).client);
        return { ...(await visible.find(id))!, ir: await visible.ir(id) };
      });
      const parts = (['make', 'again'] as const).map(async scene => {
        const { run } = await scenes.item(scene, 'model');
        return objectsOf((await StoredRun.open(runs.target, run!.id))!);
      });
      writeLineageRecording(env.SLIPWAY_RECORD, {
        scene: scenes.runs,
        namespaces: { own: runs.client.namespace, other: stranger.client.namespace },
        runs: await Promise.all(about),
        metadata: dumpMetadata(
          env.METADATA_GRPC_SERVICE_HOST!,
          env.METADATA_GRPC_SERVICE_PORT ?? '8080',
          Object.values(scenes.runs)
        ),
        objects: Object.assign({}, ...(await Promise.all(parts)))
      });
    }
  });

  test('their artifacts and executions are listed, each once', () => scenes.expectLists());

  test('lineage goes through both sources, the cache and an importer', () =>
    scenes.expectLineage());

  test("another namespace's run never shows", async () => {
    const hidden = await openLibrary([stranger.target]).itemsOfRun(scenes.runs.other);
    await scenes.expectTenancy([...hidden].map(({ id }) => id));
  });

  test('their outputs are previewed and saved, and a run that reads a copy is linked', async () => {
    const [data, report, curve] = await Promise.all(
      ['data', 'report', 'curve'].map(name => scenes.item('make', name))
    );
    expect(await jupyter.call('GET', `artifacts/${data.id}/preview`)).toMatchObject({
      kind: 'table',
      dialect: { separator: ';', decimal: ',' }
    });
    expect((await jupyter.call('GET', `artifacts/${curve.id}/preview`)).parts).toMatchObject([
      { kind: 'roc' }
    ]);
    expect((await jupyter.call('GET', `artifacts/${report.id}/files`)).files).toEqual([
      { name: 'more/table.csv', size: 8 },
      { name: 'notes.txt', size: 4 }
    ]);
    for (const { id, name } of [data, report]) {
      const requestId = randomUUID();
      await jupyter.call('POST', `artifacts/${id}/save`, { folder: 'got', requestId });
      await expect
        .poll(async () => (await jupyter.call('GET', `savings/${requestId}`)).path)
        .toBe(`got/${name}`);
    }
    expect(project.read('got/report/notes.txt')).toBe('fine');

    project.write({
      'reader.ipynb': notebook(['open("size.txt", "w").write(str(len(open("got/data").read())))'])
    });
    await project.output('run', 'reader.ipynb');
    const [size] = await project.json('artifacts', '--search', 'size.txt');
    expect(edgesOf(await project.json('lineage', size.id, ...CLUSTER))).toEqual([
      'data =got/data> reader',
      'reader > size.txt',
      'source > data'
    ]);
    expect(edgesOf(await jupyter.call('GET', `artifacts/${data.id}/lineage`))).toContain(
      'reader > size.txt'
    );
  });
});

test("a notebook's own run on Pipelines has one node for what both sources know", async () => {
  project.write({
    'data.csv': 'x;y\n1,5;3\n2,5;5\n',
    'flow.ipynb': notebook([
      step('fit', FIT),
      step('note', 'open("slope.txt", "w").write(str(model.coef_))')
    ])
  });
  await project.output('run', 'flow.ipynb', ...CLUSTER, '--image', IMAGE, '--engine', 'pipelines');
  const { id, pipelineRun } = (await project.json('runs', ...CLUSTER)).find(
    ({ name }: Item) => name === 'flow'
  );
  expect(await runs.awaitEnd(pipelineRun)).toBe('SUCCEEDED');
  const [model, slope]: Item[] = await project.json('artifacts', id, ...CLUSTER);
  const graph: Lineage = await project.json('lineage', slope.id, ...CLUSTER);
  expect(edgesOf(graph)).toEqual([
    'data.csv > fit',
    'fit > model',
    'model > note',
    'note > slope.txt'
  ]);

  const { steps } = await jupyter.call('GET', `pipelines/runs/${pipelineRun}`);
  const [{ id: there }] = steps[0].outputs.artifacts;
  expect((await jupyter.call('GET', `artifacts/mlmd_artifact_${there}`)).id).toBe(model.id);
  const listed: Item[] = await project.json('artifacts', '--limit', '30', ...CLUSTER);
  expect(
    listed.filter(({ run }) => [id, pipelineRun].includes(run!.id)).map(({ name }) => name)
  ).toEqual(['slope.txt', 'model', `${id}.ipynb`]);
});
