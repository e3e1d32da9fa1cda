import * as z from 'zod';
import { Split } from './notebook';
import { EngineChoice, TargetChoice } from './runs';
import { TrainRequest } from './train-request';

export function operation<Input extends z.ZodObject, Output extends z.ZodType>(
  method: 'GET' | 'POST' | 'DELETE',
  path: string,
  input: Input,
  output: Output
) {
  return { method, path, input, output };
}

export const Nothing = z.object({});
/** Chosen by the caller. Repeating a request with the same one makes no second run. */
export const RequestId = z.string().min(1).max(200);
export const Count = z.coerce.number<number>().int().nonnegative();
/** In a query it arrives as text. */
export const Switch = z.union([z.boolean(), z.stringbool()]).default(false);

export const Draft = z.object({
  /** The path of a notebook, a Python script or an Elyra pipeline, under the server's root. */
  path: z.string().min(1),
  /** The live document, or a file's text. Without it, the file at `path` is read. */
  notebook: z.unknown().optional(),
  /** Values as the user typed them. */
  parameters: z.record(z.string(), z.string()).default({}),
  target: TargetChoice.default('local'),
  split: Split.default('tags'),
  /** For a Python script. */
  arguments: z.array(z.string()).default([]),
  train: TrainRequest.optional(),
  /** Wait for room in the quota, rather than be refused. */
  wait: z.boolean().default(false),
  engine: EngineChoice.default('auto')
});
