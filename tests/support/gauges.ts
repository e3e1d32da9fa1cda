import { parseQuantity } from '../../src/core/kubernetes/quantity';
import { IMAGES, type Profile } from './cluster';

export type Sizes = Record<string, string>;

export function sleepingPod(limits: Sizes, more: object = {}) {
  const container = { name: 'main', image: IMAGES.plain, command: ['sleep', '600'] };
  return {
    restartPolicy: 'Never',
    terminationGracePeriodSeconds: 0,
    containers: [{ ...container, resources: { limits } }],
    ...more
  };
}

/** No node takes such a pod, so it holds quota without holding what other tests need. */
export const NOWHERE = { nodeSelector: { place: 'nowhere' } };

export function batchJob(name: string, pods: number, pod: object, more: object = {}) {
  const spec = { completionMode: 'Indexed', completions: pods, parallelism: pods, backoffLimit: 0 };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name },
    spec: { ...spec, template: { spec: pod }, ...more }
  };
}

/** What `kubectl describe quota` prints, as used and hard by resource. */
export function describedQuota(profile: Profile): Record<string, [number, number]> {
  const lines = profile
    .kubectl('describe', 'quota')
    .split(/^-+ +-+ +-+\n/m)[1]
    .trim()
    .split('\n');
  return Object.fromEntries(
    lines.map(line => {
      const [resource, used, hard] = line.split(/ +/);
      return [resource, [parseQuantity(used)!, parseQuantity(hard)!]];
    })
  );
}

/** Lets the profile's default-editor read these in the whole cluster. */
export function grantReading(profile: Profile, resources: string[]): void {
  const apiVersion = 'rbac.authorization.k8s.io/v1';
  const metadata = { name: `${profile.name}-${resources.join('-')}` };
  profile.apply(
    {
      apiVersion,
      kind: 'ClusterRole',
      metadata,
      rules: [{ apiGroups: ['', 'apps'], resources, verbs: ['get', 'list', 'watch'] }]
    },
    {
      apiVersion,
      kind: 'ClusterRoleBinding',
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: metadata.name },
      subjects: [{ kind: 'ServiceAccount', name: 'default-editor', namespace: profile.name }]
    }
  );
}
