import { statSync, truncateSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/contract/limits';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

test('a notebook past the limit is refused unread', async () => {
  const project = new Project(
    { 'n.ipynb': notebook(['1']) },
    { NODE_OPTIONS: '--max-old-space-size=64' }
  );
  truncateSync(path.join(project.folder, 'n.ipynb'), LIMITS.documentBytes + 1);
  const { status, stderr } = await project.slipway('run', 'n.ipynb');
  expect([status, project.stored()]).toEqual([2, []]);
  expect(stderr).toContain('n.ipynb has more than 100 MB, which is the limit; clear its outputs');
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
