import type { V1ResourceQuota } from '@kubernetes/client-node';
import type { TargetHealth } from '../../contract/burst';
import type { Check } from '../../contract/connection';
import { entriesOf, left, toAmounts, toNumber } from '../../core/room/amounts';
import { hardOf } from '../../core/room/quotas';
import { scopesOf } from '../../core/room/scopes';
import { causeAndFix, checked } from '../doctor/checks';
import { type KubernetesClient, tolerating } from '../kubernetes/client';
import { checkCredentials, checkRights, type Rights } from '../targets/cluster/checks';
import type { Site } from './site';

/** docs/admin.md has the same list as a Role. */
const RIGHTS: Rights = [
  ['batch', 'jobs', ['create', 'get', 'patch', 'delete']],
  ['', 'pods', ['list']],
  ['', 'pods/log', ['get']],
  ['', 'services', ['create']],
  ['', 'secrets', ['create', 'patch', 'delete']]
];

/** With `writes`, it also tries whether the store takes an object. */
export async function healthOf(open: () => Promise<Site>, writes = false): Promise<TargetHealth> {
  let site: Site;
  try {
    site = await open();
  } catch (error) {
    const check: Check = { name: 'Burst target', status: 'failed', ...causeAndFix(error) };
    return { status: 'failed', checks: [check], quota: null };
  }
  const { client, options, definition } = site;
  let notes: string[] = [];
  const [credentials, store] = await Promise.all([
    checkCredentials(client),
    checked('Store', async () => {
      notes = await site.checkStore();
      await (writes && site.exchange.probe());
      return `${definition.store.uri} at ${definition.store.endpoint} can be ${writes ? 'written' : 'listed'}`;
    })
  ]);
  const answers = credentials.status === 'ok';
  const namespaceFrom = definition.secret
    ? `"remote-namespace" in the Secret "${definition.secret}"`
    : "the context's namespace";
  const fix = `check ${namespaceFrom}, or ask that cluster's admin for these rights`;
  const [rights, quota] = answers
    ? await Promise.all([checkRights(client, RIGHTS, fix), quotaOf(client).catch(() => null)])
    : [null, null];
  const image: Check = options.defaultImage
    ? { name: 'Default image', status: 'ok', detail: options.defaultImage, fix: null }
    : {
        name: 'Default image',
        status: 'skipped',
        detail: 'There is none.',
        fix: `Name an image for each run${definition.secret ? ', or add the key "default-image"' : ''}.`
      };
  const warn =
    (name: string) =>
    (note: string): Check => ({ name, status: 'warning', ...causeAndFix(note) });
  const checks = [
    credentials,
    ...site.trustNotes().map(warn('TLS')),
    ...(rights ? [rights] : []),
    store,
    ...notes.map(warn('Store access')),
    image
  ];
  const has = (status: Check['status']) => checks.some(check => check.status === status);
  return { status: has('failed') ? 'failed' : has('warning') ? 'warning' : 'ok', checks, quota };
}

async function quotaOf(client: KubernetesClient): Promise<TargetHealth['quota']> {
  const quotas = await tolerating([403], client.list<V1ResourceQuota>('resourcequotas'));
  const tightest = new Map<string, { used: bigint; hard: bigint }>();
  // One with scopes holds for some jobs only, and the checks of a run look at that.
  for (const quota of quotas?.filter(one => !scopesOf(one).length) ?? []) {
    const counted = toAmounts(quota.status?.used);
    for (const [resource, hard] of entriesOf(hardOf(quota))) {
      const [used, other] = [counted[resource], tightest.get(resource)];
      if (used !== undefined && (!other || left(hard, used) < left(other.hard, other.used))) {
        tightest.set(resource, { used, hard });
      }
    }
  }
  return (
    quotas &&
    [...tightest].map(([resource, { used, hard }]) => ({
      resource,
      used: toNumber(used),
      hard: toNumber(hard)
    }))
  );
}
