import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { messageOf, SlipwayError } from '../../contract/errors';
import { type Profile, TEAM_CONFIG_MAP } from '../../contract/profiles';
import { counted } from '../../core/format';
import { formatCost, formatMemory } from '../../core/profiles/describe';
import { savedForm } from '../../core/profiles/profile';
import type { IHost } from '../host/host';
import { decodeText } from '../io/files';
import { listProfiles } from '../profiles/catalogue';
import { importProfiles } from '../profiles/import';
import { type ITargetOptions, teamOf } from './options';
import { EXIT, printJson, printTable, say } from './terminal';

interface IProfilesOptions extends ITargetOptions {
  import?: string;
  share?: boolean;
}

export async function profiles(host: IHost, options: IProfilesOptions): Promise<number> {
  if (options.import === undefined && !options.share) {
    const listed = await listProfiles(host, teamOf(host, options));
    show(listed.profiles, listed.problems, options);
    if (listed.teamProblem) {
      say(`Warning: the team's profiles could not be read. ${listed.teamProblem.message}`);
    }
    return EXIT.done;
  }
  const team = options.share ? teamOf(host, { ...options, target: 'cluster' }) : undefined;
  const source = await (options.import === undefined ? ownProfiles(host) : read(options.import));
  const imported = await importProfiles(host, source, team);
  show(imported.profiles, imported.problems, options);
  const place = team
    ? `the ConfigMap ${TEAM_CONFIG_MAP} of namespace ${(await team()).namespace}`
    : 'your settings';
  say(`Saved ${counted(imported.profiles.length, 'profile')} in ${place}.`);
  return EXIT.done;
}

async function read(file: string) {
  try {
    const bytes = await (file === '-' ? buffer(process.stdin) : readFile(file));
    return { text: decodeText(bytes), where: file === '-' ? 'The input' : file };
  } catch (error) {
    throw new SlipwayError(
      'invalid',
      `${file} cannot be read (${messageOf(error)}); name a JSON or YAML file.`
    );
  }
}

async function ownProfiles(host: IHost) {
  const own = (await listProfiles(host)).profiles.filter(({ source }) => source === 'settings');
  if (!own.length) {
    throw new SlipwayError(
      'invalid',
      'Your settings hold no profiles of your own to share; name a file with --import.'
    );
  }
  return { text: JSON.stringify(own.map(savedForm)), where: 'The profiles setting' };
}

function show(
  found: (Profile & { source?: string })[],
  problems: string[],
  { json }: IProfilesOptions
): void {
  const range = (request: string, limit: string) =>
    !request || request === limit ? limit : `${request} to ${limit || 'any'}`;
  if (json) {
    printJson(found);
  } else if (found.length) {
    const rows = found.map(profile => [
      profile.name,
      range(profile.cpu, profile.cpuLimit),
      range(formatMemory(profile.memory), formatMemory(profile.memoryLimit)),
      Number(profile.gpus) > 0 ? `${profile.gpus} ${profile.gpuResource}` : '',
      profile.price === undefined ? '' : formatCost(profile.price),
      profile.source ?? 'imported',
      profile.title
    ]);
    const plain = rows.map(row => row.map(cell => cell.replace(/[\s\p{Cc}]+/gu, ' ')));
    printTable([['NAME', 'CPU', 'MEMORY', 'GPUS', 'HOURLY', 'SOURCE', 'TITLE'], ...plain]);
  } else {
    say('There are no profiles; import some with --import FILE.');
  }
  problems.forEach(problem => say(`Warning: ${problem}`));
}
