import { expect, test } from 'vitest';
import { describeQueues } from './queues';

const flavor = (cpu: string) => ({ resources: [{ name: 'cpu', total: cpu }] });

test.for(['flavorsUsage', 'flavorUsage'])('use in %s is summed over flavors', field => {
  const status = { pendingWorkloads: 2, [field]: [flavor('100m'), flavor('0.2')] };
  expect(describeQueues([{ metadata: { name: 'team' }, status }], [])).toMatchObject([
    { pending: 2, admitted: 0, halted: null, usage: [{ resource: 'cpu', amount: 0.3 }] }
  ]);
});

test('a queue that cannot be read has unknown counts, and still names the jobs it holds', () => {
  expect(describeQueues([], [{ queue: 'team', name: 'bert' }])).toMatchObject([
    { name: 'team', pending: null, admitted: null, held: ['bert'] }
  ]);
});
