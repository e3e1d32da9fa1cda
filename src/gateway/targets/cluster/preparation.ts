import type { V1Secret } from '@kubernetes/client-node';
import { SlipwayError } from '../../../contract/errors';
import type { Compute } from '../../../contract/notebook';
import type { Inherited } from '../../../contract/secrets';
import { listed } from '../../../core/format';
import { jobName } from '../../../core/kubernetes/names';
import { type IStoreAccess, stepLabels } from '../../../core/kubernetes/step-pod';
import type { IScalable } from '../../../core/room/demand';
import { podSecretsOf } from '../../../core/secrets/pod';
import type { IAttempt } from '../../../core/store/layout';
import { membersOf } from '../../../core/training/members';
import {
  buildStep,
  type IIngredients,
  toScalable,
  withVariables
} from '../../../core/workloads/manifests';
import { type IPodDefault, labelsFor, selects } from '../../../core/workloads/pod-defaults';
import type { IBuilt } from '../../../core/workloads/workload';
import { isLoopback } from '../../io/reach';
import type { ILaunch } from '../target';
import { judgeClaims, requireClaim, servesOneNode } from './claims';
import type { IClusterStore } from './find-store';
import type { Namespace } from './namespace';
import type { TrainingOffer } from './training-offer';

/** All that one attempt would create. */
export interface IPrepared extends IBuilt {
  /** The store's keys, where no Secret holds them yet. */
  secret: V1Secret | null;
  /** One that was made for this attempt alone, and is to go with its job. */
  claim?: string | null;
  scalable: IScalable;
  notes: string[];
}

export function secretName(attempt: IAttempt): string {
  return `${jobName(attempt)}-store`;
}

/** Read what the manifests depend on, and make them. */
export async function prepare(
  namespace: Pick<Namespace, 'client' | 'podSetting'>,
  offer: TrainingOffer,
  { access, secretSettings }: Pick<IClusterStore, 'access' | 'secretSettings'>,
  { attempt, step, variables }: ILaunch
): Promise<IPrepared> {
  const compute = withVariables(step.compute, variables);
  const gang = step.training;
  const secrets = podSecretsOf(step);
  requireReachableEndpoint(access);
  const mounted = [
    ...compute.volumes,
    ...[access.claim, compute.modelCache].flatMap(claim =>
      claim ? { claim, readOnly: false } : []
    )
  ];
  const names = [...new Set(mounted.map(({ claim }) => claim))];
  const claims = await Promise.all(names.map(name => requireClaim(namespace.client, name)));
  const pods = gang ? membersOf(gang).length : 1;
  const written = mounted.flatMap(({ claim, readOnly }) => (readOnly ? [] : claim));
  const notes = judgeClaims(claims, written, pods);
  const wholeSecrets = compute.secrets.flatMap(({ name, path, key }) => (path || key ? [] : name));
  const [setting, podDefaults, trainer] = await Promise.all([
    namespace.podSetting(compute.image, claims),
    findPodDefaults(offer, compute, secrets.inherited),
    gang?.kind === 'trainjob' ? offer.trainerApi(gang.runtime, wholeSecrets) : null
  ]);
  const name = secretName(attempt);
  const references = Object.keys(secretSettings).map(key => [key, { name, key }]);
  const ingredients: IIngredients = {
    attempt,
    compute,
    gang,
    setting,
    store: { ...access, settings: { ...access.settings, ...Object.fromEntries(references) } },
    needsOneNode: pods > 1 && claims.some(servesOneNode),
    podDefaults,
    secrets,
    trainer
  };
  const secret = { metadata: { name, labels: stepLabels(attempt) }, stringData: secretSettings };
  return {
    ...buildStep(ingredients),
    secret: references.length ? secret : null,
    scalable: toScalable(ingredients, references.length || setting.burst ? { secrets: 1 } : {}),
    notes
  };
}

export function requireReachableEndpoint(access: IStoreAccess): void {
  const endpoint = access.settings.ENDPOINT;
  if (typeof endpoint === 'string' && isLoopback(endpoint)) {
    throw new SlipwayError(
      'invalid',
      `Pods cannot reach the store at ${endpoint}, which is this machine's own address; set "S3 endpoint for pods" in Slipway's settings.`
    );
  }
}

/**
 * Those that are named, and any other that selects their pods too. One that was inherited may have
 * been deleted since, which refuses nothing.
 */
async function findPodDefaults(
  offer: TrainingOffer,
  { podDefaults: chosen = [], labels: own = [], volumes, serverVolumes }: Compute,
  inherited?: Inherited
): Promise<IPodDefault[]> {
  const hasServersMounts = serverVolumes?.length || volumes.some(({ name }) => name);
  const mayMatter = chosen.length || inherited || hasServersMounts;
  const all = mayMatter ? await offer.podDefaults() : [];
  const left = (inherited?.podDefaults ?? []).filter(name =>
    all?.some(({ metadata }) => metadata?.name === name)
  );
  const named = [...new Set([...left, ...chosen])].map(name => {
    const found = all?.find(({ metadata }) => metadata?.name === name);
    if (!found) {
      const known = all?.map(({ metadata }) => metadata!.name!) ?? [];
      throw new SlipwayError(
        'invalid',
        all
          ? `The namespace has no PodDefault "${name}"; ${known.length ? `choose among ${listed(known, 10)}` : 'remove it'}.`
          : `This account may not read the PodDefault "${name}"; remove it, and give the pods its label instead.`
      );
    }
    return found;
  });
  const labels = Object.assign(
    {},
    ...named.map(labelsFor),
    ...own.map(({ name, value }) => ({ [name]: value }))
  );
  // The named come last, so that their labels stand.
  return [...(all ?? []).filter(one => !named.includes(one) && selects(one, labels)), ...named];
}
