import * as z from 'zod';
import { Draft, Nothing, operation } from './operation';

const OneDocument = Draft.pick({ path: true });

export const secretsOperations = {
  /** By name, whether it may go to `target`, which is `cluster` or a burst target. Null forgets. */
  decideSecrets: operation(
    'POST',
    'secrets/consent',
    OneDocument.extend({
      target: z.string().min(1),
      choices: z.record(z.string().min(1).max(4096), z.boolean().nullable())
    }),
    Nothing
  ),
  /** Names a private file, in which the notebook's kernel leaves its environment. */
  awaitEnvironment: operation(
    'POST',
    'secrets/environment',
    Nothing,
    z.object({ ticket: z.string(), file: z.string() })
  ),
  /** Moves that file into memory. `isChanged` says that an earlier plan is out of date. */
  takeEnvironment: operation(
    'POST',
    'secrets/environment/:ticket',
    OneDocument.extend({ ticket: z.string().regex(/^[0-9a-f]{32}$/) }),
    z.object({ isChanged: z.boolean() })
  )
};
