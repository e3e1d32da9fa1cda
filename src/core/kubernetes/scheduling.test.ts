import { expect, test } from 'vitest';
import { explainUnscheduled } from './scheduling';

const PREEMPTION = ' preemption: 0/6 nodes are available: 3 Insufficient memory.';

test.each([
  [
    '0/6 nodes are available: 3 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }, 1 Insufficient cpu, 3 Insufficient nvidia.com/gpu.',
    'the nodes have too little free CPU and nvidia.com/gpu; wait or ask for less.'
  ],
  [
    '0/6 nodes are available: 4 Insufficient nvidia.com/gpu, 2 node(s) had untolerated taint {pool: a100}.',
    'some have too little free nvidia.com/gpu, and others the taint pool=a100, which it does not tolerate; wait or ask for less, or add a toleration.'
  ],
  [
    '0/1 nodes are available: 1 node(s) had untolerated taint(s).',
    'the nodes have a taint, which it does not tolerate; add a toleration.'
  ],
  [
    '0/2 nodes are available: 2 node(s) had volume node affinity conflict.',
    'the nodes have no way to a volume that it mounts; use a claim in their zone.'
  ]
])('%s', (message, said) => {
  expect(explainUnscheduled(message + PREEMPTION, [])).toBe(`No node can take it now: ${said}`);
});

test("an objection that is not known is passed on in the scheduler's words", () => {
  expect(
    explainUnscheduled(`0/1 nodes are available: 1 node(s) are on fire.${PREEMPTION}`, [])
  ).toBe(
    'No node can take it now (0/1 nodes are available: 1 node(s) are on fire); wait, or ask an admin.'
  );
});
