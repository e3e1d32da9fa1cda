import { expect, test } from 'vitest';
import { StepOptions } from '../../contract/notebook';
import { TrainRequest } from '../../contract/train-request';
import { withTrainRequest } from './request';

const step = (name: string, head: number, options: object = {}) => ({
  ...StepOptions.parse(options),
  ...{ name, head, after: [], edges: [], cells: [head], variables: [] }
});
const saved = { training: { nodes: 4, restarts: 0 }, compute: { gpus: 1, cpu: 2 }, retries: 3 };
const apply = (steps: ReturnType<typeof step>[], request: object) =>
  withTrainRequest(steps, TrainRequest.parse(request));

test("a request is laid over the step's own choices, and changes no other step", () => {
  const steps = [step('load', 0), step('fit', 1, saved)];
  expect(apply(steps, { training: { nodes: 2 }, compute: { gpus: 0 } })).toMatchObject([
    steps[0],
    { training: { nodes: 2, restarts: 0 }, compute: { gpus: '0', cpu: '2' }, retries: 3 }
  ]);
});

test('the cells above a selection do not train, though their step does', () => {
  const steps = [step('fit', 0, saved), step('train', 0, saved)];
  expect(apply(steps, { cells: [2] }).map(({ training }) => training?.nodes)).toEqual([
    undefined,
    4
  ]);
});

test.each([
  [{}, 'There are 2 steps (a, b)'],
  [{ step: 'c' }, 'There is no step "c"; name one of a, b.'],
  [{ step: 'a', training: { nodes: 0 } }, '(nodes: '],
  [{ step: 'a', training: { node: 2 } }, '"node"']
])('%j is refused', (request, message) => {
  expect(() => apply([step('a', 0), step('b', 1)], request)).toThrow(message);
});
