import type { Input } from '../../contract/operations';
import { readProfiles } from '../../core/profiles/read';
import type { IHost } from '../host/host';
import { listProfiles } from './catalogue';
import { importProfiles } from './import';
import type { Team } from './team';

const where = 'The text';

export function profileHandlers(host: IHost, team: Team) {
  return {
    async profiles({ target }: Input<'profiles'>) {
      const listed = await listProfiles(host, target === 'local' ? undefined : team);
      const { profiles, problems, teamProblem } = listed;
      return { profiles, problems, teamProblem };
    },
    previewProfiles: async ({ text }: Input<'previewProfiles'>) =>
      readProfiles(text, where).result(),
    importProfiles: ({ text, share }: Input<'importProfiles'>) =>
      importProfiles(host, { text, where }, share ? team : undefined)
  };
}
