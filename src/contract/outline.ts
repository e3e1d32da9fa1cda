import * as z from 'zod';
import { StepOptions } from './notebook';

export const Warning = z.object({
  message: z.string(),
  /** A position in the notebook. */
  cell: z.int().optional(),
  line: z.int().optional(),
  /** Set where a run is refused until this is mended. */
  blocks: z.boolean().optional()
});
export type Warning = z.infer<typeof Warning>;

/** Why a step waits for another, apart from variables and files. */
export const Reason = z.enum([
  /** The user asked for it. */
  'prev',
  /** The earlier step changes options, the environment, the folder or what is imported. */
  'settings',
  'random',
  /** Both use a program, a database or a module whose effects cannot be seen. */
  'outside',
  /** The later step can reach any name, as `eval` and `globals()` can. */
  'everything'
]);
export type Reason = z.infer<typeof Reason>;

export const Edge = z.object({
  /** The earlier step's name. */
  from: z.string(),
  variables: z.array(z.string()),
  /** A `*` stands for a part that is computed. */
  files: z.array(z.string()),
  reasons: z.array(Reason)
});
export type Edge = z.infer<typeof Edge>;

/** `compute` is what the step gets in the end: its own, laid over the notebook's. */
export const OutlineStep = StepOptions.extend({
  name: z.string(),
  /** The names of its direct predecessors, one for each of `edges`. */
  after: z.array(z.string()),
  edges: z.array(Edge),
  /** Positions of the cells that it runs. Those past the notebook's end are another file's. */
  cells: z.array(z.int()),
  /** The cell that holds its tags and options. Null in a notebook without code. */
  head: z.int().nullable(),
  /** What it binds or changes, and so could keep as outputs. */
  variables: z.array(z.string())
});
export type OutlineStep = z.infer<typeof OutlineStep>;

/** A notebook's steps, in the order of Run All. */
export const Outline = z.object({
  steps: z.array(OutlineStep),
  /** Cells that every step runs first, such as imports and parameters. */
  prelude: z.array(z.int()),
  warnings: z.array(Warning)
});
export type Outline = z.infer<typeof Outline>;
