import type { V1Node } from '@kubernetes/client-node';

const GROUPS = ['karpenter.sh', 'autoscaling.x-k8s.io', 'auto.gke.io'];
/** Labels, annotations and taints that only an autoscaler leaves on a node. */
const MARK = /^(karpenter\.sh|cluster-autoscaler\.kubernetes\.io)\/|ClusterAutoscaler$/;
/** A cloud's node pools, which its autoscaler may grow unseen. */
const POOL_LABELS = [
  'cloud.google.com/gke-nodepool',
  'eks.amazonaws.com/nodegroup',
  'alpha.eksctl.io/nodegroup-name',
  'kubernetes.azure.com/agentpool',
  'doks.digitalocean.com/node-pool',
  'node.openshift.io/os_id'
];

export function bearsAutoscalerMark({ metadata, spec }: V1Node): boolean {
  return [
    ...Object.keys({ ...metadata?.labels, ...metadata?.annotations }),
    ...(spec?.taints ?? []).map(({ key }) => key)
  ].some(key => MARK.test(key));
}

/** `status` is that of the Cluster Autoscaler's ConfigMap. */
export function mayAutoscale(
  nodes: V1Node[],
  apiGroups: string[],
  status: 'present' | 'absent' | 'hidden'
): boolean {
  const isPooled = ({ metadata }: V1Node) => POOL_LABELS.some(label => metadata?.labels?.[label]);
  return (
    status === 'present' ||
    apiGroups.some(group => GROUPS.includes(group)) ||
    (status === 'hidden' && nodes.some(isPooled))
  );
}
