import { expect, test } from 'vitest';
import { Step } from '../../contract/plan';
import { buildIr, type IBlueprint, taskKey } from './ir';
import { withinLimits } from './limits';

function blueprint(steps: number, values: string[], container = {}): IBlueprint {
  const tasks = Array.from({ length: steps }, (_, at) => ({
    step: Step.parse({ id: `step-${at}`, name: `step ${at}`, after: [], cells: [], keep: [] }),
    title: `step ${at}`,
    executor: { container, platform: {} },
    ports: []
  }));
  const parameters = values.map((value, at) => ({
    name: `p${at}`,
    type: 'STRING',
    value,
    help: ''
  }));
  return { name: 'n', parameters, tasks, isComponent: false, isLean: false };
}

test('a large graph gives its parameters to the first step alone, which the others wait for', () => {
  expect(withinLimits(blueprint(20, Array(20).fill('')), null).isLean).toBe(false);
  const { root } = buildIr(
    withinLimits(blueprint(200, Array(20).fill('')), null),
    't'
  ).pipeline_spec;
  expect(JSON.stringify(root).length).toBeLessThan(60_000);
  expect(root).toMatchObject({ dag: { tasks: { 'step-199': { dependentTasks: ['step-0'] } } } });
});

test.each([
  [blueprint(1000, []), /The graph of 1,?000 steps .* 128 KiB/],
  [blueprint(2, ['', 'x'.repeat(200_000)]), /The parameter "p1" takes .* 128 KiB/],
  [blueprint(2, [], { env: 'x'.repeat(200_000) }), /of the step step 0 take .* 128 KiB/],
  [blueprint(200, [], { env: 'x'.repeat(5000) }), /Argo's limit of 1 MiB/]
])('a limit is refused by name (%#)', (given, message) => {
  expect(() => withinLimits(given, [2, 17])).toThrow(message);
});

test('an older Argo takes less', () => {
  const given = blueprint(260, []);
  expect(withinLimits(given, [2, 17]).tasks).toHaveLength(260);
  expect(() => withinLimits(given, [2, 5])).toThrow(/this version twice over/);
});

test("no step's task is named like another's driver", () => {
  expect(taskKey('load-driver')).not.toBe(`${taskKey('load')}-driver`);
});
