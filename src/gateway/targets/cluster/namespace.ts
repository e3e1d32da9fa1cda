import { hostname } from 'node:os';
import type {
  KubernetesObject,
  V1Container,
  V1PersistentVolumeClaim,
  V1Pod
} from '@kubernetes/client-node';
import { claimsOf } from '../../../core/kubernetes/objects';
import type { IPodSetting } from '../../../core/kubernetes/pod';
import { NAME_LABEL } from '../../../core/servers/kind';
import type { IHost } from '../../host/host';
import { readSettings } from '../../host/settings';
import { memoize } from '../../io/memo';
import { type KubernetesClient, tolerating } from '../../kubernetes/client';
import { ownServiceAccount } from '../../kubernetes/contexts';
import { nodeHolding } from './claims';
import { runnerConfigMap } from './runner-config-map';

/** The group that Kubeflow's notebook servers give their volumes. */
const USERS_GROUP = 100;

/** What pods of ours need to know of the namespace, and of the server's own pod if it is there. */
export class Namespace {
  constructor(
    private readonly host: IHost,
    readonly client: KubernetesClient
  ) {}

  readonly uid = memoize(async () => {
    const path = `/api/v1/namespaces/${this.client.namespace}`;
    const namespace = await tolerating([403], this.client.json<KubernetesObject>('GET', path));
    return namespace?.metadata?.uid ?? null;
  });

  readonly apiGroups = memoize(async () => {
    const { groups } = await this.client.json<{ groups: { name: string }[] }>('GET', '/apis');
    return groups.map(group => group.name);
  });

  readonly serverPod = memoize(async (): Promise<{ pod: V1Pod; container: V1Container } | null> => {
    // A relay is told its pod's name, which may be too long for a host's.
    const name = this.host.env.SLIPWAY_RUNNER_POD ?? hostname();
    // Another namespace may have a pod of the same name.
    const { namespace = this.client.namespace } = ownServiceAccount(this.host.env) ?? {};
    const pod =
      this.host.env.KUBERNETES_SERVICE_HOST && namespace === this.client.namespace
        ? await tolerating([403], this.client.get<V1Pod>('pods', name))
        : null;
    const containers = pod?.spec?.containers.filter(({ name }) => name !== 'istio-proxy') ?? [];
    const notebook = pod?.metadata?.labels?.[NAME_LABEL];
    const container = containers.find(({ name }) => name === notebook) ?? containers[0];
    return pod && container ? { pod, container } : null;
  });

  private readonly runner = memoize(() => runnerConfigMap(this.host));

  async defaultImage(): Promise<string | null> {
    const { JUPYTER_IMAGE_SPEC, JUPYTER_IMAGE } = this.host.env; // set by JupyterHub
    return (
      (await readSettings(this.host)).defaultImage ||
      (await this.serverPod())?.container.image ||
      JUPYTER_IMAGE_SPEC ||
      JUPYTER_IMAGE ||
      null
    );
  }

  async provideRunner({ dryRun = false } = {}): Promise<void> {
    const runner = await this.runner();
    if (!(await this.client.get('configmaps', runner.metadata!.name!))) {
      await tolerating([409], this.client.create('configmaps', runner, { dryRun }));
    }
  }

  /** Refuses a claim that such a pod could not mount. */
  async podSetting(image: string, claims: V1PersistentVolumeClaim[]): Promise<IPodSetting> {
    const [runner, own, node] = await Promise.all([
      this.runner(),
      this.serverPod(),
      nodeHolding(this.client, claims)
    ]);
    const { serviceAccountName, imagePullSecrets, securityContext } = own?.pod.spec ?? {};
    // A new volume belongs to root unless the pod names a group. OpenShift assigns its own.
    // Naming one changes the files' group, which must not happen to the server's own data.
    const isServers = ({ metadata }: V1PersistentVolumeClaim) =>
      claimsOf(own?.pod.spec).includes(metadata?.name ?? '');
    const needsGroup =
      claims.length > 0 &&
      !claims.some(isServers) &&
      !(await this.apiGroups()).includes('security.openshift.io');
    const fsGroup = securityContext?.fsGroup ?? (needsGroup ? USERS_GROUP : undefined);
    return {
      image,
      runnerConfigMap: runner.metadata!.name!,
      node,
      identity: {
        ...(serviceAccountName && { serviceAccountName }),
        ...(imagePullSecrets && { imagePullSecrets }),
        ...(fsGroup !== undefined && {
          securityContext: { fsGroup, fsGroupChangePolicy: 'OnRootMismatch' }
        })
      }
    };
  }
}
