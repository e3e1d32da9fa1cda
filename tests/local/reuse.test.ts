import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { RunSummary } from '../../src/contract/runs';
import { type CellSpec, notebook, parameters, step } from '../support/notebooks';
import { Project } from '../support/project';

/** Run, and return the stdout and the names of the steps that did run. */
async function run(project: Project, ...args: string[]): Promise<[string, string[]]> {
  const { stdout, stderr } = await project.slipway(...args);
  const [{ steps }]: RunSummary[] = await project.json('runs');
  const reused = steps.filter(({ state }) => state === 'reused').map(({ name }) => name);
  expect(stderr.match(/(?<=^Step )\S+(?= is reused)/gm)?.sort() ?? []).toEqual(reused.sort());
  return [stdout, steps.map(({ name }) => name).filter(name => !reused.includes(name))];
}

const changed = (project: Project, ...options: string[]) =>
  run(project, 'run', 'n.ipynb', '--reuse', ...options);

const cells = (report = 'print(scaled, label)'): CellSpec[] => [
  parameters('scale = 2\nlabel = "x"'),
  step('load', 'n = int(open("n.txt").read())\nprint("loaded")'),
  step('scale', 'scaled = n * scale'),
  step('report', report)
];

test('only what changed runs again, and stdout is whole', async () => {
  const project = new Project({ 'n.ipynb': notebook(cells()), 'n.txt': '5' });
  const all = ['load', 'scale', 'report'];
  expect(await run(project, 'run', 'n.ipynb')).toEqual(['loaded\n10 x\n', all]);
  expect(await changed(project)).toEqual(['loaded\n10 x\n', []]);
  expect(await changed(project, '--param', 'label=y')).toEqual(['loaded\n10 y\n', ['report']]);
  expect(await changed(project, '--param', 'scale=3')).toEqual(['loaded\n15 x\n', all.slice(1)]);
  expect((await changed(project, '--image', 'other:1'))[1]).toEqual(all);
  project.write({ 'n.txt': '5\n' });
  expect(await changed(project)).toEqual(['loaded\n10 x\n', ['load']]);
  project.write({ 'n.txt': '6' });
  expect(await changed(project)).toEqual(['loaded\n12 x\n', all]);
  expect((await run(project, 'run', 'n.ipynb'))[1]).toEqual(all);
});

test('a reused step shows its output at the cell as it stands now', async () => {
  const project = new Project({ 'n.ipynb': notebook(cells()), 'n.txt': '5' });
  await project.output('run', 'n.ipynb');
  const moved = [{ source: '# Title', type: 'markdown' }, ...cells('print(label, scaled)')];
  project.write({ 'n.ipynb': notebook(moved) });
  const outcome = await changed(project, '--output', 'out.ipynb', '--param', 'label=y');
  expect(outcome).toEqual(['loaded\ny 10\n', ['report']]);
  expect(JSON.parse(project.read('out.ipynb')).cells.slice(1)).toMatchObject([
    { execution_count: 1, source: "scale = 2\nlabel = 'y'" },
    { execution_count: 2, outputs: [{ text: 'loaded\n' }] },
    { execution_count: 3, outputs: [] },
    { execution_count: 4, outputs: [{ text: 'y 10\n' }] }
  ]);
});

test('a step runs again for a value that it did not keep, a module or an outside file', async () => {
  const project = new Project({ 'helper.py': 'K = 1' });
  const outside = path.join(project.top, 'outside.txt');
  const write = (last: string) =>
    project.write({
      'n.ipynb': notebook([
        step('a', 'x, y = 1, 2'),
        step('b', `z = open("${outside}").read()`),
        step('c', `import helper\nprint(${last}, z, helper.K)`)
      ])
    });
  write('x');
  writeFileSync(outside, 'old');
  await project.output('run', 'n.ipynb');
  write('y');
  expect(await changed(project)).toEqual(['2 old 1\n', ['a', 'c']]);
  writeFileSync(outside, 'newer');
  expect(await changed(project)).toEqual(['2 newer 1\n', ['b', 'c']]);
  project.write({ 'helper.py': 'K = 2' });
  expect(await changed(project)).toEqual(['2 newer 2\n', ['c']]);
});

test('a failed run resumes at the failed step', async () => {
  const project = new Project();
  const gate = path.join(project.top, 'gate');
  const write = (last: string) =>
    project.write({ 'n.ipynb': notebook([step('a', 'x = 1\nprint("a")'), step('b', last)]) });
  write(`open("${gate}")\nprint(x)`);
  expect((await project.slipway('run', 'n.ipynb')).status).toBe(1);
  const [{ id }] = await project.json('runs');
  writeFileSync(gate, '');
  write('print(x + 1)');
  expect(await run(project, 'resume', id)).toEqual(['a\n1\n', ['b']]);
  expect(await changed(project)).toEqual(['a\n2\n', ['b']]);
  const [done] = await project.json('runs');
  expect(await project.slipway('resume', done.id)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('nothing left to resume')
  });
});

test('a notebook of one step is reused too', async () => {
  const project = new Project({ 'n.ipynb': notebook([parameters('n = 1'), 'print(n)']) });
  await project.output('run', 'n.ipynb');
  expect(await changed(project)).toEqual(['1\n', []]);
  expect(await changed(project, '--param', 'n=2')).toEqual(['2\n', ['n']]);
});

test('a file that a step wrote elsewhere may be gone, unless a later step reads it', async () => {
  const project = new Project();
  const [log, shared] = ['log', 'shared'].map(name => path.join(project.top, name));
  project.write({
    'n.ipynb': notebook([
      step('a', `open("${log}", "a").write("a");`),
      step('b', `open("${shared}", "w").write("b");`),
      step('c', `print(open("${shared}").read())`)
    ])
  });
  await project.output('run', 'n.ipynb');
  [log, shared].forEach(file => rmSync(file));
  expect(await changed(project)).toEqual(['b\n', ['b', 'c']]);
});

test('a step runs again if a variable that it inherits or a folder that it lists has changed', async () => {
  const project = new Project();
  project.write({
    'n.ipynb': notebook([
      'import os',
      step('a', 'print(os.environ.get("MODE"))'),
      step('b', `print(len(os.listdir("${project.top}/home")))`)
    ])
  });
  await project.output('run', 'n.ipynb');
  project.env.MODE = 'prod';
  expect(await changed(project)).toEqual(['prod\n1\n', ['a']]);
  project.write({ '../home/new': '' });
  expect(await changed(project)).toEqual(['prod\n2\n', ['b']]);
});
