import type { V1ResourceQuota } from '@kubernetes/client-node';
import { SlipwayError } from '../../../contract/errors';
import type { IPodSetting, PodTemplate } from '../../../core/kubernetes/pod';
import {
  type IDuty,
  porterPod,
  porterSizes,
  restricted
} from '../../../core/kubernetes/porter-job';
import { type KubernetesClient, KubernetesError, tolerating } from '../../kubernetes/client';

const PULL_SECRET_TYPES = ['kubernetes.io/dockerconfigjson', 'kubernetes.io/dockercfg'];

/** A porter's pod that the namespace's quota, LimitRanges and pod security let in, by dry runs. */
export async function admissiblePorter(
  client: KubernetesClient,
  name: string,
  duty: IDuty,
  given: IPodSetting
): Promise<PodTemplate> {
  const [setting, quotas] = await Promise.all([
    withPullSecrets(client, given),
    tolerating([403], client.list<V1ResourceQuota>('resourcequotas'))
  ]);
  const countsLimits = (quotas ?? []).some(({ spec }) =>
    Object.keys(spec?.hard ?? {}).some(resource => resource.startsWith('limits.'))
  );
  let refusal = '';
  for (const size of porterSizes(countsLimits)) {
    let pod = porterPod(name, duty, setting, size);
    let refused = await refusalOf(client, name, pod);
    if (refused?.includes('PodSecurity')) {
      pod = restricted(pod);
      refused = await refusalOf(client, name, pod);
    }
    if (!refused) {
      return pod;
    }
    refusal = refusal.includes('exceeded quota') ? refusal : refused;
  }
  const fix = refusal.includes('quota')
    ? 'end something there, or ask for more quota'
    : 'show this to an admin';
  throw new SlipwayError(
    'unreachable',
    `The store is reached through a small pod, which namespace "${client.namespace}" refuses (${refusal}); ${fix}.`
  );
}

async function refusalOf(client: KubernetesClient, name: string, pod: PodTemplate) {
  const metadata = { ...pod.metadata, generateName: `${name}-` };
  try {
    await client.create('pods', { ...pod, metadata }, { dryRun: true });
    return null;
  } catch (error) {
    const isAdmission =
      error instanceof KubernetesError &&
      [400, 403, 422].includes(error.status) &&
      error.code === 'invalid';
    if (!isAdmission) {
      throw error;
    }
    return error.detail.replace(/^pods "[^"]*" is \w+: /, '');
  }
}

/** The image may be a run's private one. A node uses only the Secrets that name its registry. */
async function withPullSecrets(client: KubernetesClient, setting: IPodSetting) {
  const lists = PULL_SECRET_TYPES.map(type =>
    tolerating([403], client.names('secrets', { fieldSelector: `type=${type}` }))
  );
  const imagePullSecrets = (await Promise.all(lists)).flatMap(names =>
    (names ?? []).map(name => ({ name }))
  );
  return imagePullSecrets.length
    ? { ...setting, identity: { ...setting.identity, imagePullSecrets } }
    : setting;
}
