import { readFile, realpath, stat } from 'node:fs/promises';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Profile, ReadProfiles } from '../../contract/profiles';
import { savedForm } from '../../core/profiles/profile';
import { readProfiles } from '../../core/profiles/read';
import { withProfiles } from '../../core/profiles/settings-text';
import type { IHost } from '../host/host';
import { readSettings, userSettingsFile } from '../host/settings';
import { decodeText, unlessMissing, writeAtomically } from '../io/files';
import { shareProfiles, type Team } from './team';

let saving: Promise<unknown> = Promise.resolve();

/** Save the valid profiles of a text in the user's settings, or with a team in its ConfigMap. */
export async function importProfiles(
  host: IHost,
  { text, where }: { text: string; where: string },
  team?: Team
): Promise<ReadProfiles> {
  const { profiles, problems } = readProfiles(text, where).result();
  if (!profiles.length) {
    throw new SlipwayError(
      'invalid',
      problems.join('\n') || `${where} holds no profiles; add one.`
    );
  }
  if (team) {
    await shareProfiles(team, profiles);
  } else {
    // One at a time, or the later would write over the earlier.
    const saved = saving.then(() => saveInSettings(host, profiles));
    saving = saved.catch(() => undefined);
    await saved;
  }
  return { profiles, problems };
}

async function saveInSettings(host: IHost, profiles: Profile[]): Promise<void> {
  const { profiles: inherited } = await readSettings(host);
  const named = userSettingsFile(host);
  try {
    const file = (await unlessMissing(realpath(named))) ?? named;
    const bytes = await unlessMissing(readFile(file));
    const text = withProfiles(bytes ? decodeText(bytes) : '', profiles.map(savedForm), inherited);
    await writeAtomically(file, text, { mode: (await unlessMissing(stat(file)))?.mode });
  } catch (error) {
    throw new SlipwayError(
      'invalid',
      `${named} cannot be changed (${messageOf(error)}); check the file and its permissions.`
    );
  }
}
