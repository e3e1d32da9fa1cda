import { SlipwayError } from '../../contract/errors';
import type { Outline } from '../../contract/outline';
import { TEAM_CONFIG_MAP } from '../../contract/profiles';
import { listed } from '../../core/format';
import { findProfile, toSlug, withProfile } from '../../core/profiles/profile';
import type { IHost } from '../host/host';
import { type ICatalogue, listProfiles } from '../profiles/catalogue';
import type { IDraftRequest } from './request';

/** The outline, with the profile that each step names laid under its compute. */
export async function applyProfiles(
  host: IHost,
  outline: Outline,
  { team, remote, compute: flags, train }: IDraftRequest
): Promise<Outline> {
  const own = await listProfiles(host);
  const isOwn = ({ compute: { profile } }: Outline['steps'][number]) =>
    !profile || own.profiles.some(({ name, source }) => name === profile && source === 'settings');
  const catalogue = team && !outline.steps.every(isOwn) ? await listProfiles(host, team) : own;
  const notes = new Set<string>();
  const steps = outline.steps.map(step => {
    const { profile: name } = step.compute;
    if (!name) {
      return step;
    }
    const profile = findProfile(catalogue.profiles, name);
    if (profile) {
      if (profile.source === 'shipped' && catalogue.teamProblem) {
        notes.add(
          `The profile "${profile.name}" is the shipped one, since the team's could not be read. ${catalogue.teamProblem.message}`
        );
      }
      return { ...step, compute: withProfile(step.compute, profile) };
    }
    const fault = faultOf(name, catalogue);
    // A file that names one of the team's can still be rehearsed here, where sizes do not count.
    if (!remote && !fault && ![flags?.profile, train?.compute.profile].includes(name)) {
      notes.add(
        `The profile "${name}" is not in your settings, and this machine does not read the team's; it runs without it.`
      );
      return step;
    }
    throw new SlipwayError('invalid', fault ?? unknownProfile(name, catalogue, Boolean(team)));
  });
  const warnings = [...outline.warnings, ...[...notes].map(message => ({ message }))];
  return { ...outline, steps, warnings };
}

export async function requireProfile(host: IHost, name: string, team: IDraftRequest['team']) {
  const catalogue = await listProfiles(host, team);
  const profile = findProfile(catalogue.profiles, name);
  if (!profile) {
    const why = faultOf(name, catalogue) ?? unknownProfile(name, catalogue, Boolean(team));
    throw new SlipwayError('invalid', why);
  }
  return profile;
}

function faultOf(name: string, { spoiled }: ICatalogue): string | undefined {
  return [...spoiled].find(([other]) => toSlug(other) === toSlug(name))?.[1];
}

function unknownProfile(name: string, catalogue: ICatalogue, hasTeam: boolean): string {
  const { profiles, problems, teamProblem } = catalogue;
  const names = profiles.map(profile => profile.name);
  return [
    `There is no profile "${name}"; ${names.length ? `choose one of ${listed(names, 20)}` : 'import some under Compute Profiles, or with "jupyter slipway profiles --import FILE"'}.`,
    !hasTeam &&
      `Those in the ConfigMap ${TEAM_CONFIG_MAP} are read only for a run on the cluster (--target cluster).`,
    teamProblem && `The team's could not be read. ${teamProblem.message}`,
    !names.length && problems[0]
  ]
    .filter(Boolean)
    .join(' ');
}
