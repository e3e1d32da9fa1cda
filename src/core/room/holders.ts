import type { V1Pod } from '@kubernetes/client-node';
import { counted } from '../format';
import { LABELS } from '../kubernetes/names';
import { total } from './amounts';
import type { IScale } from './wording';

const MOST_NAMED = 3;
/** Labels that name what the user started, the outermost first. */
const OWNER_LABELS = [
  LABELS.run,
  'training.kubeflow.org/job-name',
  'jobset.sigs.k8s.io/jobset-name'
];

export interface IHolder {
  name: string;
  amount: bigint;
}

/** What a user knows a pod as. */
export function holderName({ metadata = {} }: V1Pod): string {
  const { labels = {}, ownerReferences = [] } = metadata;
  const labelled = OWNER_LABELS.map(label => labels[label]).find(Boolean);
  if (labelled) {
    return labelled;
  }
  if (labels['notebook-name']) {
    return `notebook server ${labels['notebook-name']}`;
  }
  const owner = ownerReferences.find(({ controller }) => controller);
  if (owner?.kind === 'ReplicaSet') {
    // A Deployment names its ReplicaSets after itself and this hash.
    return owner.name.replace(`-${labels['pod-template-hash']}`, '');
  }
  return owner && owner.kind !== 'Node' ? owner.name : `pod ${metadata.name}`;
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
