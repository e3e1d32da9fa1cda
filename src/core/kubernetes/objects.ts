import type { KubernetesObject, V1Pod, V1PodSpec } from '@kubernetes/client-node';

export function createdAt({ metadata }: Pick<KubernetesObject, 'metadata'>): number {
  return new Date(metadata?.creationTimestamp ?? 0).getTime();
}

export function hasEnded(pod: V1Pod): boolean {
  return ['Succeeded', 'Failed'].includes(pod.status?.phase ?? '');
}

export function claimsOf(spec: Pick<V1PodSpec, 'volumes'> | undefined): string[] {
  return spec?.volumes?.flatMap(volume => volume.persistentVolumeClaim?.claimName ?? []) ?? [];
}
