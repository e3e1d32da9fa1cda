import * as z from 'zod';
import { Flow } from './flow';

export const ParameterType = z.enum([
  'bool',
  'int',
  'float',
  'str',
  'list',
  'tuple',
  'dict',
  'any'
]);
export type ParameterType = z.infer<typeof ParameterType>;

/** What jupyterlab_slipway/analysis reports about one cell or module. */
export const Facts = z.object({
  imports: z.array(
    z.object({
      module: z.string(),
      level: z.int(),
      names: z.array(z.string()),
      /** No condition, `try` or function is around it. */
      isSure: z.boolean().optional()
    })
  ),
  paths: z.array(
    z.object({ text: z.string(), use: z.enum(['named', 'listed', 'entered', 'written']) })
  ),
  bindings: z.array(z.object({ name: z.string(), text: z.string() })),
  assignments: z.array(
    z.object({
      name: z.string(),
      literal: z
        .object({
          type: ParameterType,
          default: z.string(),
          help: z.string(),
          start: z.int(),
          end: z.int()
        })
        .nullable()
    })
  ),
  flow: Flow,
  /** It defines functions, and calls nothing. */
  onlyDefines: z.boolean().optional(),
  syntaxError: z.object({ line: z.int().nullable(), message: z.string() }).nullable()
});
export type Facts = z.infer<typeof Facts>;
