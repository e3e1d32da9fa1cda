import type { V1Pod, V1ResourceQuota } from '@kubernetes/client-node';
import type { GaugeName, QuotaRow, Share } from '../../contract/resources';
import { parseQuantity } from '../kubernetes/quantity';
import { type Amounts, isExtended, isGpu, toNumber } from '../room/amounts';
import { countsPods, heldOf, resourceOf } from '../room/charges';
import { scopesOf } from '../room/scopes';

/** Stands for the namespace where it has no quota, so that the same sums give its requests. */
export const NO_QUOTA: V1ResourceQuota = {};
const ALWAYS_SHOWN = ['requests.cpu', 'requests.memory', 'pods'];

/** As `kubectl describe quota` has them, GPUs first. Use that is not counted yet is null. */
export function quotaRows(quotas: V1ResourceQuota[]): QuotaRow[] {
  const rows = quotas.flatMap(quota => {
    const scopes = scopesOf(quota).map(({ scopeName, operator, values = [] }) =>
      [scopeName, ...(operator === 'Exists' ? [] : [operator]), ...values].join(' ')
    );
    return Object.entries(quota.status?.hard ?? quota.spec?.hard ?? {}).map(([resource, hard]) => ({
      quota: quota.metadata!.name!,
      resource,
      used: parseQuantity(quota.status?.used?.[resource] ?? ''),
      hard: parseQuantity(hard),
      scopes,
      inert: isInert(resource)
    }));
  });
  return rows.sort(byImportance);
}

/** The requests in use. Without the pods, their use is unknown. */
export function requestRows(pods: Iterable<V1Pod> | null, alsoShown: string[] = []): QuotaRow[] {
  const totals = new Map([...ALWAYS_SHOWN, ...alsoShown].map(key => [key, 0n]));
  for (const pod of pods ?? []) {
    const charge = heldOf(NO_QUOTA, pod);
    for (const key in charge) {
      if (isRequest(key)) {
        totals.set(key, (totals.get(key) ?? 0n) + charge[key]!);
      }
    }
  }
  return [...totals]
    .map(([resource, total]) => ({
      quota: null,
      resource,
      used: pods && toNumber(total),
      hard: null,
      scopes: [],
      inert: false
    }))
    .sort(byImportance);
}

/** The parts of `need` that have a gauge. */
export function sharesOf(quota: V1ResourceQuota, need: Amounts): Share[] {
  const hard = quota.status?.hard ?? quota.spec?.hard ?? {};
  return Object.entries(need)
    .filter(([key, amount]) => amount && (quota === NO_QUOTA ? isRequest(key) : key in hard))
    .map(([resource, amount]) => ({
      quota: quota.metadata?.name ?? null,
      resource,
      amount: toNumber(amount!)
    }));
}

export function shareOf(shares: Share[] | null | undefined, gauge: GaugeName): number {
  return (
    shares?.find(({ quota, resource }) => quota === gauge.quota && resource === gauge.resource)
      ?.amount ?? 0
  );
}

/** For each resource, the row with the least room among the quotas that hold for every pod. */
export function tightest(rows: QuotaRow[]): QuotaRow[] {
  const room = ({ hard, used }: QuotaRow) => hard! - (used ?? 0);
  const found = new Map<string, QuotaRow>();
  for (const row of rows.filter(one => one.hard !== null && !one.inert && !one.scopes.length)) {
    const key = row.resource.replace(/^requests\./, '');
    const other = found.get(key);
    found.set(key, other && room(other) <= room(row) ? other : row);
  }
  return [...found.values()];
}

export function isBytes(key: string): boolean {
  return /(^|\.)(memory|storage|ephemeral-storage|hugepages-[^/]+)$/.test(key) && !isCount(key);
}

/** The storage class of a key such as `fast.storageclass.storage.k8s.io/requests.storage`. */
export function storageClassOf(key: string): string | undefined {
  return /^(.+)\.storageclass\.storage\.k8s\.io\//.exec(key)?.[1];
}

function isCount(key: string): boolean {
  return key.startsWith('count/');
}

function isRequest(key: string): boolean {
  return key === 'pods' || key.startsWith('requests.');
}

function isInert(key: string): boolean {
  return !isCount(key) && !countsPods(key) && isExtended(resourceOf(key)) && !/k8s\.io\//.test(key);
}

function byImportance(a: QuotaRow, b: QuotaRow): number {
  const rank = ({ resource, inert }: QuotaRow) =>
    inert
      ? 5
      : [
          isGpu(resource),
          /cpu$/.test(resource),
          /memory$/.test(resource),
          isBytes(resource),
          true
        ].indexOf(true);
  const isLimit = ({ resource }: QuotaRow) => Number(resource.startsWith('limits.'));
  return (
    rank(a) - rank(b) ||
    isLimit(a) - isLimit(b) ||
    a.resource.localeCompare(b.resource) ||
    (a.quota ?? '').localeCompare(b.quota ?? '')
  );
}
