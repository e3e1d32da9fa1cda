import type {
  V1Affinity,
  V1Container,
  V1PodTemplateSpec,
  V1Volume,
  V1VolumeMount
} from '@kubernetes/client-node';
import { LABELS } from '../kubernetes/names';
import { ISTIO_SWITCH, MOUNTS } from '../kubernetes/pod';
import { isInert } from './escape';

/** Major and minor. Null stands for a current one. */
export type PipelinesVersion = readonly [number, number] | null;

/** One step's pod, in the two places where the IR describes it. */
export interface IExecutor {
  container: Record<string, unknown>;
  platform: Record<string, unknown>;
}

export const NODE_NAME = 'workflows.argoproj.io/node-name';
const SETTING = 'SLIPWAY_RUNNER_';
const FROM_FIELDS = [
  { name: `${SETTING}POD`, fieldPath: 'metadata.name' },
  { name: `${SETTING}NAMESPACE`, fieldPath: 'metadata.namespace' },
  { name: `${SETTING}NODE`, fieldPath: `metadata.annotations['${NODE_NAME}']` }
];
const ORDINARY = ['cpu', 'memory'];
const OUR_METADATA = [...Object.values(LABELS), ISTIO_SWITCH];

export function isSince(version: PipelinesVersion, minor: number): boolean {
  return !version || version[0] > 2 || version[1] >= minor;
}

/** What of this pod the IR cannot say, or Pipelines would silently drop. Null if nothing. */
export function obstacleIn(pod: V1PodTemplateSpec, version: PipelinesVersion): string | null {
  const { affinity, priorityClassName, containers, volumes = [] } = pod.spec!;
  const [{ resources = {}, volumeMounts = [] }] = containers;
  const special = otherResources(containers[0]);
  const { labels, annotations } = usersMetadata(pod);
  const metadata = Object.values({ ...labels, ...annotations });
  const sourceOf = (name: string) => volumes.find(volume => volume.name === name)!;
  const claims = volumeMounts.filter(({ name }) => sourceOf(name).persistentVolumeClaim);
  // Pipelines names a volume after its claim or Secret.
  const names = volumeMounts.flatMap(({ name }) => {
    const { persistentVolumeClaim, secret } = sourceOf(name);
    return persistentVolumeClaim?.claimName ?? secret?.secretName ?? [];
  });
  const isPartOfSecret = ({ name, subPath }: V1VolumeMount) => {
    const { secret, projected } = sourceOf(name);
    return projected ?? (secret && (subPath || secret.items));
  };
  const obstacles: [unknown, string][] = [
    [priorityClassName, 'a priority'],
    [resources.requests?.['ephemeral-storage'], 'a scratch size'],
    [special.length > 1, `limits for both ${special.slice(0, 2).join(' and ')}`],
    [affinity?.podAffinity ?? affinity?.podAntiAffinity, 'a pod affinity'],
    [affinity?.nodeAffinity && !isSince(version, 14), 'a node affinity'],
    [volumeMounts.some(mount => !isOfKnownKind(sourceOf(mount.name), mount)), 'such a volume'],
    [claims.some(({ readOnly }) => readOnly), 'a read-only volume'],
    [claims.some(({ subPath }) => subPath) && !isSince(version, 16), "a volume's sub-path"],
    [volumeMounts.some(isPartOfSecret), 'a mount of only a part of a Secret'],
    [new Set(names).size < names.length, 'one volume in two places'],
    [names.some(name => name.includes('.') || name.length > 63), 'a volume with such a name'],
    // Before 2.14 all steps get the first one's.
    [metadata.length && !isSince(version, 14), 'labels or annotations of its own'],
    [
      ![...metadata, ...volumeMounts.map(m => m.mountPath)].every(isInert),
      'text that Argo rewrites'
    ]
  ];
  return obstacles.find(([isThere]) => isThere)?.[1] ?? null;
}

function isOfKnownKind(volume: V1Volume, { subPath }: V1VolumeMount): boolean {
  const { persistentVolumeClaim, secret, emptyDir, configMap } = volume;
  const isWholeMap = configMap && !configMap.items && !subPath;
  return Boolean(persistentVolumeClaim ?? secret ?? emptyDir ?? isWholeMap);
}

