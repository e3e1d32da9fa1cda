import * as z from 'zod';
import { BlobRef, FormatVersion } from './plan';
import { Place } from './records';

/** An artifact or a number that a step takes from Kubeflow Pipelines, or gives to it. */
export const Port = z.object({
  name: z.string(),
  /** Such as `system.Model`; for a `metric`, `NUMBER_DOUBLE`. */
  type: z.string(),
  /** `models` are the fitted ones and their files, and `files` the rest that have no port. */
  holds: z.enum(['input', 'notebook', 'metrics', 'metric', 'variable', 'models', 'files', 'file']),
  /** The variable, metric or file, where it holds one. */
  of: z.string().default('')
});
export type Port = z.infer<typeof Port>;

/** The names of the inputs with which a pipeline directs a component that trains or bursts. */
export const Choices = z.object({
  /** A dict that overrides parameters. */
  parameters: z.string(),
  /** The name of a burst target's Secret; empty for home. */
  target: z.string()
});
export type Choices = z.infer<typeof Choices>;

/** What a pod needs to record a run that Slipway did not submit, such as a scheduled one. */
export const RunTemplate = z.object({
  version: FormatVersion,
  plan: BlobRef,
  place: Place,
  source: z.string(),
  /** How its runs' ids begin. */
  name: z.string(),
  schedule: z.string().nullable(),
  /** Set where Katib starts its runs. `id` is that of the experiment's mark in the store. */
  tuning: z.object({ id: z.string(), name: z.string(), metric: z.string() }).optional(),
  /** The one submitted run that it was made for. It is needed no longer than that. */
  run: z.string().optional(),
  /** The values that replace defaults, as JSON text. */
  parameters: z.record(z.string(), z.string()),
  /** Every parameter as Pipelines was given it. A value that differs is an override. */
  sent: z.record(z.string(), z.unknown()).default({}),
  /** Each use inside a Pipelines run is a run of its own. */
  isComponent: z.boolean().default(false),
  choices: Choices.nullable().default(null),
  /** By a step's id. */
  ports: z.record(z.string(), z.array(Port)).default({}),
  /** For steps whose pod only starts and follows a job. */
  relay: z
    .object({
      steps: z.array(z.string()),
      gateway: BlobRef,
      /** How that job's pods reach the store. */
      access: z.record(z.string(), z.unknown()),
      /** For a component that was exported for a burst target, and is told to stay at home. */
      homeImage: z.string().default('')
    })
    .nullable()
    .default(null)
});
export type RunTemplate = z.infer<typeof RunTemplate>;
