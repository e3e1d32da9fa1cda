import { describe, test } from 'vitest';
import { readCases, resultLines } from '../support/cases';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

describe.each([
  ['splitting.txt', {}],
  ['state.txt', LONG]
])('%s', (file, tier) => {
  test.for(readCases(file))('$name', tier, async ({ files, expected, mayRefuse }, { expect }) => {
    const { status, stdout, stderr } = await new Project(files).slipway('run', 'n.ipynb');
    if (mayRefuse && status === 1) {
      expect(stderr).toMatch(new RegExp(`The variable ${mayRefuse} from cell \\d+ .* Make it in`));
      expect(resultLines(stdout)).toEqual([]);
    } else {
      expect({ status, result: resultLines(stdout) }, stderr).toEqual({
        status: 0,
        result: [expected]
      });
    }
  });
});
