import * as z from 'zod';
import { operation } from './operation';

export const exampleOperations = {
  /** Puts the examples into a folder of their own inside `folder`. It replaces no file. */
  copyExample: operation(
    'POST',
    'examples/:name',
    z.object({ name: z.string(), folder: z.string().default('') }),
    z.object({ path: z.string() })
  )
};
