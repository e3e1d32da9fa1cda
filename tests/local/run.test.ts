import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { type CellSpec, notebook, parameters, waitFor } from '../support/notebooks';
import { Project } from '../support/project';

const withCells = (...cells: CellSpec[]) => new Project({ 'n.ipynb': notebook(cells) });
const FOREVER =
  'open("checkpoint.txt", "w").write("half")\nprint("working")\nimport time; time.sleep(600)';

async function storedFiles(project: Project): Promise<Record<string, string>> {
  const [{ id }] = await project.json('runs');
  const files: { name: string; uri: string }[] = await project.json('artifacts', id);
  return Object.fromEntries(
    files.map(({ name, uri }) => [name, readFileSync(fileURLToPath(uri), 'utf8')])
  );
}

describe('jupyter slipway run', () => {
  test("stdout is the user's own, in order, whoever prints it", async () => {
    const project = withCells(
      'import os, subprocess, sys\nprint("one")\nos.system("echo two")\nprint("three é 分")\n"a result"',
      { source: 'print("skipped")', tags: ['skip'] },
      { source: 'print("markdown")', type: 'markdown' },
      'print("aside", file=sys.stderr)\nsubprocess.run(["echo", "four"]);',
      'import multiprocessing as mp\np = mp.get_context("fork").Process(target=print, args=["five"])\np.start(); p.join()'
    );
    const { status, stdout, stderr } = await project.slipway('run', 'n.ipynb');
    expect({ status, stdout }).toEqual({ status: 0, stdout: 'one\ntwo\nthree é 分\nfour\nfive\n' });
    expect(stderr).toContain('aside');
    const [{ id, state }] = await project.json('runs');
    expect([state, await project.output('logs', id)]).toEqual(['succeeded', stdout]);
  });

  test('parameters take the types of their defaults, and derived values follow them', async () => {
    const project = withCells(
      parameters(
        'name = "é"; n = 1\nrate = 0.5\non = False\nsizes = [\n  1,\n]\npair = (1, 2)\nbig = 0\nopt = None\nkept = 1.0\ntwice = n * 2'
      ),
      'print([name, n, rate, on, sizes, pair, big, opt, kept, twice])'
    );
    const values = [
      'name=007 "$(x)" {{y}}=\n',
      'n=4',
      'rate=2',
      'on=True',
      'sizes=[1.0, "x"]',
      'pair=[3, 4]',
      'big=9007199254740993',
      'opt={"a": null}'
    ];
    expect(
      await project.output('run', 'n.ipynb', ...values.flatMap(value => ['--param', value]))
    ).toBe(
      `['007 "$(x)" {{y}}=\\n', 4, 2.0, True, [1.0, 'x'], (3, 4), 9007199254740993, {'a': None}, 1.0, 8]\n`
    );
  });

  test('keeps every file it writes, and leaves the notebook’s folder alone', async () => {
    const project = withCells(
      'import os\nos.makedirs("deep/er")\nopen("deep/er/naïve file.txt", "w").write("a")\nopen("../up.txt", "w").write("b")',
      'open("same.txt", "r+").write("x")\nopen("read.txt").read()\nopen("outputs/m.bin", "w").write("c")',
      'left_open = open(".hidden", "w")\nleft_open.write("d")'
    );
    project.write({ 'same.txt': 'x', 'read.txt': 'r', 'outputs/old.bin': 'old' });
    await project.output('run', 'n.ipynb');
    expect(await storedFiles(project)).toEqual({
      '../up.txt': 'b',
      '.hidden': 'd',
      'deep/er/naïve file.txt': 'a',
      'outputs/m.bin': 'c',
      'same.txt': 'x'
    });
    expect(existsSync(path.join(project.folder, 'deep'))).toBe(false);
    expect(project.stored().filter(file => file.includes('/scratch/'))).toEqual([]);
  });

  test.each([
    ['def f():\n    return {}["key"]\nf()', "KeyError in cell 2, line 2: 'key'"],
    ['\n\nx = 1\nraise ValueError("two\\nlines")', 'ValueError in cell 2, line 4: two'],
    ['x = 1\nif x\n    pass', 'SyntaxError in cell 2, line 2'],
    ['%%bash\nexit 7', 'CalledProcessError in cell 2'],
    ['%no_such_magic', 'UsageError in cell 2, line 1'],
    ['import sys; sys.exit(3)', 'SystemExit in cell 2, line 1: 3'],
    ['input("name? ")', 'EOFError in cell 2, line 1'],
    ['import os; os._exit(0)', 'Python ended with status 0 in cell 2'],
    ['import ctypes; ctypes.string_at(0)', 'Python ended with SIGSEGV in cell 2']
  ])('fails on %j, and keeps its files and notebook', async (source, reason) => {
    const project = withCells(
      'with open("part.txt", "w") as f: f.write("kept")\nprint("first")',
      source,
      'print("never")'
    );
    const { status, stdout, stderr } = await project.slipway(
      'run',
      'n.ipynb',
      '--output',
      'out.ipynb'
    );
    expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining(reason) });
    expect(stdout).not.toContain('never');
    expect(await storedFiles(project)).toEqual({ 'part.txt': 'kept' });
    const { cells } = JSON.parse(project.read('out.ipynb'));
    expect([cells[0].outputs[0].text, cells[2].execution_count]).toEqual(['first\n', null]);
  });

  test('goes on after an expected error or a failed shell line, and may exit early', async () => {
    const project = withCells(
      { source: '1 / 0', tags: ['raises-exception'] },
      '!exit 7',
      'print("on")\nimport sys; sys.exit()',
      'print("never")'
    );
    expect(await project.slipway('run', 'n.ipynb')).toEqual({
      status: 0,
      stdout: 'on\n',
      stderr: expect.stringContaining('ended with status 7')
    });
  });

  test('fails at a shell line, in any step, once IPython is set to', async () => {
    const project = withCells(
      { source: '%config InteractiveShell.system_raise_on_error = True', tags: ['step:a'] },
      { source: '!echo fine\n!exit 7\nprint("never")', tags: ['step:b', 'prev:a'] }
    );
    const { status, stdout, stderr } = await project.slipway('run', 'n.ipynb');
    expect([status, stdout.trim()]).toEqual([1, 'fine']);
    expect(stderr).toMatch(/CalledProcessError in cell 2, line 2.*exit status 7/);
  });

  test('ends the processes that the notebook left running', async () => {
    const project = withCells('import subprocess\nprint(subprocess.Popen(["sleep", "600"]).pid)');
    const pid = Number(await project.output('run', 'n.ipynb'));
    await expect
      .poll(async () => (await project.start('ps', ['-o', 'args=', '-p', String(pid)]).done).stdout)
      .not.toContain('600');
  });

  test('Ctrl-C cancels it with status 130, and keeps its files', async () => {
    const project = withCells(FOREVER);
    const { child, seen, done } = project.startSlipway('run', 'n.ipynb');
    await expect.poll(() => seen.stdout).toBe('working\n');
    child.kill('SIGINT');
    expect((await done).status).toBe(130);
    expect(await project.json('runs')).toMatchObject([{ state: 'cancelled' }]);
    expect(await storedFiles(project)).toEqual({ 'checkpoint.txt': 'half' });
  });

  test('cancel ends code that ignores the interrupt', async () => {
    const project = withCells(
      'import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN);',
      FOREVER
    );
    const id = await project.detach('n.ipynb');
    await expect.poll(() => project.output('logs', id)).toBe('working\n');
    await project.output('cancel', id);
    expect(await project.json('runs')).toMatchObject([{ id, state: 'cancelled' }]);
  });

  test('code that catches the interrupt does not turn a cancel into a success', async () => {
    const catching =
      'import time\ntry:\n    print("working"); time.sleep(600)\nexcept KeyboardInterrupt:\n    print("half trained")';
    const project = withCells(catching, 'print("deployed")');
    const id = await project.detach('n.ipynb');
    await expect.poll(() => project.output('logs', id)).toBe('working\n');
    await project.output('cancel', id);
    expect(await project.json('runs')).toMatchObject([{ state: 'cancelled' }]);
    expect(await project.output('logs', id)).toBe('working\nhalf trained\n');
  });

  test('outlives the command that started it, and is followed again', async () => {
    const project = new Project();
    project.write({
      'n.ipynb': notebook([
        'print("before")',
        waitFor(path.join(project.top, 'go')),
        'print("after")'
      ])
    });
    const first = project.startSlipway('run', 'n.ipynb');
    await expect.poll(() => first.seen.stdout).toBe('before\n');
    first.child.kill('SIGKILL');
    const [{ id, state }] = await project.json('runs');
    expect(state).toBe('running');
    const second = project.startSlipway('logs', id, '--follow');
    await expect.poll(() => second.seen.stdout).toBe('before\n');
    project.write({ '../go': '' });
    expect(await second.done).toMatchObject({ status: 0, stdout: 'before\nafter\n' });
  });

  test('a runner that was killed is a failure that says where its files are', async () => {
    const project = withCells('import os\nprint(os.getppid())', FOREVER);
    const id = await project.detach('n.ipynb');
    await expect.poll(() => project.output('logs', id)).toContain('working');
    process.kill(parseInt(await project.output('logs', id)), 'SIGKILL');
    await expect
      .poll(async () => (await project.json('runs'))[0])
      .toMatchObject({ state: 'failed', reason: expect.stringContaining('files are still in') });
  });

  test('lists newest first, and a damaged record spoils only its own row', async () => {
    const project = withCells('1');
    const ids = [await project.detach('n.ipynb'), await project.detach('n.ipynb')];
    await Promise.all(ids.map(id => project.output('logs', id, '--follow')));
    project.write({ [`../state/store/v1/runs/${ids[0]}/run.json`]: '{"version": 2}' });
    expect(await project.json('runs')).toMatchObject([
      { id: ids[1], state: 'succeeded' },
      { id: ids[0], state: 'failed', reason: expect.stringContaining('newer version') }
    ]);
  });

  test("uses the kernel's own environment", async () => {
    const project = new Project({
      'n.ipynb': notebook(['import os\nprint(os.environ["FROM"], os.environ["OWN"])'], {
        kernelspec: { name: 'mine' },
        slipway: { compute: { env: [{ name: 'OWN', value: 3 }] } }
      })
    });
    const spec = {
      argv: ['env', 'python', '-m', 'ipykernel_launcher', '-f', '{connection_file}'],
      env: { FROM: 'kernel:${LANG}' },
      display_name: 'Mine',
      language: 'python'
    };
    project.write({ '../kernels/mine/kernel.json': spec });
    project.env.JUPYTER_PATH = project.top;
    expect(await project.output('run', 'n.ipynb')).toBe('kernel:C.UTF-8 3\n');
  });
});

describe('jupyter slipway plan', () => {
  test('prints one step and stores nothing', async () => {
    const project = withCells('x = 1', 'def broken(:');
    expect(await project.json('plan', 'n.ipynb')).toMatchObject({
      steps: [{ name: 'n', after: [] }],
      warnings: [{ cell: 1, message: expect.stringContaining('Syntax error in cell 2, line 1') }]
    });
    expect(project.stored()).toEqual([]);
  });
});
