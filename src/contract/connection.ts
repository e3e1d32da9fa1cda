import * as z from 'zod';
import { Problem } from './errors';

/** The name under which a pod's own service account is offered beside kubeconfig contexts. */
export const IN_CLUSTER = 'in-cluster';

export const ClusterChoice = z.object({ context: z.string(), namespace: z.string() });
export type ClusterChoice = z.infer<typeof ClusterChoice>;

/** A context whose credential plugin waits for the user, or must be run again. */
export const SignIn = z.object({
  context: z.string(),
  state: z.enum(['waiting', 'needed']),
  /** What the plugin has printed, without credentials; or why it is needed. */
  text: z.string()
});
export type SignIn = z.infer<typeof SignIn>;

export const Connection = z.object({
  /** Read from files. None is contacted until it is chosen. */
  contexts: z.array(ClusterChoice.extend({ server: z.string() })),
  chosen: ClusterChoice.nullable(),
  state: z.enum(['none', 'connecting', 'live', 'stale']),
  /** Why it is stale, or why the kubeconfig cannot be read. */
  problem: Problem.nullable(),
  /** When the cluster was last known to be followed. */
  staleSince: z.int().nullable(),
  defaultImage: z.string().nullable(),
  store: z.string().nullable(),
  storeProblem: Problem.nullable(),
  signIns: z.array(SignIn).default([])
});
export type Connection = z.infer<typeof Connection>;

export const Check = z.object({
  name: z.string(),
  status: z.enum(['ok', 'warning', 'failed', 'skipped']),
  detail: z.string(),
  fix: z.string().nullable()
});
export type Check = z.infer<typeof Check>;

export const ClaimRequest = z.object({
  size: z.string(),
  accessMode: z.enum(['ReadWriteOnce', 'ReadWriteMany']),
  storageClass: z.string().default('')
});
export type ClaimRequest = z.infer<typeof ClaimRequest>;
