/** What Argo's own objects say of a run that the API of Pipelines does not. */

import type { V1Pod } from '@kubernetes/client-node';
import { createdAt } from '../kubernetes/objects';
import { NODE_NAME } from './executor';
import { isTerminated, type IWorkflow, type IWorkflowNode } from './sighting';

export interface IEnding {
  wasTerminated: boolean;
  reason: string | null;
}

/** A stop that is quickly over may be missing from the run's own history. */
export function endingOf(workflow: IWorkflow): IEnding {
  const { status } = workflow;
  if (isTerminated(workflow)) {
    return { wasTerminated: true, reason: null };
  }
  const last = Object.values<IWorkflowNode & { finishedAt?: string }>(status?.nodes ?? {})
    .filter(({ type, phase }) => type === 'Pod' && (phase === 'Failed' || phase === 'Error'))
    .sort((a, b) => (a.finishedAt ?? '').localeCompare(b.finishedAt ?? ''))
    .at(-1);
  if (!last) {
    return { wasTerminated: false, reason: status?.message ?? null };
  }
  const { key, isDriver } = taskOfNode(last.name);
  // The launcher exits with 1 whatever the step's own status was.
  const said = last.message?.replace(/^main: /, '').replace(/^Error \(exit code \d+\)$/, '');
  const what = key === 'root' && isDriver ? 'The run' : `The step "${key}"`;
  const cause = `${what} ${isDriver ? 'could not be started' : 'failed'}${said ? ` (${said})` : ''}`;
  return {
    wasTerminated: false,
    reason: `${cause}; ${what === 'The run' ? 'see its first pod in Kubeflow Pipelines' : 'see its log'}.`
  };
}

/** The newest pod of a task: the step's own, else its driver's. */
export function podOfTask(pods: V1Pod[], key: string): { name: string; isDriver: boolean } | null {
  const found = pods
    .map(({ metadata }) => ({
      name: metadata!.name!,
      created: createdAt({ metadata }),
      ...taskOfNode(metadata?.annotations?.[NODE_NAME] ?? '')
    }))
    .filter(pod => pod.key === key)
    .sort((a, b) => a.created - b.created || Number(b.isDriver) - Number(a.isDriver));
  return found.at(-1) ?? null;
}

/** A node is named like `run(0).root(0).train(0).executor(0)` or `run.root.train-driver`. */
function taskOfNode(name: string): { key: string; isDriver: boolean } {
  const parts = name.replace(/\([^)]*\)/g, '').split('.');
  const last = parts.at(-1)!;
  return last === 'executor'
    ? { key: parts.at(-2) ?? '', isDriver: false }
    : { key: last.replace(/-driver$/, ''), isDriver: last.endsWith('-driver') };
}
