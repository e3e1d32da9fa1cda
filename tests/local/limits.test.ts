import { statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/contract/limits';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

test.each([
  ['n.ipynb', LIMITS.documentBytes, 'more than 100 MB, which is the limit; clear its outputs'],
  ['n.py', LIMITS.cellCharacters, 'more than 5 MB, which is the limit; move its data']
])('%s past the limit is refused', async (name, most, says) => {
  const project = new Project({ [name]: '' }, { NODE_OPTIONS: '--max-old-space-size=64' });
  truncateSync(path.join(project.folder, name), most + 1);
  const { status, stderr } = await project.slipway('run', name);
  expect([status, project.stored()]).toEqual([2, []]);
  expect(stderr).toContain(`${name} has ${says}`);
});

test('a flood of output is cut in the open, and the run goes on', LONG, async () => {
  const flood = 'for _ in range(400): print("x" * 999_999)\nprint("the end")';
  const project = new Project({ 'n.ipynb': notebook([flood, 'print("next")']) });
  const { status, stdout, stderr } = await project.slipway('run', 'n.ipynb');
  expect([status, stdout.slice(-15)]).toEqual([0, 'x\nthe end\nnext\n']);
  expect(stderr).toMatch(
    /past the limit of 250 MB.*\b1[45]\d,\d{3},\d{3} bytes of output are left out/s
  );
  const stored = project.stored().reduce((sum, file) => sum + statSync(file).size, 0);
  expect(stored).toBeLessThan(260e6);
});
