import { SlipwayError } from '../../contract/errors';
import type { TokenPodDefault } from '../../contract/pipelines';
import { toYaml } from '../../core/kubernetes/yaml';
import {
  givesToken,
  howToSelect,
  type ITokenPodDefault,
  tokenPodDefault
} from '../../core/pipelines/pod-default';
import { NAME_LABEL } from '../../core/servers/kind';
import { tolerating } from '../kubernetes/client';
import type { Namespace } from '../targets/cluster/namespace';

export async function describePodDefault(namespace: Namespace): Promise<TokenPodDefault> {
  return (await survey(namespace)).described;
}

export async function createPodDefault(namespace: Namespace): Promise<TokenPodDefault> {
  const { manifest, described } = await survey(namespace);
  if (described.state === 'unsupported' || described.state === 'forbidden') {
    throw new SlipwayError(
      described.state === 'forbidden' ? 'forbidden' : 'invalid',
      described.next
    );
  }
  if (described.state === 'absent') {
    await tolerating([409], namespace.client.create('poddefaults', manifest));
  }
  return describePodDefault(namespace);
}

async function survey(namespace: Namespace) {
  const { client } = namespace;
  const [isServed, all, own] = await Promise.all([
    client.serves('poddefaults'),
    tolerating([403, 404], client.list<ITokenPodDefault>('poddefaults')),
    namespace.serverPod()
  ]);
  const existing = all?.find(givesToken);
  const taken = all?.map(({ metadata }) => metadata.name);
  const wanted = tokenPodDefault(client.namespace, taken);
  const manifest = existing
    ? {
        ...wanted,
        metadata: { ...wanted.metadata, name: existing.metadata.name },
        spec: existing.spec
      }
    : wanted;
  const mayCreate = isServed && !existing && (await client.may('create', 'poddefaults'));
  const state = existing
    ? 'exists'
    : !isServed
      ? 'unsupported'
      : mayCreate
        ? 'absent'
        : 'forbidden';
  const next =
    state === 'unsupported'
      ? "This cluster has no PodDefaults; add the volume and its mount to the server's pod, or give a token in the Slipway panel."
      : state === 'forbidden'
        ? `This account may not create PodDefaults in "${client.namespace}"; ask an admin to apply this one, then choose it for your notebook server.`
        : howToSelect(manifest, own?.pod.metadata?.labels?.[NAME_LABEL] ?? null);
  const described: TokenPodDefault = {
    name: manifest.metadata.name,
    yaml: toYaml([manifest]),
    state,
    next
  };
  return { manifest, described };
}