/** For a pod with no obstacle. The arguments are left to the caller. */
export function toExecutor(pod: V1PodTemplateSpec): IExecutor {
  const { containers, tolerations, nodeSelector, affinity, imagePullSecrets } = pod.spec!;
  const [main] = containers;
  const { env = [], envFrom = [] } = main;
  // The IR takes a Secret's keys only one by one, so the runner reads them from a folder.
  const whole = envFrom.map(({ secretRef }, at) => ({
    secretName: secretRef!.name,
    mountPath: `${MOUNTS.top}/variables/${at}`
  }));
  const mounts = mountsOf(pod);
  const mounted = new Map(mounts.secretAsVolume.map(one => [one.secretName, one.mountPath]));
  const folders = whole.map(({ secretName, mountPath }) => mounted.get(secretName) ?? mountPath);
  return {
    container: withoutEmpty({
      image: main.image,
      command: main.command,
      env: [
        // The runner sets the user's variables from the plan, so those left out arrive too.
        ...env.filter(
          ({ name, value, valueFrom }) =>
            !valueFrom && (name.startsWith(SETTING) || (value && isInert(value)))
        ),
        ...(folders.length ? [{ name: `${SETTING}VARIABLES`, value: folders.join(':') }] : [])
      ],
      resources: resourcesOf(main)
    }),
    platform: withoutEmpty({
      ...mounts,
      secretAsVolume: [...mounts.secretAsVolume, ...whole.filter(s => !mounted.has(s.secretName))],
      secretAsEnv: secretKeysOf(main),
      fieldPathAsEnv: FROM_FIELDS,
      nodeSelector: nodeSelector && { labels: nodeSelector },
      tolerations,
      nodeAffinity: affinityTerms(affinity),
      imagePullSecret: imagePullSecrets?.map(({ name }) => ({ secretName: name })),
      podMetadata: withoutEmpty(usersMetadata(pod))
    })
  };
}

function secretKeysOf({ env = [] }: V1Container): object[] {
  const bySecret = new Map<string | undefined, object[]>();
  for (const { name: envVar, valueFrom } of env) {
    if (valueFrom?.secretKeyRef) {
      const { name, key: secretKey } = valueFrom.secretKeyRef;
      bySecret.set(name, [...(bySecret.get(name) ?? []), { secretKey, envVar }]);
    }
  }
  return [...bySecret].map(([secretName, keyToEnv]) => ({ secretName, keyToEnv }));
}

function otherResources({ resources }: V1Container): string[] {
  return Object.keys(resources?.limits ?? {}).filter(name => !ORDINARY.includes(name));
}

function resourcesOf(container: V1Container): object {
  const { requests = {}, limits = {} } = container.resources ?? {};
  const [special] = otherResources(container);
  return withoutEmpty({
    resourceCpuRequest: requests.cpu,
    resourceCpuLimit: limits.cpu,
    resourceMemoryRequest: requests.memory,
    resourceMemoryLimit: limits.memory,
    accelerator: special && { resourceType: special, resourceCount: limits[special] }
  });
}

function mountsOf({ spec }: V1PodTemplateSpec) {
  const all = (spec!.containers[0].volumeMounts ?? []).map(({ name, mountPath, subPath }) => ({
    ...spec!.volumes!.find(volume => volume.name === name)!,
    mountPath,
    subPath
  }));
  return {
    configMapAsVolume: all.flatMap(({ configMap, mountPath }) =>
      configMap ? { configMapName: configMap.name, mountPath } : []
    ),
    // `enabledSharedMemory` is read by nothing.
    emptyDirMounts: all.flatMap(({ emptyDir, name, mountPath }) =>
      emptyDir ? { volumeName: `slipway-${name}`, mountPath, ...emptyDir } : []
    ),
    pvcMount: all.flatMap(({ persistentVolumeClaim: claim, mountPath, subPath }) =>
      claim ? withoutEmpty({ constant: claim.claimName, mountPath, subPath }) : []
    ),
    secretAsVolume: all.flatMap(({ secret, mountPath }) =>
      secret ? { secretName: secret.secretName, mountPath } : []
    )
  };
}

function affinityTerms({ nodeAffinity }: V1Affinity = {}): object[] {
  const required = nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  const preferred = nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [];
  return [
    ...(required?.nodeSelectorTerms ?? []),
    ...preferred.map(({ preference, weight }) => ({ ...preference, weight }))
  ];
}

function usersMetadata({ metadata }: V1PodTemplateSpec) {
  const theirs = (pairs: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(pairs).filter(([key]) => !OUR_METADATA.includes(key)));
  return { labels: theirs(metadata?.labels), annotations: theirs(metadata?.annotations) };
}

export function withoutEmpty(fields: Record<string, unknown>): Record<string, unknown> {
  const isEmpty = (value: unknown) =>
    value === undefined || (typeof value === 'object' && !Object.keys(value ?? {}).length);
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)));
}
