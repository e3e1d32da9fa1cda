import type { V1Node, V1NodeSelectorTerm, V1Pod, V1PodSpec } from '@kubernetes/client-node';
import { counted, listed } from '../format';
import { type Amounts, entriesOf, left, ONE, peak, sum, toAmounts, total } from './amounts';
import { heldClause, holdersOf } from './holders';
import { barringTaints, hasLabels, meetsAffinity, outage, requiredTerms } from './node-match';
import { type IObstacle, never } from './obstacle';
import { hasEnded, type IPodGroup, type ISizedPod, podCost, sizePod } from './pod-cost';
import { findMisfit, type IMisfit, type IPlacing } from './placement';
import { scaleFor } from './wording';

export interface INodeRoom {
  node: V1Node;
  size: Amounts;
  free: Amounts;
  pods: V1Pod[];
}

interface IPodsToPlace extends IPlacing<INodeRoom> {
  spec: V1PodSpec;
}

/** Without pods, every node counts as empty. */
export function nodeRooms(nodes: V1Node[], pods: V1Pod[] = []): INodeRoom[] {
  const byNode = new Map(nodes.map(node => [node.metadata?.name, [] as V1Pod[]]));
  for (const pod of pods.filter(pod => !hasEnded(pod))) {
    byNode.get(pod.spec?.nodeName)?.push(pod);
  }
  return nodes.map(node => {
    const size = toAmounts(node.status?.allocatable);
    const own = byNode.get(node.metadata?.name)!;
    const used = sum(...own.map(pod => reserved(sizePod(pod.spec!))));
    const free = Object.fromEntries(
      entriesOf(size).map(([name, all]) => [name, left(all, used[name])])
    );
    return { node, size, free, pods: own };
  });
}

export function reserved(pod: ISizedPod): Amounts {
  return { ...podCost(pod).requests, pods: ONE };
}

export function nodeObstacle(
  groups: IPodGroup[],
  rooms: INodeRoom[],
  home: string
): IObstacle | null {
  const placings = groups.map(({ pod, count }) => ({
    spec: pod.spec,
    cost: reserved(pod),
    count,
    nodes: chosen(rooms, pod.spec).filter(({ node }) => !barringTaints(node, pod.spec).length)
  }));
  const homeless = placings.find(({ nodes }) => nodes.length === 0);
  if (homeless) {
    return never(() => barred(placings, homeless, rooms) ?? unmatched(homeless.spec, rooms));
  }
  const tooLarge = findMisfit(placings, ({ size }) => size);
  if (tooLarge) {
    return never(() => {
      const taints = placings.map(placing => barred(placings, placing, rooms)).find(Boolean);
      return taints ?? tooLargeMessage(tooLarge, tooLarge.nodes.length < rooms.length);
    });
  }
  const inService = placings.map(placing => ({
    ...placing,
    nodes: placing.nodes.filter(({ node }) => !outage(node, placing.spec))
  }));
  if (findMisfit(inService, ({ size }) => size)) {
    return { verdict: 'busy', explain: () => outageMessage(placings) };
  }
  const full = findMisfit(inService, ({ free }) => free);
  return full && { verdict: 'busy', explain: () => fullMessage(full, home) };
}

function chosen(rooms: INodeRoom[], spec: V1PodSpec): INodeRoom[] {
  return rooms.filter(
    ({ node }) => hasLabels(node, spec.nodeSelector) && meetsAffinity(node, spec)
  );
}

