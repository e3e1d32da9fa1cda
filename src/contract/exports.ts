import * as z from 'zod';
import { Draft, operation } from './operation';

const Source = Draft.pick({
  path: true,
  notebook: true,
  parameters: true,
  split: true,
  arguments: true
});

export const ExportFormat = z.enum(['kfp', 'component']);
export type ExportFormat = z.infer<typeof ExportFormat>;

/** `type` is as the SDK spells it, such as `float` or `Dataset`. */
const Socket = z.object({ name: z.string(), type: z.string() });

export const Exported = z.object({
  yaml: z.string(),
  inputs: z.array(Socket),
  outputs: z.array(Socket),
  /** Whether all that it needs is in the store and the namespace. */
  isUploaded: z.boolean(),
  /** What it needs in order to run. */
  needs: z.array(z.string()),
  warnings: z.array(z.string())
});
export type Exported = z.infer<typeof Exported>;

export const Published = z.object({
  pipelineId: z.string(),
  versionId: z.string(),
  name: z.string(),
  version: z.string(),
  warnings: z.array(z.string())
});
export type Published = z.infer<typeof Published>;

export const exportOperations = {
  /** Gives the YAML, and uploads what that refers to. It writes no file and starts nothing. */
  export: operation(
    'POST',
    'exports',
    Source.extend({
      to: ExportFormat,
      /** For a component. Without it, the whole notebook is one step. */
      step: z.string().optional()
    }),
    Exported
  ),
  publish: operation(
    'POST',
    'exports/publish',
    Source.extend({
      /** The pipeline's. One that is taken is a `conflict`, unless `asVersion` is set. */
      name: z.string().trim().min(1).max(128),
      description: z.string().default(''),
      asVersion: z.boolean().default(false),
      /** The name of that version. By default it is made from the time, in UTC. */
      version: z.string().trim().default('')
    }),
    Published
  )
};
