import { LIMITS, pastLimit } from '../../contract/limits';
import { Profile, type ReadProfiles } from '../../contract/profiles';
import type { Fields } from '../fields';
import { listed } from '../format';
import { computeProblems } from '../plan/compute';
import { computeOf } from './profile';

/** `String` would show a map as [object Object], or throw if it has a key toString. */
export function asText(value: unknown): string {
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

export function isSet(value: unknown): boolean {
  return typeof value === 'object' ? Object.keys(value ?? {}).length > 0 : (value ?? '') !== '';
}

/** Takes profiles one by one. One that is wrong is named with its field, and spoils no other. */
export class Gathered {
  private readonly profiles = new Map<string, Profile>();
  private readonly problems = new Set<string>();
  /** The names of those that are wrong, with the reason. */
  readonly spoiled = new Map<string, string>();
  private tried = 0;

  checkRoom(count: number): void {
    if (this.tried + count > LIMITS.profiles) {
      throw pastLimit(
        'The list',
        LIMITS.profiles,
        'profiles',
        'remove some, or some of their options'
      );
    }
  }

  /** `spelled` has the source's own names for our fields. */
  add(fields: Fields, spelled: Record<string, string> = {}): void {
    this.checkRoom(1);
    this.tried += 1;
    const name = typeof fields.name === 'object' ? '' : String(fields.name ?? '').trim();
    const set = Object.entries(fields).filter(([, value]) => value !== null);
    const { data, error } = Profile.safeParse(Object.fromEntries(set));
    if (!data) {
      const [issue] = error.issues;
      const path = [...issue.path, ...('keys' in issue ? issue.keys.slice(0, 1) : [])].map(String);
      const why =
        issue.code === 'unrecognized_keys'
          ? 'Slipway knows no such field; correct or remove it.'
          : path[0] === 'name'
            ? 'Give it a name of 1 to 200 characters.'
            : `${issue.message}; correct or remove it.`;
      return this.spoil(name, [spelled[path[0]] ?? path[0], ...path.slice(1)].join('.'), why);
    }
    const [field, why] = faultOf(data) ?? [];
    if (field && why) {
      return this.spoil(name, spelled[field] ?? field, why);
    }
    if (this.profiles.has(name)) {
      this.note(
        `There is more than one profile "${name}", and the last is used; rename the others.`
      );
    }
    this.profiles.set(name, data);
  }

  spoil(name: string, field: string, why: string): void {
    const problem = `${name ? `The profile "${name}"` : 'A profile'} is left out for its field ${field}. ${why}`;
    this.spoiled.set(name, problem);
    this.note(problem);
  }

  /** Name the parts of another tool's profile that ours have no place for. */
  leaveOut(name: string, parts: Iterable<string>): void {
    const all = [...new Set(parts)];
    if (all.length) {
      this.note(`The profile "${name}" comes without: ${listed(all, 30)}.`);
    }
  }

  note(problem: string): void {
    this.problems.add(problem);
  }

  result(): ReadProfiles {
    return { profiles: [...this.profiles.values()], problems: [...this.problems] };
  }
}

/** The first wrong field, and what is wrong with it. */
function faultOf(profile: Profile): [string, string] | undefined {
  const bare = Profile.parse({ name: profile.name });
  const { cpu, cpuLimit, memory, memoryLimit, resources } = profile;
  // Compute holds these in one list, so each is tried by itself.
  const trials: [string | null, Partial<Profile>][] = [
    ['cpu', { cpu }],
    ['memory', { memory }],
    ['cpuLimit', { cpu, cpuLimit }],
    ['memoryLimit', { memory, memoryLimit }],
    ['resources', { resources }],
    [null, profile]
  ];
  for (const [field, part] of trials) {
    const [problem] = Object.entries(computeProblems(computeOf({ ...bare, ...part })));
    if (problem) {
      return [field ?? problem[0], problem[1]];
    }
  }
  return undefined;
}
