import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { jobOf } from '../../../tests/support/room';
import type { ISize } from './demand';
import { largestSize } from './largest';

const upTo = (max: number, min = 0) => fc.integer({ min, max });

test('finds what trying every size finds', () => {
  const mostNodesByGpus = fc.array(upTo(12), { minLength: 7, maxLength: 7 });
  fc.assert(
    fc.property(
      upTo(12, 1),
      upTo(6),
      upTo(2, 1),
      mostNodesByGpus,
      (nodes, gpus, fewestNodes, most) => {
        const fits = (size: ISize) => size.nodes <= most[size.gpus];
        const worth = (size: ISize) => size.nodes * (size.gpus || 1);
        const all = most
          .flatMap((_, gpus) => Array.from({ length: nodes + 1 }, (_, nodes) => ({ nodes, gpus })))
          .filter(
            size => size.nodes >= fewestNodes && size.gpus <= gpus && (size.gpus > 0 || !gpus)
          )
          .filter(fits)
          .sort((a, b) => worth(b) - worth(a) || a.nodes - b.nodes);
        expect(largestSize({ ...jobOf({ nodes, gpus }), fewestNodes }, fits)).toEqual(
          all[0] ?? null
        );
      }
    )
  );
});

test('is not slowed by a mistyped count of GPUs', () => {
  const job = jobOf({ nodes: 2, gpus: 4e9 });
  expect(largestSize(job, ({ gpus }) => gpus <= 4)).toEqual({ nodes: 2, gpus: 4 });
});
