import * as z from 'zod';
import { FormatVersion } from './plan';

/**
 * What a step changed and what it read, by keys such as `name:df` and `file:out.csv`.
 * docs/store.md lists the keys. The fields that only the runner needs are left out here.
 */
export const Handover = z.object({
  version: FormatVersion,
  changes: z.record(
    z.string(),
    z.object({
      /** Equal versions of a key are equal content. */
      version: z.string(),
      /** Set for a value that was not stored, because no later step seemed to need it. */
      dropped: z.boolean().optional()
    })
  ),
  /** The version that it saw, or null if there was none. */
  reads: z.record(z.string(), z.string().nullable()),
  /** For a prefix, a digest of all the keys and versions that it saw under it. */
  listings: z.record(z.string(), z.string()),
  /** Files beyond its folder: size and time for those it read, null for those it wrote. */
  outside: z.record(z.string(), z.string().nullable()),
  /** Environment variables that it asked for: the SHA-256 of `name=value` as it began, or of `name`. */
  variables: z.record(z.string(), z.string()).default({}),
  /** The versions of all that was installed, by name. */
  packages: z.record(z.string(), z.string()).optional()
});
export type Handover = z.infer<typeof Handover>;
