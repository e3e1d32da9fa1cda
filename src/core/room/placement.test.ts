import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { findMisfit } from './placement';

type Size = { cpu: bigint; gpu: bigint };
const size = (most: bigint) => fc.record({ cpu: fc.bigInt(1n, most), gpu: fc.bigInt(0n, most) });
const nodes = fc.array(size(6n), { minLength: 1, maxLength: 3 });
const count = fc.integer({ min: 1, max: 3 });

function canPlace([pod, ...others]: Size[], free: Size[]): boolean {
  return (
    !pod ||
    free.some(
      ({ cpu, gpu }, index) =>
        cpu >= pod.cpu &&
        gpu >= pod.gpu &&
        canPlace(others, free.with(index, { cpu: cpu - pod.cpu, gpu: gpu - pod.gpu }))
    )
  );
}

function verdicts(groups: { cost: Size; count: number }[], nodes: Size[]) {
  return {
    found: !findMisfit(
      groups.map(group => ({ ...group, nodes })),
      node => node
    ),
    searched: canPlace(
      groups.flatMap(({ cost, count }) => Array(count).fill(cost)),
      nodes
    )
  };
}

test('never refuses pods that some placement takes', () => {
  const groups = fc.array(fc.record({ cost: size(3n), count }), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(groups, nodes, (groups, nodes) => {
      const { found, searched } = verdicts(groups, nodes);
      expect(found || !searched).toBe(true);
    })
  );
});

test('is exact for workers with GPUs beside parameter servers without', () => {
  fc.assert(
    fc.property(size(3n), count, count, nodes, (cost, workers, servers, nodes) => {
      const groups = [
        { cost, count: workers },
        { cost: { ...cost, gpu: 0n }, count: servers }
      ];
      const { found, searched } = verdicts(groups, nodes);
      expect(found).toBe(searched);
    })
  );
});
