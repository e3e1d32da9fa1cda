import type { KubernetesObject } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import type { Sharing } from '../../contract/sharing';
import { membersOf } from '../../core/sharing/members';
import { KubernetesClient, METADATA_ONLY, tolerating } from '../kubernetes/client';
import { kubeflowSite } from '../managed/site';
import type { ClusterLink } from '../server/cluster-link';
import type { ClusterTarget } from '../targets/cluster/cluster';

const MOST_NAMESPACES = 300;
const AT_ONCE = 8;

export async function describeSharing(cluster: ClusterLink): Promise<Sharing> {
  const target = cluster.require();
  const { client } = target;
  const path = `/api/v1/namespaces/${client.namespace}`;
  const [namespace, bindings, policies, site, usable] = await Promise.all([
    tolerating([403, 404], client.json<KubernetesObject>('GET', path)),
    tolerating([403], client.list<KubernetesObject>('rolebindings')),
    // A stock account may read these, but not the RoleBindings.
    tolerating([403, 404], client.list<KubernetesObject>('authorizationpolicies')),
    kubeflowSite(target),
    usableNamespaces(target, await cluster.knownNamespaces())
  ]);
  const message = `Contributors cannot be listed: this account may not read RoleBindings in "${client.namespace}", and finds none of Istio's policies there.`;
  return {
    members: membersOf(namespace, [...(bindings ?? []), ...(policies ?? [])]),
    missing: (bindings ?? policies) ? null : { why: 'forbidden', message },
    manageUrl: site === null ? null : `${site}/manage-users?ns=${client.namespace}`,
    ...usable
  };
}

async function usableNamespaces(
  { host, client }: ClusterTarget,
  known: string[]
): Promise<Pick<Sharing, 'namespaces' | 'isComplete'>> {
  const listed = await tolerating(
    [403],
    client.json<{ items: KubernetesObject[] }>('GET', '/api/v1/namespaces', {
      headers: METADATA_ONLY.list
    })
  );
  const existing = listed?.items.map(({ metadata }) => metadata!.name!);
  const stillThere = known.filter(name => existing?.includes(name) ?? true);
  const candidates = [...new Set([...stillThere, ...(existing ?? [])])];
  const usable = await pLimit(AT_ONCE).map(candidates.slice(0, MOST_NAMESPACES), async name => {
    const there = new KubernetesClient(host.env, client.context, name, client.credentials);
    return (await there.may('list', 'jobs')) ? name : [];
  });
  return {
    namespaces: [...new Set([client.namespace, ...usable.flat()])].sort(),
    isComplete: existing !== undefined && candidates.length <= MOST_NAMESPACES
  };
}
