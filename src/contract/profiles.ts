import * as z from 'zod';
import { Problem } from './errors';

const Text = z
  .union([z.string(), z.number(), z.boolean()], 'expected text or a number')
  .transform(value => String(value).trim());
const Field = Text.default('');

/** A size of pod, and where it may run. An empty limit means none. */
export const Profile = z.strictObject({
  name: Text.pipe(z.string().min(1).max(200)),
  /** Shown in place of the name. */
  title: Field,
  description: Field,
  cpu: Field,
  cpuLimit: Field,
  memory: Field,
  memoryLimit: Field,
  gpus: Field,
  gpuResource: Field,
  /** Limits of other resources, such as ephemeral-storage. */
  resources: z.record(z.string(), Text).default({}),
  nodeSelector: z.record(z.string(), Text).default({}),
  affinity: z.record(z.string(), z.unknown()).default({}),
  tolerations: z
    .array(z.strictObject({ key: Field, operator: Field, value: Field, effect: Field }))
    .default([]),
  image: Field,
  /** Of one pod for one hour, in whatever currency the team counts in. */
  price: z.preprocess(
    value =>
      typeof value === 'string' && /^\s*\d+(\.\d+)?\s*$/.test(value) ? Number(value) : value,
    z.number().nonnegative().optional()
  )
});
export type Profile = z.infer<typeof Profile>;

/** What a file or a setting holds. `problems` names all that is left out. */
export const ReadProfiles = z.object({
  profiles: z.array(Profile),
  problems: z.array(z.string())
});
export type ReadProfiles = z.infer<typeof ReadProfiles>;

export const ListedProfile = Profile.extend({ source: z.enum(['settings', 'team', 'shipped']) });
export type ListedProfile = z.infer<typeof ListedProfile>;

export const ProfileList = ReadProfiles.extend({
  profiles: z.array(ListedProfile),
  /** Why the team's are missing. */
  teamProblem: Problem.nullable()
});
export type ProfileList = z.infer<typeof ProfileList>;

export const TEAM_CONFIG_MAP = 'slipway-profiles';
