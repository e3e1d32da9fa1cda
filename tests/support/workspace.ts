import type { Profile } from './cluster';

/** Istio is not in the testbed. Its policies are only read, so any schema will do. */
export function shareWith(profile: Profile, owner: string, roles: Record<string, string>): void {
  const name = 'authorizationpolicies.security.istio.io';
  const openAPIV3Schema = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };
  profile.apply({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name },
    spec: {
      group: 'security.istio.io',
      scope: 'Namespaced',
      names: { plural: 'authorizationpolicies', kind: 'AuthorizationPolicy' },
      versions: [{ name: 'v1beta1', served: true, storage: true, schema: { openAPIV3Schema } }]
    }
  });
  profile.kubectl('wait', `crd/${name}`, '--for=condition=Established');
  profile.kubectl('annotate', 'namespace', profile.name, `owner=${owner}`);
  profile.apply(
    ...Object.entries({ [owner]: 'admin', ...roles }).map(([user, role]) => ({
      apiVersion: 'security.istio.io/v1beta1',
      kind: 'AuthorizationPolicy',
      metadata: {
        name: `user-${user.replace(/\W/g, '-')}-clusterrole-${role}`,
        annotations: { user, role }
      }
    }))
  );
}

/** Lets the default-editor of `guest` work in `profile` with one of Kubeflow's roles. */
export function admit(profile: Profile, guest: Profile, role: 'edit' | 'view'): void {
  profile.apply({
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata: { name: `guest-${guest.name}` },
    roleRef: {
      apiGroup: 'rbac.authorization.k8s.io',
      kind: 'ClusterRole',
      name: `kubeflow-${role}`
    },
    subjects: [{ kind: 'ServiceAccount', name: 'default-editor', namespace: guest.name }]
  });
}

export function podDefault(name: string, desc: string, env: Record<string, string> = {}): object {
  return {
    apiVersion: 'kubeflow.org/v1alpha1',
    kind: 'PodDefault',
    metadata: { name },
    spec: {
      desc,
      selector: { matchLabels: { [name]: 'true' } },
      env: Object.entries(env).map(([variable, value]) => ({ name: variable, value }))
    }
  };
}
