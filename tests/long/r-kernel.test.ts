import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { fromCondaForge } from '../support/conda';
import { type CellSpec, type Files, notebook } from '../support/notebooks';
import { Project } from '../support/project';
import { expectAnalysis, R_FILES, R_KERNEL, rAnalysis, rEnvironment } from '../support/r-kernel';

let prefix: string;
beforeAll(() => {
  prefix = process.env.SLIPWAY_TEST_R ?? path.dirname(fromCondaForge('r-irkernel'));
});

function projectOf(files: Files): Project {
  const project = new Project(files);
  Object.assign(project.env, rEnvironment(prefix, project.env.PATH!));
  return project;
}

test('R runs with its files, and gives its outputs and its error', () =>
  expectAnalysis(projectOf({ ...R_FILES, 'n.ipynb': rAnalysis() })));

test.each<[string, CellSpec, number, RegExp]>([
  ['quit', 'quit("no")', 0, /exited early, by choice/],
  ['a timeout', { source: 'Sys.sleep(600)', options: { timeout: 15 } }, 1, /timeout of 15/],
  ['a crash', 'tools::pskill(Sys.getpid(), 9)', 1, /The kernel "ir" was killed in cell 1/]
])('%s ends it', async (_, cell, status, says) => {
  const document = notebook([cell, 'cat("never")'], { kernelspec: R_KERNEL });
  expect(await projectOf({ 'n.ipynb': document }).slipway('run', 'n.ipynb')).toEqual({
    status,
    stdout: '',
    stderr: expect.stringMatching(says)
  });
});
