import type { V1Container, V1Volume } from '@kubernetes/client-node';
import type { Compute } from '../../contract/notebook';
import type { Inherited } from '../../contract/secrets';
import { claimsOf } from '../kubernetes/objects';
import { ISTIO_SWITCH, MOUNTS } from '../kubernetes/pod';
import { MODEL_FOLDERS } from '../kubernetes/step-pod';
import { isAtOrBelow, isSamePath } from '../paths';
import { CONTROLLER_LABELS } from '../servers/kind';
import { type IPodDefault, labelsFor } from '../workloads/pod-defaults';
import { isNeverSent } from './names';

/** What can hold references to Secrets: a container with its pod's volumes, or a PodDefault. */
export type Referrer = Pick<V1Container, 'env' | 'envFrom' | 'volumeMounts'> & {
  volumes?: V1Volume[];
};
type References = Pick<Inherited, 'variables' | 'mounts'>;
/** The keys of each Secret that exists. Null where it may not be read. */
export type SecretKeys = Map<string, string[] | null>;

export interface IEstate {
  server: Referrer;
  podDefaults: IPodDefault[];
  keys: SecretKeys;
}

/** A sidecar never exits, so its job would never end. That holds for Istio's too. */
export function suitsJobs(podDefault: IPodDefault): boolean {
  const labels = labelsFor(podDefault);
  const { sidecars = [], labels: added, annotations } = podDefault.spec ?? {};
  return (
    !sidecars.length &&
    [added, annotations].every(pairs => (pairs?.[ISTIO_SWITCH] ?? 'false') === 'false') &&
    !CONTROLLER_LABELS.some(key => key in labels)
  );
}

export function secretsNamedBy({ env = [], envFrom = [], ...referrer }: Referrer): string[] {
  return [
    ...env.map(({ valueFrom }) => valueFrom?.secretKeyRef?.name),
    ...envFrom.map(({ secretRef }) => secretRef?.name),
    ...mountsOf(referrer).flatMap(({ volume }) => secretsOf(volume))
  ].flatMap(name => name ?? []);
}

/** Each key by itself, which every kind of job can say. What does not exist is left out. */
function referencesOf(referrer: Referrer, keys: SecretKeys): References {
  const variables = new Map<string, Inherited['variables'][number]>();
  for (const { secretRef, prefix = '' } of referrer.envFrom ?? []) {
    for (const key of keys.get(secretRef?.name ?? '') ?? []) {
      variables.set(prefix + key, { name: prefix + key, secret: secretRef!.name!, key });
    }
  }
  for (const { name, valueFrom } of referrer.env ?? []) {
    const { name: secret = '', key = '', optional } = valueFrom?.secretKeyRef ?? {};
    const known = keys.get(secret);
    if (known === null ? !optional : known?.includes(key)) {
      variables.set(name, { name, secret, key });
    } else {
      variables.delete(name);
    }
  }
  return {
    variables: [...variables.values()].filter(({ name }) => !isNeverSent(name)),
    mounts: mountsOf(referrer).flatMap(({ mountPath: path, subPath, volume }) => {
      const { secret, projected } = volume;
      const secrets = secretsOf(volume).filter(name => keys.has(name));
      const source = secret ? { secret } : { projected };
      return secrets.length && !isAtOrBelow(MOUNTS.top, path)
        ? { path, ...(subPath && { subPath }), secrets, source }
        : [];
    })
  };
}

/**
 * The step's own compute wins. Kubeflow refuses a pod that contradicts one of its PodDefaults, so
 * such a PodDefault is left out, and only its Secrets are inherited.
 */
export function inheritanceOf({ server, podDefaults, keys }: IEstate, compute: Compute) {
  const names = variablesSetBy(compute);
  const paths = [...compute.secrets, ...compute.volumes].map(({ path }) => path);
  const applied = podDefaults.filter(one => !contradicts(compute, one));
  const specs = applied.map(({ spec = {} }) => spec);
  const theirs = specs.map(spec => referencesOf(spec, keys));
  const given = new Set([
    ...specs.flatMap(({ env = [] }) => env.map(({ name }) => name)),
    ...theirs.flatMap(({ variables }) => variables.map(({ name }) => name))
  ]);
  const taken = [...paths, ...specs.flatMap(spec => mountsOf(spec).map(one => one.mountPath))];
  const ofWholeSecrets = compute.secrets.flatMap(({ name, path, key }) =>
    path || key ? [] : (keys.get(name) ?? [])
  );
  const own = referencesOf(server, keys);
  const inherited: Inherited = {
    podDefaults: applied.map(({ metadata }) => metadata!.name!),
    variables: own.variables.filter(
      ({ name }) => !names.has(name) && !given.has(name) && !ofWholeSecrets.includes(name)
    ),
    mounts: own.mounts.filter(({ path }) => !taken.some(other => isSamePath(other, path)))
  };
  const all = [inherited, ...theirs];
  const variables = all.flatMap(one => one.variables.map(({ name }) => name));
  return {
    inherited,
    /** All that comes from Secrets. */
    hidden: { variables, paths: all.flatMap(one => one.mounts.map(({ path }) => path)) },
    /** The variables that its pods have without being sent them. */
    provided: new Set([...given, ...variables, ...ofWholeSecrets])
  };
}

function contradicts(compute: Compute, { spec = {} }: IPodDefault): boolean {
  const { modelCache, sharedMemory, secrets, tolerations = [] } = compute;
  const names = [...variablesSetBy(compute), ...(modelCache ? MODEL_FOLDERS.map(v => v.name) : [])];
  const mounts = mountsOf(spec);
  // One that the server has from this very PodDefault is left to it.
  const volumes = compute.volumes.filter(
    ({ name, path }) => !mounts.some(one => one.name === name && isSamePath(one.mountPath, path))
  );
  const paths = [...[...secrets, ...volumes].map(({ path }) => path), sharedMemory && '/dev/shm'];
  const claims = [...volumes.map(({ claim }) => claim), modelCache];
  const differ = (own: Compute['env'] = [], theirs: Record<string, string> = {}) =>
    own.some(({ name, value }) => (theirs[name] ?? value) !== value);
  return (
    (spec.env ?? []).some(({ name }) => names.includes(name)) ||
    mounts.some(({ mountPath }) => paths.some(path => path && isSamePath(path, mountPath))) ||
    claimsOf(spec).some(claim => claims.includes(claim)) ||
    (spec.tolerations ?? []).some(({ key = '' }) => tolerations.some(own => own.key === key)) ||
    differ(compute.labels, spec.labels) ||
    differ(compute.annotations, spec.annotations)
  );
}

export function variablesSetBy({ env, secrets }: Compute): Set<string> {
  return new Set([
    ...env.map(({ name }) => name),
    ...secrets.flatMap(({ key, variable }) => (key ? variable || key : []))
  ]);
}

function mountsOf({ volumeMounts = [], volumes = [] }: Referrer) {
  return volumeMounts.map(mount => ({
    ...mount,
    volume: volumes.find(({ name }) => name === mount.name) ?? { name: mount.name }
  }));
}

function secretsOf({ secret, projected }: V1Volume): string[] {
  const sources = projected?.sources ?? [];
  return [secret?.secretName, ...sources.map(one => one.secret?.name)].flatMap(name => name ?? []);
}
