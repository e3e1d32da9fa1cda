import type { V1Affinity } from '@kubernetes/client-node';

const REQUIRED = 'requiredDuringSchedulingIgnoredDuringExecution';

export function onNode(name: string): V1Affinity {
  const matchFields = [{ key: 'metadata.name', operator: 'In', values: [name] }];
  return { nodeAffinity: { [REQUIRED]: { nodeSelectorTerms: [{ matchFields }] } } };
}

/** Pods with these labels go to whichever node the first of them does. */
export function together(matchLabels: Record<string, string>): V1Affinity {
  const term = { labelSelector: { matchLabels }, topologyKey: 'kubernetes.io/hostname' };
  return { podAffinity: { [REQUIRED]: [term] } };
}

/** The user's affinity, narrowed by one of ours. */
export function joinAffinities(
  chosen: V1Affinity | undefined,
  ours: V1Affinity | undefined
): V1Affinity | undefined {
  if (!chosen || !Object.keys(chosen).length) {
    return ours;
  }
  const joined = { ...chosen };
  const [pinned] = ours?.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [];
  if (pinned) {
    // Terms are alternatives, so ours must be part of each.
    const terms = chosen.nodeAffinity?.[REQUIRED]?.nodeSelectorTerms ?? [{}];
    const nodeSelectorTerms = terms.map(term => ({
      ...term,
      matchFields: [...(term.matchFields ?? []), ...(pinned.matchFields ?? [])]
    }));
    joined.nodeAffinity = { ...chosen.nodeAffinity, [REQUIRED]: { nodeSelectorTerms } };
  }
  const beside = ours?.podAffinity?.[REQUIRED];
  if (beside) {
    const terms = [...(chosen.podAffinity?.[REQUIRED] ?? []), ...beside];
    joined.podAffinity = { ...chosen.podAffinity, [REQUIRED]: terms };
  }
  return joined;
}
