import { isDeepStrictEqual } from 'node:util';
import { SlipwayError, toProblem } from '../../contract/errors';
import {
  type ListedProfile,
  Profile,
  type ProfileList,
  TEAM_CONFIG_MAP
} from '../../contract/profiles';
import { SHIPPED_PROFILES } from '../../contract/settings';
import { savedForm } from '../../core/profiles/profile';
import { readProfiles } from '../../core/profiles/read';
import type { IHost } from '../host/host';
import { readSettings } from '../host/settings';
import { readTeamProfiles, type Team } from './team';

export interface ICatalogue extends ProfileList {
  /** Why a name cannot be used. */
  spoiled: Map<string, string>;
}

/** All profiles. Of two with one name, the user's own beats the team's, and that a shipped one. */
export async function listProfiles(host: IHost, team?: Team): Promise<ICatalogue> {
  const settings = readProfiles((await readSettings(host)).profiles ?? [], 'The profiles setting');
  let teamProblem: ProfileList['teamProblem'] = null;
  const shared =
    team &&
    (await readTeamProfiles(team).catch((error: unknown) => {
      if (!(error instanceof SlipwayError)) {
        throw error;
      }
      teamProblem = toProblem(error);
    }));
  const own = settings.result();
  const theirs = shared?.result();
  const from = (source: ListedProfile['source'], profiles: Profile[] = []) =>
    profiles.map(profile => ({ ...profile, source }));
  // A wrong profile still holds its name: another's size must not quietly stand in for it.
  const spoiled = new Map([...(shared?.spoiled ?? []), ...settings.spoiled]);
  const all = [
    ...from('settings', own.profiles).filter(profile => !isShipped(profile)),
    ...from('team', theirs?.profiles).filter(({ name }) => !settings.spoiled.has(name)),
    ...from('shipped', own.profiles.filter(isShipped)).filter(({ name }) => !spoiled.has(name))
  ];
  const first = new Map(all.toReversed().map(profile => [profile.name, profile]));
  return {
    profiles: all.filter(profile => first.get(profile.name) === profile),
    problems: [
      ...own.problems,
      ...(theirs?.problems ?? []).map(problem =>
        problem.includes(TEAM_CONFIG_MAP)
          ? problem
          : `${problem} It is in the ConfigMap ${TEAM_CONFIG_MAP}.`
      )
    ],
    teamProblem,
    spoiled
  };
}

function isShipped(profile: Profile): boolean {
  return SHIPPED_PROFILES.some(
    shipped =>
      shipped.name === profile.name &&
      isDeepStrictEqual(savedForm(Profile.parse(shipped)), savedForm(profile))
  );
}
