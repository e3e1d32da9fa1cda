import { CONTEXT_PREFIX, SECRET_PREFIX } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import type { Plan, Step } from '../../contract/plan';
import { listed } from '../../core/format';
import type { ITarget } from '../targets/target';
import type { IParcel } from './parcel';
import { safeOf } from './safe';

export const holders = {
  run: (id: string) => `run ${id}`,
  schedule: (id: string) => `schedule ${id}`,
  tuning: (id: string) => `tuning ${id}`,
  /** Nothing tells when an exported pipeline is no longer run. */
  export: 'export'
};

export function parcelsOf({ steps }: Pick<Plan, 'steps'>) {
  const all = steps.flatMap(({ secrets }) =>
    [secrets?.sent, secrets?.away].flatMap(one => one ?? [])
  );
  return [...new Map(all.map(one => [one.secret, one])).values()];
}

/** Keep the values that a plan sends until `holder` lets go. Refuses a plan whose values are gone. */
export async function holdSecrets(home: ITarget, plan: Plan, holder: string): Promise<void> {
  for (const { secret, items } of parcelsOf(plan)) {
    if (!(await safeOf(home).hold(secret, holder))) {
      await releaseSecrets(home, holder);
      throw gone(items.map(({ name }) => name));
    }
  }
}

export function releaseSecrets(home: ITarget, holder: string, heir?: string): Promise<void> {
  return safeOf(home).release(holder, heir);
}

/** The entries that an attempt's Secret on this burst target gets. */
export async function secretsFor(
  home: ITarget,
  step: Step,
  target: string
): Promise<IParcel['data']> {
  const { secret = '', items = [], targets = {} } = step.secrets?.away ?? {};
  // The user may have named it with or without its prefix.
  const bare = target.replace(new RegExp(`^(${CONTEXT_PREFIX}|${SECRET_PREFIX})`), '');
  const asked = [target, bare, SECRET_PREFIX + target].find(name => Object.hasOwn(targets, name));
  const keys = asked === undefined ? [] : targets[asked];
  const data = keys.length ? await safeOf(home).read(secret) : {};
  if (!data) {
    throw gone(items.map(({ name }) => name));
  }
  return Object.fromEntries(keys.map(key => [key, data[key]]));
}

function gone(names: string[]): SlipwayError {
  return new SlipwayError(
    'conflict',
    `The Secret that held ${listed(names)} for this run was deleted; run it from its notebook, which sends them anew.`
  );
}
