import type { V1Container, V1PodSpec, V1PodTemplateSpec, V1Volume } from '@kubernetes/client-node';
import { onNode } from './affinity';

export const MOUNTS = {
  top: '/slipway',
  runner: '/slipway/runner',
  scratch: '/slipway/scratch',
  store: '/slipway/store',
  models: '/slipway/models'
} as const;
export const RUNNER_FILE = 'runner.pyz';
export const CONTAINER = 'main';
export const ISTIO_SWITCH = 'sidecar.istio.io/inject';

export type PodTemplate = Required<V1PodTemplateSpec>;

/** What any pod of ours needs to know about the place where it runs. */
export interface IPodSetting {
  image: string;
  runnerConfigMap: string;
  /** The service account, pull secrets and security context. */
  identity: Pick<V1PodSpec, 'serviceAccountName' | 'imagePullSecrets' | 'securityContext'>;
  /** The node that holds a ReadWriteOnce claim that the pod mounts. */
  node: string | null;
  burst?: IBurstSetting;
}

/** What sets a pod on a burst target apart from one at home. */
export interface IBurstSetting {
  /** It holds the runner and its keys. */
  secret: string;
  /** The claim on which its inputs are staged. */
  stage: string | null;
  /** Null where the cluster assigns one. */
  user: number | null;
}

export interface IMount {
  path: string;
  source: Omit<V1Volume, 'name'>;
  readOnly?: boolean;
  subPath?: string;
  /**
   * For its volume. Kubeflow refuses a pod that mounts something where a PodDefault does, unless
   * the names are equal too. It also tells one empty folder from another.
   */
  name?: string;
}

/** A pod that runs the runner's zipapp with these arguments. */
export function runnerPod(
  setting: IPodSetting,
  labels: Record<string, string>,
  container: Pick<
    V1Container,
    'args' | 'env' | 'envFrom' | 'resources' | 'terminationMessagePolicy'
  >,
  extraMounts: IMount[]
): PodTemplate {
  const runner = { path: MOUNTS.runner, source: { configMap: { name: setting.runnerConfigMap } } };
  const mounts: IMount[] = [runner, ...extraMounts];
  // A pod that names one claim in two volumes never starts, so equal sources share a volume.
  const keyOf = ({ source, name }: IMount) => JSON.stringify([source, source.emptyDir && name]);
  const volumes = new Map(
    [...new Set(mounts.map(keyOf))].map((key, index) => {
      const sharing = mounts.filter(mount => keyOf(mount) === key);
      const wanted = sharing.find(({ name }) => name && !/^volume-\d+$/.test(name))?.name;
      return [key, { name: wanted ?? `volume-${index}`, ...sharing[0].source }];
    })
  );
  // Istio's sidecar never exits, so a pod with one never ends.
  const noSidecar = { [ISTIO_SWITCH]: 'false' };
  return {
    metadata: { labels: { ...labels, ...noSidecar }, annotations: noSidecar },
    spec: {
      restartPolicy: 'Never',
      enableServiceLinks: false,
      ...setting.identity,
      ...(setting.node && { affinity: onNode(setting.node) }),
      containers: [
        {
          name: CONTAINER,
          image: setting.image,
          command: ['python3', `${MOUNTS.runner}/${RUNNER_FILE}`],
          ...container,
          volumeMounts: mounts.map(mount => ({
            name: volumes.get(keyOf(mount))!.name,
            mountPath: mount.path,
            ...(mount.readOnly && { readOnly: true }),
            ...(mount.subPath && { subPath: mount.subPath })
          }))
        }
      ],
      volumes: structuredClone([...volumes.values()])
    }
  };
}

export function claimMount(claimName: string, path: string, readOnly = false): IMount {
  return { path, readOnly, source: { persistentVolumeClaim: { claimName } } };
}

/** Kubernetes expands `$(NAME)` in arguments and variables, and reads `$$` as one dollar sign. */
export function literally(text: string): string {
  return text.replaceAll('$', '$$$$');
}
