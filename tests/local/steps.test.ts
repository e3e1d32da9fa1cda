import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { RunSummary } from '../../src/contract/runs';
import { compareWithNbclient } from '../support/nbclient';
import { type CellSpec, notebook, parameters, step, waitFor } from '../support/notebooks';
import { Project } from '../support/project';

function withCells(cells: (gate: string) => CellSpec[]) {
  const project = new Project();
  const gate = path.join(project.top, 'gate');
  project.write({ 'n.ipynb': notebook(cells(gate)) });
  const latest = async (): Promise<RunSummary> => (await project.json('runs'))[0];
  const states = async () => (await latest()).steps.map(({ state }) => state);
  return { project, open: () => writeFileSync(gate, ''), latest, states };
}

describe('steps', () => {
  test('run side by side in their own processes and folders, and print in order', async () => {
    const where = 'import os; print(os.getpid(), os.getcwd())';
    const { project, open, states } = withCells(gate => [
      step('slow', `${waitFor(gate)}\nprint("slow")\n${where}`),
      step('quick', `print("quick")\n${where}`)
    ]);
    const id = await project.detach('n.ipynb');
    await expect.poll(states).toEqual(['running', 'succeeded']);
    expect(await project.output('logs', id)).toBe('');
    expect(await project.output('logs', id, '--step', 'quick')).toMatch(/^quick\n/);
    open();
    const [slow, first, quick, second] = (await project.output('logs', id, '-f')).split('\n');
    expect([slow, quick]).toEqual(['slow', 'quick']);
    expect(new Set([...first.split(' '), ...second.split(' ')]).size).toBe(4);
  });

  test('run again in order after reading what an unconnected step changed', async () => {
    const { project, open, states } = withCells(gate => [
      step('make', 'import operator\nitems = []'),
      step('change', `${waitFor(gate)}\noperator.iadd(items, [1]);`),
      step('read', 'print(items)')
    ]);
    const run = project.startSlipway('run', 'n.ipynb');
    await expect.poll(() => run.seen.stderr).toContain('Step read succeeded');
    open();
    expect(await run.done).toMatchObject({
      status: 0,
      stdout: '[1]\n',
      stderr: expect.stringContaining('it depends on items, which the step change changed')
    });
    expect(await states()).toEqual(['succeeded', 'succeeded', 'succeeded']);
  });

  test('give the executed notebook that nbclient does', async () => {
    const { project } = withCells(() => [
      parameters('n = 2\nprint("once")'),
      step('show', 'shown = display("first", display_id=True)\nn + 1'),
      step('aside', 'import sys; print("aside", file=sys.stderr)'),
      step('update', 'shown.update("second")\n_ * n')
    ]);
    expect(await compareWithNbclient(project, 'n.ipynb')).toMatchObject({
      compared: 4,
      different: []
    });
  });

  test('stop at a failure, and keep the work before it', async () => {
    const { project, latest, states } = withCells(() => [
      step('train', 'x = 1\nopen("model.txt", "w").write("w")\nprint("trained")'),
      step('score', 'y = x / 0'),
      step('report', 'print(y)')
    ]);
    expect(await project.slipway('run', 'n.ipynb')).toMatchObject({
      status: 1,
      stdout: 'trained\n',
      stderr: expect.stringContaining('Step score: ZeroDivisionError in cell 2, line 1')
    });
    expect(await states()).toEqual(['succeeded', 'failed', 'skipped']);
    expect(await project.json('artifacts', (await latest()).id)).toMatchObject([
      { name: 'model.txt', step: 'train' }
    ]);
  });

  test('end where the notebook exits', async () => {
    const { project, states } = withCells(() => [
      step('a', 'print(1)\nraise SystemExit'),
      step('b', 'print(2)')
    ]);
    expect(await project.output('run', 'n.ipynb')).toBe('1\n');
    expect(await states()).toEqual(['succeeded', 'skipped']);
  });

  test('are retried as often as they ask, each time afresh', async () => {
    const flaky = (gate: string, retries: number) => [
      step('make', 'items = []'),
      step(
        'flaky',
        `items.append(1)\nwith open("${gate}", "a") as f: f.write("x")\nassert len(open("${gate}").read()) > 2\nprint(items)`,
        { retries }
      )
    ];
    const [enough, tooFew] = [2, 1].map(retries => withCells(gate => flaky(gate, retries)).project);
    expect(await enough.output('run', 'n.ipynb')).toBe('[1]\n');
    expect((await tooFew.slipway('run', 'n.ipynb')).status).toBe(1);
    expect(tooFew.read('../gate')).toBe('xx');
  });

  test('fail at their timeout, even if they catch the interrupt', async () => {
    const source = 'import time\ntry: time.sleep(600)\nexcept KeyboardInterrupt: pass';
    const { project } = withCells(() => [step('long', source, { timeout: 2 })]);
    expect(await project.slipway('run', 'n.ipynb')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('It passed its timeout of 2 s')
    });
  });

  test('are all stopped by a cancel', async () => {
    const { project, latest, states } = withCells(gate => [
      step('a', `print("a")\n${waitFor(gate)}\nx = 1`),
      step('b', `print("b")\n${waitFor(gate)}`),
      step('c', 'print(x)')
    ]);
    const id = await project.detach('n.ipynb');
    await expect.poll(() => project.output('logs', id, '--step', 'b')).toBe('b\n');
    await expect.poll(() => project.output('logs', id)).toBe('a\n');
    await project.output('cancel', id);
    expect((await latest()).state).toBe('cancelled');
    expect(await states()).toEqual(['cancelled', 'cancelled', 'skipped']);
    expect(await project.output('logs', id)).toBe('a\nb\n');
  });

  test('pause when their conductor dies, and go on from the store', async () => {
    const { project, open, latest, states } = withCells(gate => [
      step('a', `${waitFor(gate)}\nx = 1\nprint("a")`),
      step('b', 'print(x + 1)')
    ]);
    const id = await project.detach('n.ipynb');
    await expect.poll(states).toEqual(['running', 'waiting']);
    const record = project.read(`../state/store/v1/runs/${id}/conductors/1.json`);
    process.kill(JSON.parse(record).pid, 'SIGKILL');
    open();
    await expect.poll(async () => (await latest()).state).toBe('paused');
    expect(await project.output('resume', id)).toBe('a\n2\n');
    expect(await project.json('runs')).toMatchObject([{ id, state: 'succeeded' }]);
  });
});

