import type { V1PersistentVolumeClaim, V1Secret } from '@kubernetes/client-node';
import { isOutage, type SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import { claimsOf } from '../../core/kubernetes/objects';
import {
  type IEstate,
  type SecretKeys,
  secretsNamedBy,
  suitsJobs
} from '../../core/secrets/inheritance';
import { type IPodDefault, selects } from '../../core/workloads/pod-defaults';
import { memoizeFor } from '../io/memo';
import { tolerating } from '../kubernetes/client';
import { servesOneNode } from '../targets/cluster/claims';
import type { ClusterTarget } from '../targets/cluster/cluster';

/** The panel plans after each pause in typing, and a running pod's spec does not change. */
const FRESH_MS = 20_000;

export interface IServerEstate extends IEstate {
  pullSecrets: string[];
  warnings: string[];
}

const asked = new WeakMap<ClusterTarget, Map<string, () => Promise<unknown>>>();

/** What the server's own pod could pass on. Null where the server is not in that namespace. */
export async function readEstate(
  home: ClusterTarget,
  steps: Step[]
): Promise<IServerEstate | null> {
  const own = await home.namespace.serverPod();
  if (!own) {
    return null;
  }
  const { pod, container } = own;
  const server = { ...container, volumes: pod.spec!.volumes };
  const podDefaults = await lately(home, 'PodDefaults', async () => {
    const all = (await home.training.podDefaults()) ?? [];
    const suitable = all.filter(one => selects(one, pod.metadata?.labels) && suitsJobs(one));
    const ties = await Promise.all(suitable.map(one => tiesToNode(home, one)));
    return suitable.filter((_, at) => !ties[at]);
  });
  const inherited = [server, ...podDefaults.map(({ spec = {} }) => spec)].flatMap(secretsNamedBy);
  const chosen = steps.flatMap(({ compute: { burst, secrets } }) =>
    secrets.flatMap(({ name, path, key }) => (burst || path || key || !name ? [] : name))
  );
  const keys: SecretKeys = new Map();
  await Promise.all(
    [...new Set([...inherited, ...chosen])].map(async name => {
      const found = await lately(home, `Secret ${name}`, () => keysOf(home, name));
      return found !== undefined && keys.set(name, found);
    })
  );
  const unread = (container.envFrom ?? []).flatMap(({ secretRef: { name = '' } = {} }) =>
    keys.get(name) === null ? name : []
  );
  return {
    server,
    podDefaults,
    keys,
    pullSecrets: pod.spec!.imagePullSecrets?.flatMap(({ name }) => name ?? []) ?? [],
    warnings: unread.map(
      name =>
        `This account may not read the server's Secret "${name}", so jobs do not inherit its variables; send those that they need by name.`
    )
  };
}

/** `compile` still prints when the cluster is away, and a run is refused by its own checks. */
export function unlessAway<T>(work: Promise<T>, onAway: (error: SlipwayError) => void) {
  return work.catch((error: unknown) => {
    if (!isOutage(error)) {
      throw error;
    }
    onAway(error);
    return null;
  });
}

/** Undefined where it does not exist, and null where it may not be read. */
async function keysOf({ client }: ClusterTarget, name: string) {
  const read = client.get<V1Secret>('secrets', name);
  return tolerating(
    [403],
    read.then(secret => (secret ? Object.keys(secret.data ?? {}) : undefined))
  );
}

/** Every job would have to run beside the server, whether or not it reads that claim. */
async function tiesToNode({ client }: ClusterTarget, { spec = {} }: IPodDefault): Promise<boolean> {
  const claims = await Promise.all(
    claimsOf(spec).map(name =>
      tolerating([403], client.get<V1PersistentVolumeClaim>('persistentvolumeclaims', name))
    )
  );
  return claims.some(claim => claim && servesOneNode(claim));
}

function lately<T>(home: ClusterTarget, what: string, read: () => Promise<T>): Promise<T> {
  const known = asked.get(home) ?? new Map<string, () => Promise<unknown>>();
  asked.set(home, known.set(what, known.get(what) ?? memoizeFor(FRESH_MS, read)));
  return known.get(what)!() as Promise<T>;
}
