import * as z from 'zod';

const Names = z.array(z.string());

/** What makes the kernel's paths mean the same in a step's pod. Its volumes are in its compute. */
export const StepData = z.object({
  /** `path` is absolute or begins with `~`. `target` is absolute, or relative to the notebook. */
  links: z.array(z.object({ path: z.string(), target: z.string() })).default([]),
  /** Folders that the code expects to be there. */
  folders: Names.default([]),
  /** The kernel's home folder, where that is mounted. */
  home: z.string().optional(),
  /** Environment variables whose values are paths that come along. */
  variables: z.record(z.string(), z.string()).default({}),
  /** Changes when mounted inputs do, so that no stale result is reused. */
  stamp: z.string().optional(),
  /** How to do without the claims that tie it to the server's node. */
  offer: z.object({ claims: Names, text: z.string() }).optional()
});
export type StepData = z.infer<typeof StepData>;

const Size = z.object({
  bytes: z.int(),
  /** Counting was given up, so there is more. */
  isPartial: z.boolean()
});
export type Size = z.infer<typeof Size>;

export const DataPath = z.object({
  /** As the code spells it. */
  name: z.string(),
  /** `present`: where the steps run has it already, be that this machine or the image. */
  state: z.enum(['bundled', 'mounted', 'present', 'missing']),
  size: Size.optional(),
  /** The claim or volume that it lies on. */
  volume: z.string().optional(),
  /** Its name among the bundle's files. */
  bundledAs: z.string().optional(),
  /** Of a missing one: there is no such file, the steps cannot mount it, or it must be chosen. */
  why: z.enum(['absent', 'unmountable', 'unchosen']).optional()
});
export type DataPath = z.infer<typeof DataPath>;

/** A copy that would spare the steps one of the server's volumes. */
export const CopyOffer = z.object({
  volume: z.string(),
  /** `burst`: only the steps that stay at home have it. */
  why: z.enum(['one-node', 'one-pod', 'unmountable', 'burst']),
  paths: Names,
  size: Size
});
export type CopyOffer = z.infer<typeof CopyOffer>;

export const DataPreview = z.object({
  /** All but the relative paths that are simply bundled. */
  paths: z.array(DataPath),
  offers: z.array(CopyOffer),
  /** An imported library that downloads models. */
  downloader: z.string().nullable(),
  modelCaches: Names
});
export type DataPreview = z.infer<typeof DataPreview>;
