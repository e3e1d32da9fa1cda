import type { V1NodeSelectorTerm, V1PodSpec } from '@kubernetes/client-node';
import { counted, listed } from '../format';
import { type Amounts, entriesOf, peak, total } from './amounts';
import { heldClause, holdersOf } from './holders';
import { barringTaints, hasLabels, outage, requiredTerms } from './node-match';
import { chosen, type INodeRoom, type IPodsToPlace, reserved } from './node-rooms';
import { findMisfit, type IMisfit } from './placement';
import { sizePod } from './pod-cost';
import { scaleFor } from './wording';

/** Where taints are the cause: they bar every chosen node, or the job would fit without them. */
export function taintMessage(
  all: IPodsToPlace[],
  placing: IPodsToPlace,
  rooms: INodeRoom[]
): string | null {
  const { spec, cost } = placing;
  const tolerant = all.map(other => ({ ...other, nodes: chosen(rooms, other.spec) }));
  if (placing.nodes.length && findMisfit(tolerant, ({ size }) => size)) {
    return null;
  }
  const nodes = chosen(rooms, spec);
  const large = nodes.filter(room => isLargeEnough(room, cost));
  const taints = (large.length ? large : nodes)
    .flatMap(({ node }) => barringTaints(node, spec))
    .map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`);
  return taints.length
    ? `The nodes that it needs have the taint ${listed([...new Set(taints)], 3)}. Add a toleration, or choose a profile that has one.`
    : null;
}

export function unmatchedMessage(spec: V1PodSpec, rooms: INodeRoom[]): string {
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

export function tooLargeMessage(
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
  const each = pods.cost[resource]!;
  const { full, bare } = scaleFor(resource, each, largest);
  if (pods.places > 0) {
    return `Needs ${counted(pods.count, 'pod')}${resource === 'pods' ? '' : ` with ${full(each)} each`}; the nodes${usable} have room for ${pods.places} even when empty. ${fix}`;
  }
  if (largest >= each) {
    const all = entriesOf(pods.cost)
      .filter(([name, amount]) => name !== 'pods' && amount > 0n)
      .map(([name, amount]) => scaleFor(name, amount).full(amount));
    return `Needs ${all.join(' and ')} on one node; no node${usable} has all of that. ${fix}`;
  }
  const fact = largest
    ? `the largest node${usable} has ${bare(largest)}`
    : `no node${usable} has any`;
  return `Needs ${full(each)} on one node; ${fact}. ${fix}`;
}

function isLargeEnough(room: INodeRoom, cost: Amounts): boolean {
  return entriesOf(cost).every(([resource, amount]) => amount <= (room.size[resource] ?? 0n));
}

export function outageMessage(placings: IPodsToPlace[]): string {
  const states = placings.flatMap(({ nodes, spec, cost }) =>
    nodes
      .filter(room => isLargeEnough(room, cost))
      .flatMap(({ node }) => {
        const state = outage(node, spec);
        return state ? `${node.metadata?.name} is ${state}` : [];
      })
  );
  return `Needs nodes that take no pods now: ${listed([...new Set(states)], 3)}.`;
}

export function fullMessage(
  { resource, nodes, need, pods }: IMisfit<INodeRoom>,
  home: string
): string {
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
      ? `Needs ${counted(pods.count, 'pod')} with ${scale.full(pods.cost[resource]!)}${pods.count > 1 ? ' each' : ''}; the nodes have room for ${pods.places || 'none'} now`
      : `Needs ${scale.full(need)}; ${scale.free(free, size)} on the nodes`;
  return `${fact}${heldClause(holders, scale)}.`;
}