/** Where taints are the cause: they bar every chosen node, or the job would fit without them. */
function barred(all: IPodsToPlace[], placing: IPodsToPlace, rooms: INodeRoom[]): string | null {
  const { spec, cost } = placing;
  const tolerant = all.map(other => ({ ...other, nodes: chosen(rooms, other.spec) }));
  if (placing.nodes.length && findMisfit(tolerant, ({ size }) => size)) {
    return null;
  }
  const nodes = chosen(rooms, spec);
  const large = nodes.filter(
    room => !findMisfit([{ cost, count: 1, nodes: [room] }], it => it.size)
  );
  const taints = (large.length ? large : nodes)
    .flatMap(({ node }) => barringTaints(node, spec))
    .map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`);
  return taints.length
    ? `The nodes that it needs have the taint ${listed([...new Set(taints)], 3)}. Add a toleration, or choose a profile that has one.`
    : null;
}

function unmatched(spec: V1PodSpec, rooms: INodeRoom[]): string {
  const labels = Object.entries(spec.nodeSelector ?? {});
  const matches = (some: typeof labels) =>
    rooms.some(({ node }) => hasLabels(node, Object.fromEntries(some)));
  if (matches(labels)) {
    const terms = listed((requiredTerms(spec) ?? []).map(termText), 2);
    return `No node${labels.length ? ' with the selected labels' : ''} meets the required affinity (${terms}). Change it, or choose another profile.`;
  }
  const absent = labels.filter(label => !matches([label]));
  const named = (absent.length ? absent : labels).map(label => label.join('='));
  return `No node has the label${named.length > 1 ? 's' : ''} ${listed(named)}. Change the node selector, or choose another profile.`;
}

function termText({ matchExpressions = [], matchFields = [] }: V1NodeSelectorTerm): string {
  return [...matchExpressions, ...matchFields]
    .map(
      ({ key, operator, values }) =>
        `${key} ${operator}${values?.length ? ` [${listed(values)}]` : ''}`
    )
    .join(' and ');
}

function tooLargeMessage(
  { resource, nodes, need, pods }: IMisfit<INodeRoom>,
  isSome: boolean
): string {
  const sizes = nodes.map(({ size }) => size[resource] ?? 0n);
  const largest = peak(...nodes.map(({ size }) => size))[resource] ?? 0n;
  const usable = isSome ? ' that it may use' : '';
  const fix = 'Ask for less, or choose another profile.';
  if (!pods) {
    const { full, bare } = scaleFor(resource, need, total(sizes));
    return `Needs ${full(need)}; the nodes${usable} have ${bare(total(sizes))} in all. ${fix}`;
  }
  const { full, bare } = scaleFor(resource, pods.each, largest);
  if (pods.places > 0) {
    return `Needs ${counted(pods.count, 'pod')}${resource === 'pods' ? '' : ` with ${full(pods.each)} each`}; the cluster's nodes${usable} have room for ${pods.places} even when empty. ${fix}`;
  }
  const fact =
    largest === 0n
      ? `no node${usable} has any`
      : largest < pods.each
        ? `the largest node${usable} has ${bare(largest)}`
        : `no node${usable} has that together with the rest of its size`;
  return `Needs ${full(pods.each)} on one node; ${fact}. ${fix}`;
}

function outageMessage(placings: IPodsToPlace[]): string {
  const states = placings.flatMap(({ nodes, spec }) =>
    nodes.flatMap(({ node }) => {
      const state = outage(node, spec);
      return state ? `${node.metadata?.name} is ${state}` : [];
    })
  );
  return `Needs nodes that take no pods now: ${listed([...new Set(states)], 3)}.`;
}

function fullMessage({ resource, nodes, need, pods }: IMisfit<INodeRoom>, home: string): string {
  const [free, size] = (['free', 'size'] as const).map(side =>
    total(nodes.map(room => room[side][resource] ?? 0n))
  );
  const scale = scaleFor(resource, need, free, size);
  const holders = holdersOf(
    nodes.flatMap(room => room.pods),
    pod => reserved(sizePod(pod.spec!))[resource] ?? 0n,
    home
  );
  const fact =
    pods && free >= need
      ? `Needs ${counted(pods.count, 'pod')} with ${scale.full(pods.each)}${pods.count > 1 ? ' each' : ''}; the nodes have room for ${pods.places || 'none'} now`
      : `Needs ${scale.full(need)}; ${scale.free(free, size)} on the nodes`;
  return `${fact}${heldClause(holders, scale)}.`;
}
