import * as z from 'zod';
import { Nothing, operation } from './operation';
import { Missing } from './usage';

export const Member = z.object({
  user: z.string(),
  /** `owner`, or a contributor's role: `admin`, `edit` or `view`. */
  role: z.string()
});
export type Member = z.infer<typeof Member>;

export const Sharing = z.object({
  /** The owner comes first. */
  members: z.array(Member),
  /** Why contributors may be missing. */
  missing: Missing.nullable(),
  /** The dashboard's page that adds contributors. Null where its address is not known. */
  manageUrl: z.string().nullable(),
  /** Those that the account was found to be able to use, the connected one among them. */
  namespaces: z.array(z.string()),
  /** The account may list namespaces, so there is no other. */
  isComplete: z.boolean()
});
export type Sharing = z.infer<typeof Sharing>;

export const sharingOperations = { sharing: operation('GET', 'sharing', Nothing, Sharing) };
