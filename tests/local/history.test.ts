import { expect, test } from 'vitest';
import { readHistory } from '../../src/gateway/history/history';
import { Session } from '../../src/gateway/server/session';
import { hostOf } from '../support/host';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';

const MIB = 2 ** 20;

test('with no cluster, the history is that of local runs, and gaps where there were none', async () => {
  const cell = `import time\nheld = b"x" * ${200 * MIB}\ntime.sleep(2)`;
  const project = new Project({ 'a.ipynb': notebook([cell]) });
  const session = new Session(hostOf(project), project.folder);
  const nothing = { lines: [], missing: { why: 'absent' }, fallback: null };
  expect(await readHistory(session, 900)).toMatchObject({
    namespace: null,
    source: 'samples',
    metrics: [nothing, nothing, nothing]
  });

  await project.output('run', 'a.ipynb');
  const [cpu, memory] = (await readHistory(session, 900)).metrics;
  expect([cpu, memory]).toMatchObject([{ missing: null }, { lines: [{ of: 'runs' }] }]);
  const { values } = memory.lines[0];
  expect(new Set(values.slice(0, 40))).toEqual(new Set([null]));
  // It is a mean of 15 s, of which the run took a few.
  expect(Math.max(...values.map(Number))).toBeGreaterThan(5 * MIB);
});
