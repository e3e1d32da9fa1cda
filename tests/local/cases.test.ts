import { describe, test } from 'vitest';
import { readCases, resultLines } from '../support/cases';
import { Project } from '../support/project';

describe.each(['splitting.txt', 'state.txt'])('%s', file => {
  test.for(readCases(file))('$name', async ({ files, expected, mayRefuse }, { expect }) => {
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
