import * as z from 'zod';
import { BlobRef } from './blob';
import { StepBurst } from './burst';
import { DataPreview, StepData } from './data';
import { ParameterType } from './facts';
import { Compute, Deployment, StepOptions } from './notebook';
import { Outline, OutlineStep } from './outline';
import { PackagesPreview, StepPackages } from './packages';
import { SecretsPreview, StepSecrets } from './secrets';
import { Gang } from './training';

export { BlobRef };

/** The version of everything in the store. */
export const FORMAT_VERSION = 1;
export const FormatVersion = z.literal(FORMAT_VERSION);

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

const Names = z.array(z.string());

/** With its profile settled. */
export const PlannedDeployment = Deployment.extend({ model: z.string(), compute: Compute });
export type PlannedDeployment = z.infer<typeof PlannedDeployment>;

export const Step = StepOptions.extend({
  /** Safe in a key or a label; `name` is the user's text. */
  id: z.string(),
  name: z.string(),
  /** Ids of earlier steps. */
  after: Names,
  /** Those of them that it may depend on in ways that the runner cannot watch. */
  follows: Names.default([]),
  /** Positions in the plan's notebook, in the order in which they run. */
  cells: z.array(z.int()),
  /** Absolute paths to keep too, if the step creates them. */
  keep: Names,
  /** Names that it binds and that no later step reads before binding them anew. */
  unwanted: Names.default([]),
  /** Variables whose final values are the step's metrics. */
  metrics: Names.default([]),
  /** Equal for steps with equal code and compute. Null where the step is never reused. */
  key: z.string().nullable().default(null),
  /** Where it starts, relative to the plan's notebook. */
  folder: z.string().default(''),
  /** Instead of the plan's. */
  kernel: z.string().nullable().default(null),
  /** Parameters that it gets as environment variables. */
  environment: Names.default([]),
  training: Gang.nullable().default(null),
  burst: StepBurst.optional(),
  /** Set where its cells are not Python, and run in its kernel. */
  language: z.string().optional(),
  data: StepData.optional(),
  packages: StepPackages.optional(),
  secrets: StepSecrets.optional(),
  /** Set for a last step that has no cells, and only deploys. */
  deploy: PlannedDeployment.optional()
});
export type Step = z.infer<typeof Step>;

/** What the runner must bring in before a cell runs, and look at afterwards. */
export const CellUse = z.object({
  reads: Names.optional(),
  /** Through a function, or in text that may be evaluated. */
  mayRead: Names.optional(),
  /** Names that it reads without spelling them. */
  reaches: z.array(z.enum(['all', 'definitions', 'history'])).optional(),
  /** As in `Flow`. */
  binds: Names.optional(),
  rebinds: Names.optional(),
  deletes: Names.optional(),
  patches: Names.optional(),
  imports: Names.optional()
});
export type CellUse = z.infer<typeof CellUse>;

/** How the steps of one notebook pass its variables and settings along. */
export const Sharing = z.object({
  /** Cells that every step runs first. Only the first step shows their output. */
  prelude: z.array(z.int()),
  /** By a cell's position. */
  uses: z.record(z.string(), CellUse),
  /** The position of the last step that may read a name. `*` stands for any, `#` for `Out`. */
  lastUse: z.record(z.string(), z.int()),
  /** The parameters that a name of the prelude may follow from. Under `*`, those of every step. */
  derived: z.record(z.string(), Names)
});
export type Sharing = z.infer<typeof Sharing>;

/** Where the notebook's repository stood. */
export const GitState = z.object({
  commit: z.string(),
  branch: z.string().nullable(),
  /** Tracked files in the notebook's folder differed from the commit. */
  isChanged: z.boolean()
});
export type GitState = z.infer<typeof GitState>;

/** What to run. It holds no run id and no parameter values, so many runs can share one. */
export const Plan = z.object({
  version: FormatVersion,
  kernel: z.string(),
  notebook: BlobRef,
  bundle: BlobRef,
  /** For an image that has no IPython. */
  ipython: BlobRef.nullable(),
  parameters: z.array(Parameter),
  /** In the order of Run All. */
  steps: z.array(Step).min(1),
  /** Null where each step is a program of its own, and gets only the files of those before it. */
  sharing: Sharing.nullable().default(null),
  /** A live kernel's handover, which the only step starts from. */
  start: BlobRef.optional(),
  git: GitState.optional(),
  warnings: z.array(z.string())
});
export type Plan = z.infer<typeof Plan>;

export const HeldFile = z.object({ name: z.string(), reason: z.enum(['secret', 'ignored']) });
export type HeldFile = z.infer<typeof HeldFile>;

/** What a run would do, shown before it starts. */
export const Preview = Outline.extend({
  /** With their profiles and their training settled. */
  steps: z.array(
    OutlineStep.extend({ training: Gang.nullable(), hourlyCost: z.number().nullable() })
  ),
  parameters: z.array(Parameter),
  files: z.object({
    count: z.int(),
    bytes: z.int(),
    largest: z.array(z.object({ name: z.string(), size: z.int() })),
    held: z.array(HeldFile)
  }),
  /** Each is null where nothing of its kind has to travel. */
  data: DataPreview.nullable(),
  packages: PackagesPreview.nullable(),
  secrets: SecretsPreview.nullable()
});
export type Preview = z.infer<typeof Preview>;
