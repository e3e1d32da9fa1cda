import type { V1Container, V1PersistentVolumeClaim, V1PodSpec } from '@kubernetes/client-node';
import type { Compute } from '../../contract/notebook';
import type { ServerRequest } from '../../contract/servers';
import { byName, resourcesOf, tolerations } from '../kubernetes/step-pod';
import { isSamePath } from '../paths';
import type { IScalable } from '../room/demand';
import { toClaim } from '../volumes/claim';
import { type IPodDefault, labelsFor, selects, withPodDefaults } from '../workloads/pod-defaults';
import { CONTROLLER_LABELS, NAME_LABEL, type NotebookObject } from './kind';
import { isCreated, volumesOf } from './request';
import { routingOf, serverPath } from './types';

export const SHARED_MEMORY = '/dev/shm';
export const LANGUAGE_VARIABLE = 'KF_LANG';
/** The controller adds the last. */
const OWN_VARIABLES = [LANGUAGE_VARIABLE, 'LANGUAGE', 'NB_PREFIX'];

export interface IServerIngredients {
  request: ServerRequest;
  compute: Compute;
  namespace: string;
  /** All of the namespace's. */
  podDefaults: IPodDefault[];
  serviceAccount: string | undefined;
  original: NotebookObject | null;
}

export function toNotebook(ingredients: IServerIngredients): NotebookObject {
  const { request, compute, namespace, original, serviceAccount } = ingredients;
  const { name, language, sharedMemory } = request;
  const inherited = inheritedFrom(original);
  const [first, ...sidecars] = inherited.containers;
  const claims = volumesOf(request);
  // A pod that names one claim in two volumes never starts.
  const claimNames = [...new Set(claims.map(volume => volume.name))];
  const volumeOf = (claim: string) => `claim-${claimNames.indexOf(claim) + 1}`;
  const tolerated = [...(inherited.tolerations ?? []), ...tolerations(compute)];
  const container: V1Container = {
    ...first,
    name,
    image: compute.image,
    resources: resourcesOf(compute),
    env: [
      ...(first.env ?? []).filter(variable => !OWN_VARIABLES.includes(variable.name)),
      { name: LANGUAGE_VARIABLE, value: language },
      { name: 'LANGUAGE', value: language }
    ],
    volumeMounts: [
      ...claims.map(({ name: claim, path, readOnly, subPath }) => ({
        name: volumeOf(claim),
        mountPath: path,
        ...(readOnly && { readOnly }),
        ...(subPath && { subPath })
      })),
      ...(sharedMemory ? [{ name: 'dshm', mountPath: SHARED_MEMORY }] : []),
      ...(first.volumeMounts ?? [])
    ]
  };
  const spec: V1PodSpec = {
    ...(serviceAccount && { serviceAccountName: serviceAccount }),
    ...inherited,
    containers: [container, ...sidecars],
    volumes: [
      ...claimNames.map(claimName => ({
        name: volumeOf(claimName),
        persistentVolumeClaim: { claimName }
      })),
      ...(sharedMemory ? [{ name: 'dshm', emptyDir: { medium: 'Memory' } }] : []),
      ...(inherited.volumes ?? [])
    ],
    tolerations: [...new Map(tolerated.map(one => [JSON.stringify(one), one])).values()],
    ...(compute.nodeSelector?.length && { nodeSelector: byName(compute.nodeSelector) }),
    ...(compute.affinity && { affinity: compute.affinity })
  };
  return {
    apiVersion: 'kubeflow.org/v1',
    kind: 'Notebook',
    metadata: {
      name,
      namespace,
      labels: labelsOf(ingredients),
      annotations: routingOf(request.type, serverPath(namespace, name))
    },
    spec: { template: { spec } }
  };
}

export function newClaimsOf(request: ServerRequest): V1PersistentVolumeClaim[] {
  return volumesOf(request)
    .filter(isCreated)
    .map(volume => toClaim(volume, volume.source === 'copy' ? volume.from : undefined));
}

/** What it would put in the namespace, with as many GPUs as were asked for or with fewer. */
export function scalableOf(ingredients: IServerIngredients): IScalable {
  const { request, compute, podDefaults } = ingredients;
  return {
    size: { nodes: 1, gpus: Number(compute.gpus) },
    fewestNodes: 1,
    at({ gpus }) {
      const { metadata, spec } = toNotebook({
        ...ingredients,
        compute: { ...compute, gpus: String(gpus) }
      });
      const labels = { ...metadata!.labels, [NAME_LABEL]: request.name };
      const applied = podDefaults.filter(one => selects(one, labels));
      const template = withPodDefaults({ metadata: { labels }, ...spec!.template }, applied);
      const objects = {
        'notebooks.kubeflow.org': 1,
        'statefulsets.apps': 1,
        services: 1,
        persistentvolumeclaims: newClaimsOf(request).length
      };
      return { pods: [{ template, count: 1 }], objects };
    }
  };
}

/** Labels reach the pod only at creation, so those of the PodDefaults must all be there now. */
function labelsOf({ request, podDefaults, original }: IServerIngredients): Record<string, string> {
  const ofAny = podDefaults.flatMap(one => Object.keys(labelsFor(one)));
  const kept = Object.entries(original?.metadata?.labels ?? {}).filter(
    ([key]) => ![...ofAny, ...CONTROLLER_LABELS].includes(key)
  );
  const chosen = podDefaults.filter(one => request.configurations.includes(one.metadata!.name!));
  return Object.assign(Object.fromEntries(kept), { app: request.name }, ...chosen.map(labelsFor));
}

/** All of the original that the form has no field for, but where it runs: that place has no GPU. */
function inheritedFrom(original: NotebookObject | null): V1PodSpec {
  const spec = structuredClone(original?.spec?.template?.spec) ?? { containers: [{ name: '' }] };
  const isInForm = ({ name, persistentVolumeClaim }: NonNullable<V1PodSpec['volumes']>[number]) =>
    persistentVolumeClaim ??
    spec.containers[0].volumeMounts?.some(
      mount => mount.name === name && isSamePath(mount.mountPath, SHARED_MEMORY)
    );
  const volumes = (spec.volumes ?? []).filter(volume => !isInForm(volume));
  for (const container of [...spec.containers, ...(spec.initContainers ?? [])]) {
    container.volumeMounts &&= container.volumeMounts.filter(mount =>
      volumes.some(({ name }) => name === mount.name)
    );
  }
  delete spec.affinity;
  delete spec.nodeSelector;
  delete spec.nodeName;
  return { ...spec, volumes };
}
