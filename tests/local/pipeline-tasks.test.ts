import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { OrderRecord, ResultRecord, RunRecord, VerdictRecord } from '../../src/contract/records';
import { parameters, step, writeFiles } from '../support/notebooks';
import { Tasks } from '../support/tasks';

const readJson = (...parts: string[]) => JSON.parse(readFileSync(path.join(...parts), 'utf8'));

// Spelt so that the graph sees neither the write nor the read, and draws no edge.
const FILE = 'getattr(io, "File" + "IO")(chr(110) + ".txt"';
async function withMissingEdge(tasks: Tasks, more = '', ...flags: string[]): Promise<Tasks> {
  await tasks.compile(
    [
      { source: 'import io', tags: ['imports'] },
      step('write', `${FILE}, chr(119)).write(b"new")`),
      step('read', `print(${FILE}).read())\n${more}`)
    ],
    ...flags
  );
  expect(tasks.spec.root.dag.tasks.read.dependentTasks).toBeUndefined();
  return tasks;
}
const awaits = (gate: string) =>
  `import posix, time\nwhile not posix.access(bytes.fromhex("${Buffer.from(gate).toString('hex')}"), 0): time.sleep(0.05)`;

describe.concurrent("the runner in a Pipelines task's pod", () => {
  test("records the run, and gives Pipelines the step's artifacts", async ({ expect }) => {
    const cells = [
      parameters('rate = 0.5'),
      step('load', 'rows = [1, 2, 3]\nopen("rows.txt", "w").write("123")', {
        outputs: { rows: true }
      }),
      step(
        'fit',
        `from IPython.display import clear_output, display
from sklearn.dummy import DummyRegressor
print("gone"); clear_output(wait=True); print("a"); print("b")
display("old", display_id="d").update("new")
score = DummyRegressor().fit([[0]] * 3, rows).constant_.item() * rate
fitted = DummyRegressor().fit([[0]], [1])
score`
      ),
      { source: 'print(score)', tags: ['pipeline-metrics'] }
    ];
    const tasks = await new Tasks().compile(cells);
    const [load, fit] = [await tasks.run('load', { rate: 2 }), await tasks.run('fit', { rate: 2 })];
    expect([load.status, fit.status], load.stderr + fit.stderr).toEqual([0, 0]);

    expect(RunRecord.parse(tasks.record('run'))).toMatchObject({
      parameters: { rate: '2' },
      place: { namespace: 'team' },
      onPipelines: true,
      reuse: false
    });
    expect(OrderRecord.parse(tasks.record('steps/fit/1/order')).certain).toBe(true);
    expect(VerdictRecord.parse(tasks.record('steps/fit/verdict')).succeeded).toBe(true);
    const sampled = readdirSync(path.join(tasks.store, 'v1/usage', path.basename(tasks.folder())));
    expect(sampled.sort()).toEqual(['fit', 'load']);
    expect(readdirSync(load.outputs).sort()).toEqual(['files', 'report.json', 'rows']);
    expect(readFileSync(path.join(load.outputs, 'files/rows.txt'), 'utf8')).toBe('123');
    expect(readJson(fit.outputs, 'report.json').artifacts).toMatchObject({
      metrics: { artifacts: [{ metadata: { score: 4 } }] },
      fitted: { artifacts: [{ metadata: { python_type: 'sklearn.dummy.DummyRegressor' } }] }
    });

    delete tasks.project.env.SLIPWAY_STORE;
    await tasks.project.output('run', 'n.ipynb', '--param', 'rate=2', '--output', 'local.ipynb');
    expect(readJson(fit.outputs, 'executed_notebook')).toEqual(
      JSON.parse(tasks.project.read('local.ipynb'))
    );
  });

  test('gives the code its defaults exactly, and overrides in their types', async ({ expect }) => {
    const text = '{{workflow.name}} $(KFP_POD_NAME) $$ $é [[Index]] \u2060\ufe69';
    const tasks = await new Tasks().compile([
      parameters(
        `big = 9007199254740993\nn = 1\ntext = "${text}"\npair = (1, 2.0)\nlimit: int = None\nany = None`
      ),
      step('show', 'print([big, n, pair, limit, any], text)')
    ]);
    expect((await tasks.run('show')).stdout).toBe(
      `[9007199254740993, 1, (1, 2.0), None, None] ${text}\n`
    );
    tasks.pipelineRun = randomUUID();
    const sent = tasks.spec.root.inputDefinitions.parameters.text.defaultValue;
    const values = { n: 7, pair: [3, 4], limit: '5', any: 'word', text: `${sent}!` };
    expect((await tasks.run('show', values)).stdout).toBe(
      `[9007199254740993, 7, (3, 4.0), 5, 'word'] ${text}!\n`
    );
    expect(tasks.runIds()).toHaveLength(2);
  });

  test('lays train_parameters over the single inputs, and names what is wrong', async ({
    expect
  }) => {
    const tasks = await new Tasks().compile(
      [
        parameters('epochs = 1\nrate = 0.5\nlabel = "a"\nlimit: int = None\nsizes = (1, 2)'),
        step('fit', 'print(epochs, rate, label, limit, sizes)', {
          training: { framework: 'pytorch' }
        })
      ],
      '--to',
      'component'
    );
    for (const [train_parameters, message] of [
      [{ epoch: 2 }, 'names "epoch", which is no parameter of the step; use epochs, rate, label'],
      [{ epochs: 2.5 }, 'sets epochs to 2.5; give it a whole number'],
      [{ epochs: true }, 'sets epochs to true; give it a whole number'],
      [{ rate: 'NaN' }, 'sets rate to "NaN"; give it a number'],
      [{ label: null }, 'sets label to null; give it text'],
      ['fast', 'is "fast"; give it a dict']
    ]) {
      expect(await tasks.run('fit', { train_parameters })).toMatchObject({
        status: 1,
        stderr: expect.stringContaining(`slipway: train_parameters ${message}`)
      });
    }
    // With no cluster it gets no further than its record. tests/cluster has it go on.
    const train_parameters = { epochs: 3, rate: '1e-3', limit: null, sizes: [4] };
    await tasks.run('fit', { epochs: 2, label: '5', limit: '9', train_parameters });
    const [id] = tasks.runIds();
    expect(readJson(tasks.store, 'v1/runs', id, 'run.json').parameters).toEqual({
      epochs: '3',
      rate: '0.001',
      label: '"5"',
      limit: 'null',
      sizes: '[4]'
    });
  });

  test('runs a step again that began too early', async ({ expect }) => {
    const tasks = new Tasks({ 'n.txt': 'old' });
    const gate = path.join(tasks.project.top, 'gate');
    await withMissingEdge(tasks, awaits(gate), '--include', 'n.txt');
    const reading = tasks.run('read');
    await expect.poll(() => tasks.record('steps/read/1/0/start')).not.toBeNull();
    expect((await tasks.run('write')).status).toBe(0);
    writeFileSync(gate, '');
    expect(await reading).toMatchObject({ status: 0, stdout: "b'old'\nb'new'\n" });
    expect(tasks.record('steps/read/2/order').note).toContain(
      'it depends on the file n.txt, which the step write changed'
    );
    expect(tasks.record('steps/read/verdict')).toMatchObject({ attempt: 2, succeeded: true });
  });

  test('waits after a failure for the steps before it, and then runs again', async ({ expect }) => {
    const tasks = await withMissingEdge(new Tasks());
    const reading = tasks.run('read');
    await expect.poll(() => tasks.record('steps/read/1/0/result')?.outcome).toBe('failed');
    await tasks.run('write');
    expect(await reading).toMatchObject({ status: 0, stdout: "b'new'\n" });
  });

  test('fails the run where a step has already left with a stale result', async ({ expect }) => {
    const tasks = await withMissingEdge(new Tasks({ 'n.txt': 'old' }), '', '--include', 'n.txt');
    expect((await tasks.run('read')).status).toBe(0);
    const { status, stderr } = await tasks.run('write');
    expect(status).toBe(1);
    expect(stderr).toMatch(/step read: It finished too early: it depends on the file n.txt/);
    expect(tasks.record('steps/read/verdict').succeeded).toBe(false);
  });

  test('uses up its retries, tries again only when asked, and skips what follows an exit', async ({
    expect
  }) => {
    const tasks = new Tasks();
    const mended = path.join(tasks.project.top, 'mended');
    await tasks.compile([
      step('first', `import sys\nx = open("${mended}").read()\nsys.exit(0)`, { retries: 1 }),
      step('second', 'print(x)')
    ]);
    const failed = await tasks.run('first');
    expect(failed.status).toBe(1);
    expect(failed.stderr).toContain('slipway: the step failed: FileNotFoundError');
    expect(tasks.record('steps/first/2/order').note).toContain('retry 1 of 1');
    writeFileSync(mended, '');
    expect((await tasks.run('first', {}, 'flow.root.first.executor(1)')).status).toBe(1);
    expect(tasks.record('steps/first/3/order')).toBeNull();
    expect((await tasks.run('first')).status).toBe(0);
    expect(await tasks.run('second')).toMatchObject({ status: 0, stdout: '' });
    expect(tasks.record('steps/second/1/order')).toBeNull();
  });

  test('reuses what a submitted run may, and stops at its cancel', async ({ expect }) => {
    const tasks = await new Tasks().compile([
      parameters('n = 1'),
      step('load', 'x = 5\nprint("loading")'),
      step('use', 'open("half", "w").close()\nprint(x * n)\nimport time; time.sleep(600 * (n > 1))')
    ]);
    await tasks.run('load');
    await tasks.run('use');
    const first = tasks.record('run');
    const run = { ...first, id: 'second', reuse: true, parameters: { n: '2' } };
    writeFiles(tasks.store, { 'v1/runs/second/run.json': run });
    for (const key of ['load', 'use']) {
      tasks.spec.deploymentSpec.executors[`exec-${key}`].container.args[3] = 'second';
    }
    tasks.pipelineRun = randomUUID();
    expect(await tasks.run('load')).toMatchObject({ status: 0, stdout: '' });
    expect(ResultRecord.parse(tasks.record('steps/load/1/0/result')).reusedFrom).toBe(first.id);

    const using = tasks.run('use');
    const journal = path.join(tasks.store, 'v1/journals/second/use/1/0');
    await expect
      .poll(() =>
        readdirSync(journal)
          .map(name => readFileSync(path.join(journal, name)))
          .join()
      )
      .toContain('"text": "10');
    writeFiles(tasks.folder(), { 'cancel.json': {} });
    expect((await using).status).toBe(1);
    expect(tasks.record('steps/use/1/0/result')).toMatchObject({
      outcome: 'stopped',
      files: [{ name: 'half' }]
    });
  });
});
