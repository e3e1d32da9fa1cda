import type { KubernetesObject } from '@kubernetes/client-node';
import type { Member } from '../../contract/sharing';

const RANKS = ['owner', 'admin', 'edit', 'view'];

/** `grants` are RoleBindings or AuthorizationPolicies; Kubeflow annotates those that it makes for people. */
export function membersOf(
  namespace: KubernetesObject | null,
  grants: KubernetesObject[]
): Member[] {
  const rank = ({ role }: Member) => (RANKS.indexOf(role) + RANKS.length + 1) % (RANKS.length + 1);
  const all = [
    { user: namespace?.metadata?.annotations?.owner ?? '', role: 'owner' },
    ...grants.map(({ metadata }) => ({
      user: metadata?.annotations?.user ?? '',
      role: metadata?.annotations?.role?.replace(/^kubeflow-/, '') ?? ''
    }))
  ]
    .filter(({ user, role }) => user && role)
    .sort((a, b) => rank(a) - rank(b) || a.user.localeCompare(b.user));
  return all.filter(({ user }, at) => all.findIndex(other => other.user === user) === at);
}
