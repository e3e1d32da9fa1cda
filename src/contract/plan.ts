import * as z from 'zod';
import { ParameterType } from './facts';
import { Compute } from './notebook';

/** The version of everything in the store. */
export const FORMAT_VERSION = 1;
export const FormatVersion = z.literal(FORMAT_VERSION);

export const BlobRef = z.object({ sha256: z.string().regex(/^[0-9a-f]{64}$/), size: z.int() });
export type BlobRef = z.infer<typeof BlobRef>;

/** `name` is the file's path relative to the notebook. */
export const StoredFile = BlobRef.extend({ name: z.string(), executable: z.boolean() });
export type StoredFile = z.infer<typeof StoredFile>;

export const Bundle = z.object({
  version: FormatVersion,
  /** The notebook's folder inside the workspace, deep enough for the `../` that it uses. */
  folder: z.string(),
  files: z.array(StoredFile),
  emptyFolders: z.array(z.string()),
  links: z.array(z.object({ name: z.string(), target: z.string() }))
});
export type Bundle = z.infer<typeof Bundle>;

export const Parameter = z.object({
  name: z.string(),
  type: ParameterType,
  /** JSON text, because a JavaScript number would lose `1.0` and large integers. */
  default: z.string(),
  help: z.string(),
  /** Where the default stands in the source, in code points. */
  places: z.array(z.object({ cell: z.int(), start: z.int(), end: z.int() }))
});
export type Parameter = z.infer<typeof Parameter>;

export const Step = z.object({
  /** Safe in a key or a label; `name` is the user's text. */
  id: z.string(),
  name: z.string(),
  after: z.array(z.string()),
  /** Positions in the plan's notebook. */
  cells: z.array(z.int()),
  compute: Compute,
  /** Absolute paths to keep too, if the step creates them. */
  keep: z.array(z.string())
});
export type Step = z.infer<typeof Step>;

/** What to run. It holds no run id and no parameter values, so many runs can share one. */
export const Plan = z.object({
  version: FormatVersion,
  kernel: z.string(),
  notebook: BlobRef,
  bundle: BlobRef,
  /** For an image that has no IPython. */
  ipython: BlobRef.nullable(),
  parameters: z.array(Parameter),
  steps: z.array(Step).min(1),
  warnings: z.array(z.string())
});
export type Plan = z.infer<typeof Plan>;

export const HeldFile = z.object({ name: z.string(), reason: z.enum(['secret', 'ignored']) });
export type HeldFile = z.infer<typeof HeldFile>;

/** What a run would do, shown before it starts. */
export const Preview = z.object({
  steps: z.array(Step.pick({ name: true, after: true, cells: true })),
  parameters: z.array(Parameter),
  files: z.object({
    count: z.int(),
    bytes: z.int(),
    largest: z.array(z.object({ name: z.string(), size: z.int() })),
    held: z.array(HeldFile)
  }),
  warnings: z.array(z.object({ message: z.string(), cell: z.int().optional() }))
});
export type Preview = z.infer<typeof Preview>;
export type Warning = Preview['warnings'][number];
