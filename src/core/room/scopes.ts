import type {
  V1PodAffinityTerm,
  V1ResourceQuota,
  V1ScopedResourceSelectorRequirement as Scope
} from '@kubernetes/client-node';
import type { ISizedPod } from './pod-cost';
import { satisfies } from './requirements';

const SCOPES: Record<string, (pod: ISizedPod, scope: Scope) => boolean> = {
  Terminating: isTerminating,
  NotTerminating: pod => !isTerminating(pod),
  BestEffort: isBestEffort,
  NotBestEffort: pod => !isBestEffort(pod),
  PriorityClass: ({ spec }, scope) => satisfies(spec.priorityClassName || undefined, scope),
  CrossNamespacePodAffinity: looksAtOtherNamespaces,
  VolumeAttributesClass: () => false
};

export function scopesOf({ spec }: V1ResourceQuota): Scope[] {
  return [
    ...(spec?.scopes ?? []).map(scopeName => ({ scopeName, operator: 'Exists' })),
    ...(spec?.scopeSelector?.matchExpressions ?? [])
  ];
}

export function hasUnknownScope(quota: V1ResourceQuota): boolean {
  return scopesOf(quota).some(({ scopeName }) => !(scopeName in SCOPES));
}

export function covers(quota: V1ResourceQuota, pod: ISizedPod): boolean {
  return scopesOf(quota).every(scope => SCOPES[scope.scopeName]?.(pod, scope));
}

function isTerminating({ spec }: ISizedPod): boolean {
  return typeof spec.activeDeadlineSeconds === 'number';
}

function isBestEffort({ containers, own }: ISizedPod): boolean {
  return (own ? [own] : containers)
    .flatMap(({ requests, limits }) => [requests, limits])
    .every(({ cpu, memory }) => !cpu && !memory);
}

function looksAtOtherNamespaces({ spec }: ISizedPod): boolean {
  const terms = [spec.affinity?.podAffinity, spec.affinity?.podAntiAffinity].flatMap(
    (rules): V1PodAffinityTerm[] => [
      ...(rules?.requiredDuringSchedulingIgnoredDuringExecution ?? []),
      ...(rules?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(
        it => it.podAffinityTerm
      )
    ]
  );
  return terms.some(term => term.namespaces?.length || term.namespaceSelector);
}
