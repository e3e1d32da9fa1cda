import fc from 'fast-check';
import { expect, test } from 'vitest';
import { layLanes } from './lanes';

const sourcesOf = (after: number[][], room: number) =>
  layLanes(after, room).rows.map(({ into }) => into.map(({ from }) => from).sort((a, b) => a - b));

test('a chain keeps to one lane, and a diamond takes two', () => {
  expect(layLanes([[], [0], [1]], 4).count).toBe(1);
  expect(layLanes([[], [0], [0], [1, 2]], 4).rows.map(({ lane }) => lane)).toEqual([0, 1, 0, 0]);
});

test('implied edges are drawn only while there is room', () => {
  const everyEarlier = [[], [0], [0, 1], [0, 1, 2]];
  expect(sourcesOf(everyEarlier, 3)).toEqual(everyEarlier);
  expect(sourcesOf(everyEarlier, 2)).toEqual([[], [0], [1], [2]]);
});

test('the drawing orders steps as the graph does, and no lane runs through a step', () => {
  const ancestors = (after: number[][]) =>
    after.reduce<Set<number>[]>(
      (all, sources) => [...all, new Set(sources.flatMap(from => [from, ...all[from]]))],
      []
    );
  const graphs = fc
    .array(fc.array(fc.nat(), { maxLength: 4 }), { maxLength: 40, size: 'max' })
    .map(rows => rows.map((picks, row) => (row ? [...new Set(picks.map(p => p % row))] : [])));
  const property = fc.property(graphs, fc.integer({ min: 1, max: 8 }), (after, room) => {
    expect(ancestors(sourcesOf(after, room))).toEqual(ancestors(after));
    const { rows } = layLanes(after, room);
    rows.forEach(({ lane, into, past }, row) => {
      expect(past.map(other => other.lane)).not.toContain(lane);
      for (const edge of into) {
        expect(rows[edge.from]).toMatchObject({ lane: edge.lane, leadsOn: true });
        rows
          .slice(edge.from + 1, row)
          .forEach(between => expect(between.past).toContainEqual(edge));
      }
    });
  });
  fc.assert(property, { seed: 4, numRuns: 30 });
});
