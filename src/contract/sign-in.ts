import * as z from 'zod';
import { Connection } from './connection';
import { operation } from './operation';

/** By default the connected one. */
const OneContext = z.object({ context: z.string().optional() });

export const signInOperations = {
  /** Runs the context's credential plugin again, and answers once the cluster has judged the result. */
  signIn: operation('POST', 'sign-in', OneContext, Connection),
  cancelSignIn: operation('DELETE', 'sign-in', OneContext, Connection)
};
