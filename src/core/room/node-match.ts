import type {
  V1Node,
  V1NodeSelectorTerm,
  V1PodSpec,
  V1Taint,
  V1Toleration
} from '@kubernetes/client-node';
import { satisfies } from './requirements';

/** Kubernetes sets these while a node is cordoned, starting or in trouble. */
const PASSING_TAINT = /^node\.(cloudprovider\.)?kubernetes\.io\//;

export function hasLabels(node: V1Node, labels: Record<string, string> = {}): boolean {
  return Object.entries(labels).every(([key, value]) => node.metadata?.labels?.[key] === value);
}

export function requiredTerms(spec: V1PodSpec): V1NodeSelectorTerm[] | undefined {
  return spec.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution
    ?.nodeSelectorTerms;
}

export function meetsAffinity({ metadata }: V1Node, spec: V1PodSpec): boolean {
  const meets = ({ matchExpressions = [], matchFields = [] }: V1NodeSelectorTerm) =>
    matchExpressions.length + matchFields.length > 0 &&
    matchExpressions.every(rule => satisfies(metadata?.labels?.[rule.key], rule)) &&
    matchFields.every(rule => rule.key === 'metadata.name' && satisfies(metadata?.name, rule));
  return requiredTerms(spec)?.some(meets) ?? true;
}

/** The taints that keep the pod off this node for good. */
export function barringTaints(node: V1Node, spec: V1PodSpec): V1Taint[] {
  return untolerated(node.spec?.taints ?? [], spec).filter(({ key }) => !PASSING_TAINT.test(key));
}

/** Why the node takes no such pod for the moment. */
export function outage(node: V1Node, spec: V1PodSpec): 'cordoned' | 'not ready' | null {
  // The taints follow the node's state only after a moment.
  const taint = (name: string) => ({ key: `node.kubernetes.io/${name}`, effect: 'NoSchedule' });
  if (node.spec?.unschedulable && untolerated([taint('unschedulable')], spec).length) {
    return 'cordoned';
  }
  const isReady = node.status?.conditions?.some(it => it.type === 'Ready' && it.status === 'True');
  const taints = [...(node.spec?.taints ?? []), ...(isReady ? [] : [taint('not-ready')])];
  return untolerated(taints, spec).some(({ key }) => PASSING_TAINT.test(key)) ? 'not ready' : null;
}

function untolerated(taints: V1Taint[], { tolerations = [] }: V1PodSpec): V1Taint[] {
  return taints.filter(
    taint => taint.effect !== 'PreferNoSchedule' && !tolerations.some(it => tolerates(it, taint))
  );
}

function tolerates({ key, operator, value = '', effect }: V1Toleration, taint: V1Taint): boolean {
  return (
    (!effect || effect === taint.effect) &&
    (!key || key === taint.key) &&
    (operator === 'Exists' || value === (taint.value ?? ''))
  );
}
