import type { V1ConfigMap } from '@kubernetes/client-node';
import type { SlipwayError } from '../../contract/errors';
import { type Profile, TEAM_CONFIG_MAP } from '../../contract/profiles';
import { Gathered } from '../../core/profiles/gathered';
import { savedForm } from '../../core/profiles/profile';
import { readProfiles } from '../../core/profiles/read';
import { decodeText, sha256 } from '../io/files';
import type { KubernetesClient } from '../kubernetes/client';

/** Reaches the namespace whose members share profiles, once they are needed. */
export type Team = () => Promise<KubernetesClient>;

const SHARED_SUFFIX = '.profile.json';

export function textsOf(found: V1ConfigMap | null): string[][] {
  // kubectl puts a file that is not plain UTF-8 there.
  const binary = Object.entries(found?.binaryData ?? {}).map(([key, data]) => [
    key,
    decodeText(Buffer.from(data, 'base64'))
  ]);
  return [...Object.entries(found?.data ?? {}), ...binary];
}

export async function readTeamProfiles(team: Team): Promise<Gathered> {
  const entries = textsOf(await (await team()).get<V1ConfigMap>('configmaps', TEAM_CONFIG_MAP));
  // What was shared by name comes last, and so replaces its namesake in a whole file.
  const isShared = ([key]: string[]) => Number(key.endsWith(SHARED_SUFFIX));
  const gathered = new Gathered();
  for (const [key, text] of entries.sort((a, b) => isShared(a) - isShared(b))) {
    readProfiles(text, `The key ${key} of the ConfigMap ${TEAM_CONFIG_MAP}`, gathered);
  }
  return gathered;
}

/** Each profile has its own key, so that two people who share at once lose nothing. */
export async function shareProfiles(team: Team, profiles: Profile[]): Promise<void> {
  const client = await team();
  const data = Object.fromEntries(
    profiles.map(profile => [keyOf(profile), `${JSON.stringify(savedForm(profile), null, 2)}\n`])
  );
  const patch = () => client.patch('configmaps', TEAM_CONFIG_MAP, { data });
  if (await client.get('configmaps', TEAM_CONFIG_MAP)) {
    return patch();
  }
  await client
    .create('configmaps', { metadata: { name: TEAM_CONFIG_MAP }, data })
    .catch((error: SlipwayError) => (error.code === 'conflict' ? patch() : Promise.reject(error)));
}

function keyOf({ name }: Profile): string {
  return `${/^\w[\w-]*$/.test(name) ? name : sha256(name).slice(0, 16)}${SHARED_SUFFIX}`;
}
