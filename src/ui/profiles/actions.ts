import { Notification } from '@jupyterlab/apputils';
import type { Profile } from '../../contract/profiles';
import { PLUGIN_ID } from '../../contract/settings';
import { listed } from '../../core/format';
import { confirm } from '../common/dialogs';
import type { Workbench } from '../shell/workbench';

const NOTICE_MS = 6000;

/** `found` is what the text holds. Returns false if the user thinks better of it. */
export async function saveProfiles(
  { client, lab, profiles }: Workbench,
  { text, found, share }: { text: string; found: Profile[]; share: boolean }
): Promise<boolean> {
  const { trans } = lab;
  const now = await client.call('profiles', { target: share ? 'cluster' : 'local' });
  const names = found.map(({ name }) => name);
  // One of the user's own hides the team's of that name, which may be there all the same.
  const replaced = now.profiles
    .filter(({ name, source }) => source !== 'shipped' && names.includes(name))
    .map(({ name }) => name);
  const question = share
    ? trans.__(
        'Everyone in the namespace can then use %1. A team profile of the same name is replaced.',
        listed(names)
      )
    : replaced.length > 0 &&
      trans.__('Your settings already have %1. The import takes their place.', listed(replaced));
  const [title, accept] = share
    ? [trans.__('Share with the team?'), trans.__('Share')]
    : [trans.__('Replace these profiles?'), trans.__('Replace')];
  if (question && !(await confirm(title, question, accept, trans.__('Cancel')))) {
    return false;
  }
  const { length } = (await client.call('importProfiles', { text, share })).profiles;
  profiles.refresh();
  Notification.success(
    share
      ? trans._n('Shared %1 profile with the team.', 'Shared %1 profiles with the team.', length)
      : trans._n(
          'Saved %1 profile in your settings.',
          'Saved %1 profiles in your settings.',
          length
        ),
    { autoClose: NOTICE_MS }
  );
  // JupyterLab would otherwise write its older copy back with the next change of a setting.
  await lab.settings?.reload(PLUGIN_ID).catch(() => undefined);
  return true;
}
