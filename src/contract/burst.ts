import * as z from 'zod';
import { Check, ClusterChoice } from './connection';
import { Problem } from './errors';
import { Compute } from './notebook';
import { Gang, WorkloadKind } from './training';

/** Before a context's name, for where a Secret has the same. */
export const CONTEXT_PREFIX = 'context:';
/** Before a Secret's name, for one that is called `local` or `cluster`. */
export const SECRET_PREFIX = 'secret:';

/** Set on a step that may run on another cluster; its compute names the targets. */
export const StepBurst = z.object({
  /** Where the targets' Secrets are. Null on a cluster, whose own namespace has them. */
  secretsIn: ClusterChoice.nullable(),
  /** The kind of job that the user chose, since another cluster may offer others than home. */
  kind: WorkloadKind.nullable()
});
export type StepBurst = z.infer<typeof StepBurst>;

/** Where an attempt runs, if not at home, and as what. */
export const Placement = z.object({
  target: z.string(),
  server: z.string(),
  namespace: z.string(),
  /** Set where Slipway chose the target. */
  why: z.string().nullable(),
  compute: Compute,
  training: Gang.nullable()
});
export type Placement = z.infer<typeof Placement>;

/** Read at home; the other cluster is not contacted. It holds no credentials. */
export const BurstTarget = z.object({
  /** What `target`, `compute.burst` and `compute.overflow` take. */
  name: z.string(),
  source: z.enum(['secret', 'context']),
  server: z.string().nullable(),
  namespace: z.string().nullable(),
  defaultImage: z.string().nullable(),
  /** Why it cannot be used as it is written. */
  problem: Problem.nullable()
});
export type BurstTarget = z.infer<typeof BurstTarget>;

export const BurstTargets = z.object({
  targets: z.array(BurstTarget),
  /** Why Secrets could not be listed. */
  problem: Problem.nullable()
});
export type BurstTargets = z.infer<typeof BurstTargets>;

export const TargetHealth = z.object({
  status: z.enum(['ok', 'warning', 'failed']),
  checks: z.array(Check),
  /** The tightest limit on each resource, in cores, bytes or counts. Null where it cannot be read. */
  quota: z.array(z.object({ resource: z.string(), used: z.number(), hard: z.number() })).nullable()
});
export type TargetHealth = z.infer<typeof TargetHealth>;

/** The keys of a target's Secret. docs/bursting.md describes them. */
const TARGET_KEYS = [
  'remote-host',
  'remote-namespace',
  'remote-token',
  'remote-ca',
  'remote-insecure',
  'remote-user',
  'default-image',
  'access-mode',
  'storage-class',
  'minio-url',
  'minio-remote-url',
  'minio-accesskey',
  'minio-secretkey',
  'minio-bucket',
  'minio-job-folder',
  'minio-region',
  'minio-ca',
  'minio-insecure',
  'keep-inputs-days'
] as const;
export type TargetKey = (typeof TARGET_KEYS)[number];

export const NewTarget = z.object({
  name: z.string().trim(),
  /** An empty one is left out. */
  values: z.partialRecord(z.enum(TARGET_KEYS), z.string()).default({}),
  /** A kubeconfig context whose address, CA, namespace and token fill what `values` lacks. */
  fromContext: z.string().optional(),
  /** Whether home's own S3 store and keys fill what `values` lacks. */
  usesHomeStore: z.boolean().default(false)
});
export type NewTarget = z.infer<typeof NewTarget>;
