import type {
  KubernetesListObject,
  KubernetesObject,
  V1APIGroup,
  V1PersistentVolumeClaim,
  V1ResourceQuota
} from '@kubernetes/client-node';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Holder, Holders, Owner } from '../../contract/resources';
import { parseQuantity } from '../../core/kubernetes/quantity';
import { NO_QUOTA, storageClassOf } from '../../core/resources/gauges';
import { ownerOf } from '../../core/resources/owners';
import { toNumber } from '../../core/room/amounts';
import { countsPods, heldOf, resourceOf } from '../../core/room/charges';
import { KINDS } from '../../core/workloads/kinds';
import { type KubernetesClient, KubernetesError, METADATA_ONLY } from '../kubernetes/client';
import { worstOf } from '../kubernetes/mirror';
import type { Mirrors } from './mirrors';
import { type IWant, needIn } from './wants';

const MOST_HOLDERS = 50;
const WORKLOADS = [...Object.values(KINDS).map(({ title }) => title), 'Notebook'];
const SERVICE_TYPES: Record<string, string[] | undefined> = {
  'services.loadbalancers': ['LoadBalancer'],
  'services.nodeports': ['NodePort', 'LoadBalancer']
};

/** Who holds one gauge's resource, and who waits for it. */
export async function holdersOf(
  client: KubernetesClient,
  mirrors: Mirrors,
  wants: IWant[],
  { quota: name, resource }: { quota?: string; resource: string }
): Promise<Holders> {
  const quota = name === undefined ? NO_QUOTA : mirrors.quotas.get(name);
  if (!quota || (name !== undefined && !Object.hasOwn(quota.spec?.hard ?? {}, resource))) {
    throw new SlipwayError(
      'not-found',
      `Namespace "${client.namespace}" has no quota "${name}" of ${resource}; it may have been changed.`
    );
  }
  if (quota === NO_QUOTA || countsPods(resource)) {
    const { missing } = worstOf([mirrors.pods]);
    return largest(podHolders(mirrors, wants, quota, resource), 0, missing);
  }
  try {
    return await objectHolders(client, mirrors, resource);
  } catch (error) {
    const status = error instanceof KubernetesError ? error.status : 0;
    const why = status === 403 ? 'forbidden' : status === 404 ? 'absent' : 'unreachable';
    return largest([], 0, { why, message: messageOf(error) });
  }
}

function podHolders(mirrors: Mirrors, wants: IWant[], quota: V1ResourceQuota, key: string) {
  const sums = new Map<string, Owner & Record<'amount' | 'pending' | 'waiting', bigint>>();
  const sumOf = (owner: Owner) => {
    const id = `${owner.title}/${owner.name}`;
    sums.set(id, sums.get(id) ?? { ...owner, amount: 0n, pending: 0n, waiting: 0n });
    return sums.get(id)!;
  };
  for (const pod of mirrors.pods.all ?? []) {
    const held = heldOf(quota, pod)[key];
    if (held) {
      const own = sumOf(ownerOf('Pod', pod, mirrors.find));
      own.amount += held;
      own.pending += pod.status?.phase === 'Pending' ? held : 0n;
    }
  }
  for (const { owner, demand } of wants) {
    const needed = needIn(mirrors, quota, demand)[key];
    if (needed) {
      sumOf(owner).waiting += needed;
    }
  }
  return [...sums.values()].map(({ amount, pending, waiting, ...owner }) => ({
    ...owner,
    amount: toNumber(amount),
    pending: toNumber(pending),
    waiting: toNumber(waiting)
  }));
}

async function objectHolders(
  client: KubernetesClient,
  mirrors: Mirrors,
  key: string
): Promise<Holders> {
  const storageClass = storageClassOf(key);
  if (storageClass !== undefined || key === 'requests.storage') {
    const claims = await client.list<V1PersistentVolumeClaim>('persistentvolumeclaims');
    const size = ({ spec }: V1PersistentVolumeClaim) =>
      key.endsWith('.storage') ? (parseQuantity(spec?.resources?.requests?.storage ?? '') ?? 0) : 1;
    return largest(
      claims
        .filter(({ spec }) => storageClass === undefined || spec?.storageClassName === storageClass)
        .map(claim => counted(claim, size(claim)))
    );
  }
  const types = SERVICE_TYPES[key];
  if (types) {
    const services = await client.list<KubernetesObject & { spec: { type: string; ports?: [] } }>(
      'services'
    );
    return largest(
      services
        .filter(({ spec }) => types.includes(spec.type))
        .map(one => counted(one, key.endsWith('ports') ? (one.spec.ports?.length ?? 0) : 1))
    );
  }
  const [plural, ...rest] = resourceOf(key).split('.');
  const title = WORKLOADS.find(one => `${one.toLowerCase()}s` === plural);
  const group = encodeURIComponent(rest.join('.'));
  const api = group
    ? `apis/${(await client.json<V1APIGroup>('GET', `/apis/${group}`)).preferredVersion?.groupVersion}`
    : 'api/v1';
  const { items, metadata } = await client.json<KubernetesListObject<KubernetesObject>>(
    'GET',
    `/${api}/namespaces/${client.namespace}/${encodeURIComponent(plural)}`,
    { headers: METADATA_ONLY.list, query: { limit: String(MOST_HOLDERS) } }
  );
  return largest(
    (items ?? []).map(object => {
      const owner = title && ownerOf(title, object, mirrors.find);
      // An owner of several would be listed for each.
      const isItself = owner && (owner.job ?? owner).name === object.metadata?.name;
      return { ...counted(object, 1), ...(isItself && owner) };
    }),
    metadata?.remainingItemCount
  );
}

function counted({ metadata }: KubernetesObject, amount: number): Holder {
  return { kind: 'other', title: '', name: metadata!.name!, amount, pending: 0, waiting: 0 };
}

function largest(all: Holder[], unread = 0, missing: Holders['missing'] = null): Holders {
  const holders = all
    .sort((a, b) => b.amount - a.amount || b.waiting - a.waiting || (a.name < b.name ? -1 : 1))
    .slice(0, MOST_HOLDERS);
  return { holders, others: all.length - holders.length + unread, missing };
}
