import type { KubernetesObject, V1Pod } from '@kubernetes/client-node';
import { clause } from '../kubernetes/clause';
import { observePod } from '../kubernetes/diagnosis';
import { explainRefusal, type IEvent } from '../kubernetes/events';
import type { IEngineSighting } from '../runs/engine';
import { NODE_NAME } from './executor';
import { taskKey } from './ir';

export const RUN_LABEL = 'pipeline/runid';
const ENDED = ['Succeeded', 'Failed', 'Error'];
const RETRY = 'choose Resume to go on from its finished steps';

export interface IWorkflowNode {
  name: string;
  type: string;
  phase?: string;
  message?: string;
}

export interface IWorkflow extends KubernetesObject {
  spec?: { activeDeadlineSeconds?: number; shutdown?: string };
  status?: {
    phase?: string;
    message?: string;
    nodes?: Record<string, IWorkflowNode>;
    compressedNodes?: string;
  };
}

/** Pipelines terminates a run by setting its deadline to zero. */
export function isTerminated({ spec, metadata }: IWorkflow): boolean {
  return (
    spec?.activeDeadlineSeconds === 0 || Boolean(spec?.shutdown ?? metadata?.deletionTimestamp)
  );
}

/** What Argo's Workflow and its unfinished pods say that the run's own records cannot. */
export function sightWorkflow(
  workflow: IWorkflow,
  pods: V1Pod[],
  events: IEvent[],
  steps: string[],
  now: number
): IEngineSighting {
  const { phase = '', message, nodes = {} } = workflow.status ?? {};
  const byKey = new Map(steps.map(id => [taskKey(id), id]));
  const podsByNode = new Map(pods.map(pod => [pod.metadata?.annotations?.[NODE_NAME], pod]));
  const seen = Object.values(nodes)
    .filter(node => node.type === 'Pod')
    .map(node => {
      const pod = podsByNode.get(node.name);
      const own = events.filter(event => event.about === pod?.metadata?.name);
      // Where Argo retries every template by default, each name has a count in brackets.
      const key = /^[^.]+\.root[^.]*\.([a-z0-9-]+)/.exec(node.name)?.[1] ?? '';
      return {
        node,
        step: byKey.get(key) ?? byKey.get(key.replace(/-driver$/, '')) ?? null,
        isDriver: !node.name.includes('.executor'),
        observed: pod && observePod(pod, now, own)
      };
    });

  // Argo 3.5 can leave a terminated Workflow running for good, though all of it has ended.
  const top = Object.values(nodes).find(({ name }) => !/[.(]/.test(name));
  if (ENDED.includes(phase) || (isTerminated(workflow) && ENDED.includes(top?.phase ?? ''))) {
    const failed = seen.findLast(({ node }) => node.phase === 'Failed' || node.phase === 'Error');
    const said = clause(failed?.node.message ?? message ?? 'no reason is given');
    const what = !failed ? 'Pipelines ended it' : failed.isDriver ? "Pipelines' driver failed" : '';
    return {
      end: {
        cancelled: isTerminated(workflow),
        step: failed?.step ?? null,
        reason:
          failed?.observed?.reason ??
          `${what || 'Its pod failed'} (${said}); see its log in Pipelines, or ${RETRY}.`
      },
      isStopping: false,
      waits: []
    };
  }
  return {
    end: null,
    isStopping: isTerminated(workflow),
    waits: seen
      .filter(({ node }) => node.phase === 'Pending' || node.phase === 'Running')
      .map(({ node, step, observed }) => ({
        step,
        hopeless: observed?.hopeless ?? false,
        // Argo keeps trying a pod that the cluster refuses, and says why only here.
        reason: observed
          ? observed.reason
          : node.message?.includes('forbidden')
            ? explainRefusal(node.message)
            : null
      }))
  };
}
