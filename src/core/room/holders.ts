import type { V1Pod } from '@kubernetes/client-node';
import { counted } from '../format';
import { ownerOf, WORKFLOW_LABEL } from '../resources/owners';
import { total } from './amounts';
import type { IScale } from './wording';

const MOST_NAMED = 3;

export interface IHolder {
  name: string;
  amount: bigint;
}

function holderName(pod: V1Pod): string {
  const { kind, name } = ownerOf('Pod', pod, () => undefined);
  const job = pod.metadata?.labels?.['training.kubeflow.org/job-name'];
  if (job && kind !== 'run') {
    return job;
  }
  if (kind === 'pipeline-run') {
    return `pipeline run ${pod.metadata?.labels?.[WORKFLOW_LABEL] ?? name}`;
  }
  return kind === 'notebook' ? `notebook server ${name}` : kind === 'pod' ? `pod ${name}` : name;
}

/** Largest first. Those of a namespace other than `home` are named with it. */
export function holdersOf(pods: V1Pod[], held: (pod: V1Pod) => bigint, home?: string): IHolder[] {
  const amounts = new Map<string, bigint>();
  for (const pod of pods) {
    const namespace = pod.metadata?.namespace;
    const name = holderName(pod) + (home && namespace !== home ? ` in ${namespace}` : '');
    amounts.set(name, (amounts.get(name) ?? 0n) + held(pod));
  }
  return [...amounts]
    .map(([name, amount]) => ({ name, amount }))
    .filter(({ amount }) => amount > 0n)
    .sort((a, b) => Number(b.amount - a.amount) || a.name.localeCompare(b.name));
}

/** Such as "; resnet-7 holds 3, bert-2 holds 1", or nothing where there are none. */
export function heldClause(holders: IHolder[], { bare }: IScale): string {
  const named = holders.length > MOST_NAMED + 1 ? holders.slice(0, MOST_NAMED) : holders;
  const others = holders.slice(named.length).map(({ amount }) => amount);
  const parts = [
    ...named.map(({ name, amount }) => `${name} holds ${bare(amount)}`),
    ...(others.length ? [`${counted(others.length, 'other')} hold ${bare(total(others))}`] : [])
  ];
  return parts.length ? `; ${parts.join(', ')}` : '';
}
