import { describe, expect, test } from 'vitest';
import type { IKfpIr, IKfpRun, KfpSpec } from './api';
import { endingOf } from './argo';
import { foreignSteps, metricsOfRun } from './foreign-steps';
import { buildIr, type ITask } from './ir';
import { stateOfRun, toRun } from './listed';
import type { IMetadataExecution } from './metadata';
import { declaredParameters, runtimeValues } from './typed-values';

const runThrough = (history: string): IKfpRun => {
  const states = history.split(' ');
  return { run_id: 'r', state: states.at(-1), state_history: states.map(state => ({ state })) };
};

describe("a run's state", () => {
  test.each([
    ['RUNNING CANCELING FAILED', 'cancelled'],
    ['RUNNING CANCELING RUNNING FAILED', 'cancelled'],
    ['RUNNING CANCELING FAILED RUNNING FAILED', 'failed'],
    ['RUNNING CANCELING SUCCEEDED', 'succeeded'],
    ['RUNNING CANCELING', 'running'],
    ['RUNNING FAILED', 'failed']
  ])('after %s is %s', (history, state) => expect(stateOfRun(runThrough(history))).toBe(state));

  test('is cancelled if only its workflow shows the stop', () => {
    const ending = endingOf({ spec: { activeDeadlineSeconds: 0 } });
    expect(toRun(runThrough('RUNNING FAILED'), 0, ending).state).toBe('cancelled');
  });

  test.each([
    [
      'w(0).root(0).fit(0).executor(0)',
      'main: OOMKilled (exit code 137)',
      'The step "fit" failed (OOMKilled'
    ],
    [
      'w.root.loop.items(0:0).fit-driver',
      'Error (exit code 1)',
      'The step "fit" could not be started;'
    ],
    ['w.root-driver', '', 'The run could not be started;']
  ])('has the reason of the node %s', (name, message, reason) => {
    const nodes = { id: { name, message, type: 'Pod', phase: 'Failed' } };
    expect(endingOf({ status: { nodes } }).reason).toContain(reason);
  });
});

describe('the steps of a loop', () => {
  const ir: IKfpIr = {
    root: {
      dag: {
        tasks: {
          last: { dependentTasks: ['loop'] },
          loop: { componentRef: { name: 'body' }, parameterIterator: {} }
        }
      }
    },
    components: { body: { dag: { tasks: { fit: { taskInfo: { name: 'Fit it' } } } } } }
  };
  const execution = (id: number, properties: object, more: object = {}): IMetadataExecution => ({
    ...{ id: `${id}`, name: '', type: 'system.DAGExecution', created: 1, updated: 2 },
    state: 'COMPLETE',
    properties: { ...properties },
    ...more
  });
  const begun = (count: number) => [
    execution(1, {}, { name: 'run/r' }),
    execution(2, { parent_dag_id: 1, task_name: 'loop', iteration_count: count })
  ];
  const container = { type: 'system.ContainerExecution' };
  const metadata = {
    executions: [
      ...begun(2),
      execution(3, { parent_dag_id: 2, iteration_index: 1 }),
      execution(4, { parent_dag_id: 2, iteration_index: 0 }),
      execution(5, { parent_dag_id: 3, task_name: 'fit' }, container),
      execution(6, { parent_dag_id: 4, task_name: 'fit' }, { ...container, state: 'CACHED' })
    ],
    events: ['5', '6'].map(id => ({
      execution: id,
      artifact: id,
      direction: 'output' as const,
      port: 'm'
    })),
    artifacts: [5, 6].map(id => ({
      ...execution(id, { loss: id, [`only${id}`]: 0, note: 'text' }),
      type: 'system.Metrics',
      uri: ''
    }))
  };

  test('are one for each round, and keep their metrics apart', () => {
    const steps = foreignSteps(runThrough('RUNNING'), 'running', ir, metadata);
    expect(steps).toMatchObject([
      { id: 'loop/0/fit', name: 'Fit it', state: 'reused' },
      { id: 'loop/1/fit', state: 'succeeded' },
      { id: 'last', state: 'waiting', after: ['loop/0/fit', 'loop/1/fit'] }
    ]);
    expect(metricsOfRun(steps)).toEqual({
      'loop/0/fit/loss': 6,
      'loop/1/fit/loss': 5,
      only5: 0,
      only6: 0
    });
  });

  test('are skipped if it is over nothing', () => {
    const empty = { executions: begun(0), events: [], artifacts: [] };
    expect(foreignSteps(runThrough('RUNNING'), 'running', ir, empty)[0].state).toBe('skipped');
  });

  test('are still told apart when the IR has been deleted', () => {
    const steps = foreignSteps(runThrough('SUCCEEDED'), 'succeeded', {}, metadata);
    expect(steps.map(({ id }) => id)).toEqual(['0/fit', '1/fit']);
  });
});

describe('a typed value', () => {
  const valueOf = (parameterType: string, typed: Record<string, string>) =>
    runtimeValues(
      { root: { inputDefinitions: { parameters: { p: { parameterType } } } } },
      {},
      typed
    ).p;

  test.each([
    ['STRING', ' 1 ', ' 1 '],
    ['NUMBER_INTEGER', '+007', 7],
    ['NUMBER_DOUBLE', '1e-3', 0.001],
    ['BOOLEAN', 'True', true],
    ['STRUCT', '{"a": [1]}', { a: [1] }]
  ])('of %s "%s" is read', (type, p, value) => expect(valueOf(type, { p })).toEqual(value));

  test.each([
    ['NUMBER_INTEGER', '1.5'],
    ['NUMBER_INTEGER', '9007199254740993'],
    ['NUMBER_DOUBLE', ''],
    ['NUMBER_DOUBLE', '1e999'],
    ['BOOLEAN', '1'],
    ['LIST', '{}'],
    ['STRUCT', 'null']
  ])('of %s "%s" is refused', (type, p) =>
    expect(() => valueOf(type, { p })).toThrow('"p" cannot be')
  );

  test('is escaped for our own runner alone, and shown as it was typed', () => {
    const p = '{{workflow.name}} $(HOME) $$ [[Index]] \u2060';
    const task = { step: { id: 'a', after: [] }, executor: {}, ports: [] } as unknown as ITask;
    const parameters = [{ name: 'p', type: 'STRING', value: '', help: '' }];
    const blueprint = { name: 'n', parameters, tasks: [task], isComponent: false, isLean: false };
    const ours = buildIr(blueprint, '') as KfpSpec;
    const sent = runtimeValues(ours, {}, { p });
    expect(sent.p).not.toMatch(/\{\{|\$\(|\$\$|\[\[/);
    expect(declaredParameters(ours, sent)[0].value).toBe(p);
    expect(valueOf('STRING', { p })).toBe(p);
  });

  test('is asked for if there is no default', () => {
    expect(() => valueOf('STRING', {})).toThrow('"p" has no default');
  });
});