describe('values', () => {
  const storedBytes = (project: Project) =>
    project.stored().reduce((sum, file) => sum + statSync(file).size, 0);

  test('are stored once, and only if a later step needs them', async () => {
    const { project } = withCells(() => [
      'import numpy as np',
      step(
        'make',
        'unused, replaced = np.random.rand(10**6), np.random.rand(10**6)\nhead = unused[:2]'
      ),
      'table = {"big": np.random.rand(10**6)}',
      step('read', 'total = table["big"].sum()\nreplaced = 0'),
      step('extend', 'table["total"] = total'),
      step('report', 'print(table["big"].sum() == table["total"], replaced, len(head))')
    ]);
    expect(await project.output('run', 'n.ipynb')).toBe('True 0 2\n');
    expect(Math.round(storedBytes(project) / 8e6)).toBe(1);
  });

  test('that cannot travel are named, even where a function or bare except hides the use', async () => {
    const { project, latest } = withCells(() => [
      step('open', 'import socket\nlink = {"s": socket.socket()}\ndef use(): return link["s"]'),
      'open("other.txt", "w").write("kept");',
      step('use', 'try: use()\nexcept: print("swallowed")')
    ]);
    expect(await project.slipway('run', 'n.ipynb')).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(
        'The variable link from cell 1 of the step open cannot travel to the step use: it is or holds a network connection.'
      )
    });
    expect(await project.json('artifacts', (await latest()).id)).toMatchObject([
      { name: 'other.txt' }
    ]);
  });

  test('that are read by stealth are named, not taken for absent', async () => {
    const { project } = withCells(() => [
      step('make', 'secret = 1'),
      step('read', 'import peek\nprint(peek.get("sec" + "ret"))')
    ]);
    project.write({
      'peek.py': 'import sys\ndef get(name): return sys._getframe(1).f_globals.get(name)'
    });
    const { status, stdout, stderr } = await project.slipway('run', 'n.ipynb');
    expect({ status, stdout }).toEqual({ status: 1, stdout: '' });
    expect(stderr).toContain('The variable secret from cell 1 of the step make was not kept');
  });

  test('do not include a model that was only loaded', async () => {
    const load = (name: string) => `${name} = pickle.loads(saved)`;
    const { project, latest } = withCells(() => [
      'import pickle\nfrom sklearn.linear_model import LinearRegression\ndef learn(it): return it.fit([[0], [1]], [0, 9])',
      'saved = pickle.dumps(LinearRegression().fit([[0], [1]], [0, 2]))',
      `${load('used')}\n${load('later')}\n${load('at_once')}\nlearn(at_once);`,
      'used.predict([[1]])\nlearn(later);'
    ]);
    await project.output('run', 'n.ipynb');
    expect(await project.json('artifacts', (await latest()).id)).toMatchObject([
      { name: 'later' },
      { name: 'at_once' }
    ]);
  });

  test('that are ticked or fitted are kept as pickles that need no Slipway', async () => {
    const { project, latest } = withCells(() => [
      'from sklearn.linear_model import LinearRegression',
      step('train', 'def make(): return LinearRegression().fit([[0], [1]], [0, 2])', {
        outputs: { double: true, scores: true, spare: false }
      }),
      'model, spare, unfitted = make(), make(), LinearRegression()\nscores = [1]\ndouble = lambda v: v * 2',
      step('after', 'for each in [model]: print(each.n_features_in_)')
    ]);
    await project.output('run', 'n.ipynb');
    const kept: { name: string; uri: string }[] = await project.json(
      'artifacts',
      (await latest()).id
    );
    expect(kept).toMatchObject(
      ['double', 'scores', 'model'].map(name => ({ name, step: 'train' }))
    );
    const files = kept.map(({ uri }) => new URL(uri).pathname);
    const load =
      'import pickle, sys; d, s, m = (pickle.load(open(f, "rb")) for f in sys.argv[1:]); print(d(2), s, m.predict([[2]]))';
    expect((await project.start('python', ['-c', load, ...files]).done).stdout).toBe(
      '4 [1] [4.]\n'
    );
    expect(
      files.filter(file => !existsSync(file) || readFileSync(file).includes('slipway'))
    ).toEqual([]);
  });
});
