import * as z from 'zod';

const Names = z.array(z.string());

/** What the server's own pod has from the namespace. */
export const Inherited = z.object({
  podDefaults: Names,
  variables: z.array(z.object({ name: z.string(), secret: z.string(), key: z.string() })),
  mounts: z.array(
    z.object({
      path: z.string(),
      subPath: z.string().optional(),
      /** The Secrets that its volume needs. */
      secrets: Names,
      /** A `secret` or `projected` volume, as in a Kubernetes pod. */
      source: z.record(z.string(), z.unknown())
    })
  )
});
export type Inherited = z.infer<typeof Inherited>;

/** A variable or a token file. Its value is under `key` in a Secret. */
export const SentItem = z.object({
  name: z.string(),
  key: z.string(),
  file: z
    .object({
      /** Its absolute path on the server. */
      origin: z.string(),
      /** Where the code looks: relative to the notebook, below `~`, or absolute. */
      places: Names,
      /** Variables that are set to its path, or those that end in `_DIR` to its folder. */
      variables: Names
    })
    .optional()
});
export type SentItem = z.infer<typeof SentItem>;

const Parcel = z.object({ secret: z.string(), items: z.array(SentItem) });

/** Variables, and files or folders, whose values are masked wherever a process has them. */
export const Hidden = z.object({ variables: Names, paths: Names });
export type Hidden = z.infer<typeof Hidden>;

/** Names only. */
export const StepSecrets = z.object({
  inherited: Inherited.optional(),
  /** Mounted in its pods at home. */
  sent: Parcel.optional(),
  /** Kept at home, and copied for each attempt that bursts. `targets` has the keys that each gets. */
  away: Parcel.extend({ targets: z.record(z.string(), Names) }).optional(),
  hidden: Hidden
});
export type StepSecrets = z.infer<typeof StepSecrets>;

export const SecretOffer = z.object({
  name: z.string(),
  kind: z.enum(['variable', 'file']),
  /** Null until the user has decided. */
  isSent: z.boolean().nullable(),
  /** False for one that is only in a folder which the code reads. */
  isUsed: z.boolean(),
  /** The library that reads it unasked. */
  reader: z.string().nullable(),
  /** The user chose it once, and the kernel no longer has it. */
  isAbsent: z.boolean()
});
export type SecretOffer = z.infer<typeof SecretOffer>;

export const SecretsPreview = z.object({
  inherited: z.object({ podDefaults: Names, variables: Names, paths: Names, pullSecrets: Names }),
  /** Each `target` is `cluster` or a burst target, and has its own consent. */
  destinations: z.array(z.object({ target: z.string(), offers: z.array(SecretOffer) })),
  /** Variables that the code cannot do without, and that nothing sets. */
  missing: Names
});
export type SecretsPreview = z.infer<typeof SecretsPreview>;
