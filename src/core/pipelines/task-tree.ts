/** Unfolds the loops, conditions and nested pipelines of an IR into the steps of one run. */

import { groupBy } from '../group-by';
import type { IKfpComponent, IKfpIr, IKfpTask } from './api';
import type { IMetadataExecution } from './metadata';

/** Deeper than any real pipeline; a component that contains itself stops here. */
const DEEPEST = 20;

export interface ILeaf {
  id: string;
  key: string;
  name: string;
  after: string[];
  execution: IMetadataExecution | undefined;
  /** It is inside a condition that was false, or a loop over nothing. */
  isLeftOut: boolean;
  image?: string;
  /** The parameters that it takes from other tasks beside it. */
  takes: { name: string; task: string }[];
}

/** Each comes after those that it waits for. */
export function leavesOf(ir: IKfpIr, executions: IMetadataExecution[]): ILeaf[] {
  const children = groupBy(executions, ({ properties }) => String(properties.parent_dag_id));
  const leaves: ILeaf[] = [];
  type Scope = Pick<ILeaf, 'after' | 'execution' | 'isLeftOut'> & { path: string[] };

  /** Each returns the ids of the steps that come last in it. */
  function visitDag({ dag }: IKfpComponent, scope: Scope): string[] {
    const tasks = new Map(Object.entries(dag?.tasks ?? {}));
    const recorded = children.get(scope.execution?.id ?? '') ?? [];
    const named = groupBy(recorded, ({ properties }) => properties.task_name);
    const ends = new Map<string, string[]>();
    const awaited = new Set<string>();
    const visit = (key: string): string[] => {
      const task = tasks.get(key);
      if (task && !ends.has(key)) {
        ends.set(key, []);
        const earlier = producersOf(task);
        earlier.forEach(name => awaited.add(name));
        const after = earlier.length ? [...new Set(earlier.flatMap(visit))] : scope.after;
        // Pipelines 2.5 records a task under its display name.
        const execution = (named.get(key) ?? named.get(task.taskInfo?.name))?.at(-1);
        ends.set(
          key,
          visitTask(key, task, { ...scope, path: [...scope.path, key], after, execution })
        );
      }
      return ends.get(key) ?? [];
    };
    [...tasks.keys()].forEach(visit);
    return [...ends].flatMap(([key, ids]) => (awaited.has(key) ? [] : ids));
  }

  function visitTask(key: string, task: IKfpTask, scope: Scope): string[] {
    const { execution, path, after } = scope;
    const component = ir.components?.[task.componentRef?.name ?? ''];
    const isLeftOut =
      scope.isLeftOut ||
      execution?.state === 'CANCELED' ||
      execution?.properties.iteration_count === 0;
    if (task.parameterIterator) {
      const once = { ...task, parameterIterator: undefined };
      const rounds = groupBy(children.get(execution?.id ?? '') ?? [], ({ properties }) =>
        Number(properties.iteration_index ?? 0)
      );
      return rounds.size
        ? [...rounds]
            .sort(([a], [b]) => a - b)
            .flatMap(([index, round]) =>
              visitTask(key, once, {
                ...scope,
                path: [...path, `${index}`],
                execution: round.at(-1)
              })
            )
        : visitTask(key, once, { ...scope, execution: undefined, isLeftOut });
    }
    if (component?.dag && path.length < DEEPEST) {
      return visitDag(component, { ...scope, isLeftOut });
    }
    const id = path.join('/');
    const { image } =
      ir.deploymentSpec?.executors?.[component?.executorLabel ?? '']?.container ?? {};
    const takes = Object.entries(task.inputs?.parameters ?? {}).flatMap(([name, from]) => {
      const producer = from.taskOutputParameter?.producerTask;
      return producer ? { name, task: producer } : [];
    });
    leaves.push({
      id,
      key,
      name: task.taskInfo?.name ?? key,
      after,
      execution,
      isLeftOut,
      image,
      takes
    });
    return [id];
  }

  const root = executions.findLast(({ name }) => name.startsWith('run/'));
  visitDag(ir.root!, { path: [], after: [], execution: root, isLeftOut: false });
  return leaves;
}

/** The IR is gone with its published version, so only the steps that began are known, and no edges. */
export function recordedLeaves(executions: IMetadataExecution[]): ILeaf[] {
  const steps = executions.filter(({ type }) => type !== 'system.DAGExecution');
  const keyOf = ({ properties }: IMetadataExecution) => String(properties.task_name);
  const sameKey = groupBy(steps, keyOf);
  return steps.map(execution => {
    const key = keyOf(execution);
    const twins = sameKey.get(key)!;
    const id = twins.length > 1 ? `${twins.indexOf(execution)}/${key}` : key;
    const name = String(execution.properties.display_name || key);
    return { id, key, name, after: [], execution, isLeftOut: false, takes: [] };
  });
}

function producersOf({ dependentTasks = [], inputs = {} }: IKfpTask): string[] {
  return [
    ...dependentTasks,
    ...Object.values(inputs.parameters ?? {}).map(from => from.taskOutputParameter?.producerTask),
    ...Object.values(inputs.artifacts ?? {}).map(from => from.taskOutputArtifact?.producerTask)
  ].flatMap(name => name ?? []);
}
