import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { Gang, type WorkloadKind } from '../../contract/training';
import { chooseKind } from './choose-kind';

const ALL: WorkloadKind[] = ['pytorchjob', 'tfjob', 'trainjob', 'job'];

function choose(gang: object, kinds = ALL, compute = {}, trainJobObstacle: string | null = null) {
  const whole = Gang.parse({ framework: 'pytorch', processes: 1, ...gang });
  return chooseKind(whole, Compute.parse(compute), { kinds, trainJobObstacle });
}

test('the kind follows from what the cluster serves', () => {
  expect(choose({})).toBe('trainjob');
  expect(choose({}, ALL, {}, 'It has no runtime.')).toBe('pytorchjob');
  expect(choose({}, ALL, { priority: 'high' })).toBe('pytorchjob');
  expect(choose({}, ['job'])).toBe('job');
  expect(choose({}, ALL, { queue: 'team' })).toBe('job');
  expect(choose({ framework: 'tensorflow' })).toBe('tfjob');
  expect(choose({ framework: 'tensorflow' }, ['trainjob', 'job'])).toBe('job');
  expect(choose({ framework: 'tensorflow', runtime: 'plain' })).toBe('trainjob');
});

test('a kind that cannot be had is refused, with those that can', () => {
  expect(() => choose({ kind: 'pytorchjob' }, ['trainjob', 'job'])).toThrow(
    /does not serve PyTorchJobs.*choose the kind trainjob or job/
  );
  expect(() => choose({ kind: 'trainjob' }, ALL, { priority: 'high' })).toThrow('priority');
});
