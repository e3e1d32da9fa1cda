import { expect, test, vi } from 'vitest';
import { readWorkflows } from '../../../tests/support/workflows';
import type { Work } from '../../contract/resources';
import { Terminations } from './terminations';

const RUN: Work = {
  kind: 'pipeline-run',
  title: 'Pipeline run',
  name: 'abc',
  state: 'failed',
  created: 0
};
const watched = () => [{ metadata: { name: 'flow', labels: { 'pipeline/runid': 'abc' } } }];
const [{ workflow: CANCELLED }] = readWorkflows('cancelled');

test.for(['cancelled', 'failed'].flatMap(readWorkflows))(
  'a run that was $scene on $server is shown so',
  async ({ scene, workflow }) => {
    const terminations = new Terminations(async () => workflow);
    expect(await terminations.mark([RUN], watched())).toEqual([{ ...RUN, state: scene }]);
  }
);

test('a Workflow is read only once it has failed, and again only after a change or an error', async () => {
  const read = vi.fn(async () => CANCELLED).mockRejectedValueOnce(new Error('away'));
  const terminations = new Terminations(read);
  const seen = watched();
  const look = async (work = RUN, workflows = seen) => [
    (await terminations.mark([work], workflows))[0].state,
    read.mock.calls.length
  ];
  expect(await look({ ...RUN, state: 'running' })).toEqual(['running', 0]);
  expect(await look()).toEqual(['failed', 1]);
  expect(await look()).toEqual(['cancelled', 2]);
  expect(await look()).toEqual(['cancelled', 2]);
  expect(await look(RUN, watched())).toEqual(['cancelled', 3]);
});
