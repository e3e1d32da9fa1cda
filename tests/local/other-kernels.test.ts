import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Planner } from '../../src/gateway/planning/planner';
import { hostOf } from '../support/host';
import {
  type CellSpec,
  type Files,
  notebook,
  parameters,
  step,
  temporaryFolder
} from '../support/notebooks';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

const BASH = { argv: ['python', '-m', 'bash_kernel', '-f', '{connection_file}'], language: 'bash' };
const JUPYTER_PATH = temporaryFolder({
  'kernels/bash/kernel.json': BASH,
  'kernels/broken/kernel.json': { argv: ['sh', '-c', 'exit 3'], language: 'cobol' }
});

function projectOf(cells: CellSpec[], files: Files = {}, name = 'bash', language = 'bash') {
  const document = notebook(cells, { kernelspec: { name, display_name: name, language } });
  return new Project({ 'n.ipynb': document, ...files }, { JUPYTER_PATH });
}

test('runs in its kernel, or one of its language, up to the cell that fails', async () => {
  const project = projectOf(
    [
      step('one', 'word=$(cat data/word.txt); echo "$word"'),
      { source: 'echo skipped', tags: ['skip'] },
      { source: '(exit 4)', tags: ['raises-exception'] },
      step('two', 'echo "$word" > out.txt; echo "<b>rich</b>" | displayHTML'),
      'echo last; (exit 7)',
      'echo never'
    ],
    { 'data/word.txt': 'hello' },
    'bash-of-the-author'
  );
  const { status, stdout, stderr } = await project.slipway('run', 'n.ipynb', '--output', 'o.ipynb');
  expect(stderr).toMatch(/runs as one step.*"bash" stands in.*Error in cell 5: 7/s);
  expect([status, stdout.split(/\s+/).filter(Boolean)]).toEqual([1, ['hello', 'last']]);
  const { cells } = JSON.parse(project.read('o.ipynb'));
  expect(cells.map((cell: { execution_count: number }) => cell.execution_count)).toEqual([
    1,
    null,
    2,
    3,
    4,
    null
  ]);
  expect(cells[2].outputs.at(-1)).toMatchObject({ output_type: 'error', evalue: '4' });
  expect(JSON.stringify(cells[3].outputs.at(-1).data['text/html'])).toContain('<b>rich</b>');
  const [{ id }] = await project.json('runs');
  expect(await project.json('artifacts', id)).toMatchObject([{ name: 'out.txt' }]);
});

test('is planned without its kernel, with the files that it and its scripts name', async () => {
  const project = projectOf(
    [parameters('n <- 1'), step('fit', 'source("R/a.R")', { training: {} }), 'x <- 1'],
    {
      'R/a.R': 'source("R/b.R")',
      'R/b.R': 'source("R/a.R"); load("m 1.rda")',
      'm 1.rda': '',
      other: ''
    },
    'ir',
    'R'
  );
  const planner = new Planner(hostOf(project));
  const request = { file: path.join(project.folder, 'n.ipynb'), root: '/', split: 'tags' as const };
  const draft = (more = {}) =>
    planner.draft({ ...request, parameters: {}, remote: false, ...more });
  expect(await planner.outline(request)).toMatchObject({
    steps: [{ name: 'n', cells: [0, 1, 2] }],
    warnings: [
      { cell: 1, message: expect.stringContaining('runs as one step') },
      { cell: 0, message: expect.stringContaining('has no parameters') }
    ]
  });
  const { steps, collected } = await draft();
  expect(steps).toMatchObject([{ language: 'R', training: null }]);
  expect(collected.files.list().map(file => file.name)).toEqual(['R/a.R', 'R/b.R', 'm 1.rda']);
  await expect(draft({ parameters: { n: '2' } })).rejects.toThrow('"n" cannot be set');
  await expect(draft({ train: { training: {} } })).rejects.toThrow('training needs Python');
  planner.dispose();
  expect(await project.slipway('run', 'n.ipynb')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/"ir" is not installed, nor any other for R \(there is .*bash/)
  });
});

test('a cancel ends the kernel', LONG, async () => {
  const mark = path.join(temporaryFolder(), 'pid');
  const { child, done } = projectOf([`echo $PPID > ${mark}; sleep 600`, 'echo never']).startSlipway(
    'run',
    'n.ipynb'
  );
  await expect.poll(() => existsSync(mark) && readFileSync(mark, 'utf8')).toMatch(/\d/);
  child.kill('SIGINT');
  expect(await done).toMatchObject({ status: 130, stdout: expect.not.stringContaining('never') });
  expect(() => process.kill(Number(readFileSync(mark, 'utf8')), 0)).toThrow('ESRCH');
});

test.each<[string, CellSpec, string, RegExp]>([
  ['a timeout', { source: 'sleep 600', options: { timeout: 3 } }, 'bash', /its timeout of 3/],
  ['a kernel that dies', 'kill -9 $PPID', 'bash', /The kernel "bash" was killed in cell 1/],
  ['one that does not start', 'x', 'broken', /kernel "broken" ended with status 3 as it started/]
])('%s fails the run', LONG, async (_, cell, kernel, says) => {
  expect(await projectOf([cell], {}, kernel).slipway('run', 'n.ipynb')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(says)
  });
});
