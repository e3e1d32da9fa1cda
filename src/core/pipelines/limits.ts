import { SlipwayError } from '../../contract/errors';
import { counted, formatBytes } from '../format';
import { isSince, type PipelinesVersion } from './executor';
import { buildIr, type IBlueprint } from './ir';
import { valuesOf } from './parameters';

/** Linux's bound for one argument or variable, less room for what Pipelines and Argo add. */
const ARGUMENT_BYTES = (128 << 10) - (6 << 10);
/** Argo's bound is 1 MiB. */
const WORKFLOW_BYTES = 1000 << 10;
/** What each task adds, as measured on 2.17: its driver and executor, and their compressed status. */
const TASK_BYTES = 1100 + 1300;
/** Argo handles the whole Workflow at every step, so from here on it is worth keeping small. */
const LARGE_BYTES = 400 << 10;
const USE_JOBS =
  'or run it as Kubernetes jobs: choose those under Engine in the Pipeline panel, or pass --engine jobs';

/** Returns the blueprint in a form that stays within the cluster's limits, or refuses it. */
export function withinLimits(blueprint: IBlueprint, version: PipelinesVersion): IBlueprint {
  if (workflowBytes(blueprint) < LARGE_BYTES && !limitHitBy(blueprint, version)) {
    return blueprint;
  }
  const lean = { ...blueprint, isLean: true };
  const problem = limitHitBy(lean, version);
  if (problem) {
    throw new SlipwayError('invalid', problem);
  }
  return lean;
}

function limitHitBy(blueprint: IBlueprint, version: PipelinesVersion): string | null {
  const { parameters, tasks } = blueprint;
  const { root } = specOf(blueprint);
  // The Argo of older Pipelines puts an argument twice, escaped, into one variable.
  const cost = (value: unknown) =>
    isSince(version, 14) ? bytesOf(value) : 2 * bytesOf(JSON.stringify(value));
  const limit = `Pipelines passes as one argument of at most 128 KiB${isSince(version, 14) ? '' : ' (and this version twice over)'}`;

  const values = valuesOf(parameters);
  // They stand in the graph as defaults too, and beside it in the same pod.
  const together = isSince(version, 14) ? cost(root) : cost(root) + cost(values);
  if (together > ARGUMENT_BYTES && 4 * cost(values) > together) {
    const [largest] = parameters.toSorted((a, b) => bytesOf(b.value) - bytesOf(a.value));
    return `The parameter "${largest.name}" takes ${formatBytes(bytesOf(largest.value))}, too much for what ${limit}; keep such data in a file beside the notebook, ${USE_JOBS}.`;
  }
  if (together > ARGUMENT_BYTES) {
    return `The graph of ${counted(tasks.length, 'step')} takes ${formatBytes(bytesOf(root))}, which ${limit}; merge steps, ${USE_JOBS}.`;
  }
  const heavy = tasks.find(({ executor }) =>
    isSince(version, 14)
      ? Math.max(cost(executor.container), cost(executor.platform)) > ARGUMENT_BYTES
      : cost(executor) > ARGUMENT_BYTES
  );
  if (heavy) {
    return `The variables, volumes and other settings of the step ${heavy.step.name} take ${formatBytes(bytesOf(heavy.executor))}, which ${limit}; move large values to a Secret, ${USE_JOBS}.`;
  }
  const workflow = workflowBytes(blueprint);
  return workflow > WORKFLOW_BYTES
    ? `Its ${counted(tasks.length, 'step')} make a Workflow of about ${formatBytes(workflow)}, which would exceed Argo's limit of 1 MiB; merge steps, ${USE_JOBS}.`
    : null;
}

function specOf(blueprint: IBlueprint) {
  return buildIr(blueprint, '0'.repeat(64), '0'.repeat(33)).pipeline_spec;
}

function workflowBytes(blueprint: IBlueprint): number {
  const { root, components, deploymentSpec } = specOf(blueprint);
  const platforms = blueprint.tasks.map(task => task.executor.platform);
  // Each part is JSON inside JSON, and each task stands both in the graph and with its driver.
  const parts = [root, root, components, deploymentSpec, platforms];
  return bytesOf(JSON.stringify(parts)) + platforms.length * TASK_BYTES;
}

function bytesOf(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}
