import path from 'node:path';
import { expect, test } from 'vitest';
import { compareExecuted } from '../support/nbclient';
import { Project } from '../support/project';
import { checkOut, publicFiles } from '../support/public';

const MOST_REFUSALS = 2;
const refusals: string[] = [];

test.each(publicFiles('runs'))(
  '$file gives the outputs of nbclient, however it is split',
  async ({ repository, commit, file, cells, deterministic }) => {
    const project = new Project();
    checkOut(repository, commit, project.folder);
    const executed = new Map<string, string>();
    for (const split of deterministic === 'no' ? ['tags'] : ['tags', 'headings', 'cells']) {
      const output = path.join(project.top, `${split}.ipynb`);
      const run = await project.slipway('run', file, '--split', split, '--output', output);
      const refusal = /The variable \w+ from cell \d+ .*/.exec(run.stderr);
      if (run.status === 1 && refusal) {
        refusals.push(`${file} by ${split}: ${refusal[0]}`);
        continue;
      }
      expect(run.status, run.stderr.slice(-3000)).toBe(0);
      const repeats = run.stderr.match(/^The step .* runs again.*/gm) ?? [];
      console.log(
        [`${file} by ${split}: ${repeats.length} steps ran again`, ...repeats].join('\n')
      );
      executed.set(split, output);
    }
    const results = await compareExecuted(project, file, [...executed.values()]);
    [...executed.keys()].forEach((split, nth) => {
      const { compared, textOnly, ...result } = results[nth];
      console.log(
        `${file} by ${split}: ${compared} of ${cells} cells compared, ${textOnly} by text`
      );
      expect.soft(result, split).toEqual({ cells, different: [] });
      expect(compared).toBeGreaterThanOrEqual(deterministic === 'no' ? cells / 2 : cells);
    });
  }
);

test('few of those runs are refused', () => {
  console.log(refusals.join('\n') || 'No run was refused.');
  expect(refusals.length).toBeLessThanOrEqual(MOST_REFUSALS);
});
