import { randomBytes } from 'node:crypto';
import { afterAll, expect, test } from 'vitest';
import type { RunList } from '../../src/contract/runs';
import { AMBIENT, KfpRuns } from '../support/kfp-runs';
import { compileTo, compileWithSdk } from '../support/kfp-sdk';
import { notebook, parameters, step } from '../support/notebooks';
import { Project } from '../support/project';
import { User } from '../support/user';

const { SLIPWAY_TEST_IMAGE: IMAGE } = process.env;
if (!IMAGE) {
  throw new Error('Set SLIPWAY_TEST_IMAGE to an image with Python; see docs/contributing.md.');
}
const project = new Project({}, AMBIENT);
const runs = await KfpRuns.connect(project, 'Slipway tests');
const user = await User.connect(project, IMAGE);
afterAll(() => user.jupyter.stop());

async function printedBy(pipelineRun: string): Promise<string> {
  const listed: RunList = await user.jupyter.call('GET', 'runs');
  const run = listed.runs.find(one => one.pipelineRun === pipelineRun);
  return run ? user.log(run.id) : '';
}

test.concurrent('exported steps work between hand-written components', async () => {
  project.write({
    'steps.ipynb': notebook([
      parameters('factor = 2\nlabel = "none"'),
      step(
        'load',
        'import json\nclass Sum:\n    def __init__(self, of): self.value = sum(of)\nnumbers = [0]'
      ),
      step(
        'add',
        'total = Sum(n * factor for n in numbers)\njson.dump(label, open("label.json", "w"))'
      ),
      step(
        'report',
        'assert isinstance(total, Sum)\nscore = total.value + 0.5\nopen("report.txt", "w").write(json.load(open("label.json")))'
      ),
      { source: 'print(score)', tags: ['pipeline-metrics'] }
    ])
  });
  for (const name of ['add', 'report']) {
    const flags = ['--to', 'component', '--step', name, '--image', IMAGE];
    expect(await compileTo(project, `${name}.yaml`, 'steps.ipynb', ...flags)).toMatch(
      /^Warning: It gets only the variables that its code names.*\nIt needs its code and files in s3:/
    );
  }
  await compileWithSdk(
    project,
    `add, report = map(components.load_component_from_file, ["add.yaml", "report.yaml"])
IMAGE = ${JSON.stringify(IMAGE)}
CHECK = """
import json, sys
score, files, executed = sys.argv[1:]
assert float(score) == 60.5, score
assert open(files + "/report.txt").read() == "by hand"
assert any("60.5" in json.dumps(cell.get("outputs")) for cell in json.load(open(executed))["cells"])
"""

@dsl.container_component
def source(data: dsl.Output[dsl.Dataset]):
    write = 'mkdir -p "$(dirname "$0")" && echo "[1, 2, 3]" > "$0"'
    return dsl.ContainerSpec(IMAGE, ["sh", "-c", write], [data.path])

@dsl.container_component
def check(score: float, files: dsl.Input[dsl.Dataset], executed: dsl.Input[dsl.Artifact]):
    return dsl.ContainerSpec(IMAGE, ["python3", "-c", CHECK], [score, files.path, executed.path])

@dsl.pipeline
def pipeline(factor: int = 3):
    added = add(numbers=source().output, factor=factor, label="by hand").outputs
    made = report(total=added["total"], label_json=added["label_json"]).outputs
    check(score=made["score"], files=made["files"], executed=made["executed_notebook"]).set_caching_options(False)
`
  );
  expect(await runs.run(project.read('hand-written.yaml'), { factor: 10 })).toMatchObject({
    state: 'SUCCEEDED'
  });
});

test.concurrent(
  'a published version runs its own code, with a parameter that is overridden',
  async ({ expect, onTestFinished }) => {
    const name = `Published ${randomBytes(3).toString('hex')}`;
    const publish = (code: string, choices: object = {}) =>
      user.jupyter.call('POST', 'exports/publish', {
        path: 'unsaved.ipynb',
        notebook: notebook([parameters('count = 1\nword = "a"'), code], {
          slipway: { compute: { image: IMAGE } }
        }),
        name,
        ...choices
      });
    await expect(publish('pass', { asVersion: true })).rejects.toThrow('There is no pipeline');
    const first = await publish('print("first")');
    onTestFinished(async () => {
      await runs.client.json('DELETE', `pipelines/${first.pipelineId}`, {
        query: { cascade: 'true' }
      });
    });
    await expect(publish('pass')).rejects.toThrow(/409 There is already a pipeline/);
    const second = await publish('print("second", count + 1, word)', { asVersion: true });
    expect(second.pipelineId).toBe(first.pipelineId);
    await expect(publish('pass', { asVersion: true, version: second.version })).rejects.toThrow(
      'already has a version'
    );
    expect((await runs.client.versions(first.pipelineId)).total).toBe(2);

    const { id, state } = await runs.run(second, { count: 41, word: '{{x}} $(X)' });
    expect(state).toBe('SUCCEEDED');
    await expect.poll(() => printedBy(id)).toBe('second 42 {{x}} $(X)\n');
  }
);
