import * as z from 'zod';
import { BlobRef } from './blob';

const Names = z.array(z.string());
const Texts = z.record(z.string(), z.string());

/** `name` is in normal form, and `time` says when it was installed. */
const Recorded = z.object({
  name: z.string(),
  version: z.string(),
  record: z.string(),
  time: z.int()
});

export const InstalledPackage = Recorded.extend({
  isConda: z.boolean(),
  /** The oldest that it runs on. */
  python: z.string().nullable(),
  modules: Names,
  programs: Names,
  /** Only installed ones. `under` is the extra of this package that asks for it, or ''. */
  needs: z.array(
    z.object({ name: z.string(), extras: Names, under: z.string(), isPinned: z.boolean() })
  ),
  origin: z.object({ kind: z.enum(['editable', 'path', 'git']), url: z.string() }).nullable(),
  /** Where an editable one's modules are. */
  sources: Texts
});
export type InstalledPackage = z.infer<typeof InstalledPackage>;

/** What jupyterlab_slipway/analysis reports about a kernel's Python. */
export const Inventory = z.object({
  python: z.string(),
  prefix: z.string(),
  /** It is the `python3` on the PATH, which a pod of the same image would start. */
  isDefault: z.boolean(),
  /** Folders that change when something is installed. */
  watched: Names,
  /** Folders of the user's own on its import path. */
  importPaths: Names,
  standard: Names,
  packages: z.array(InstalledPackage),
  conda: z.array(Recorded)
});
export type Inventory = z.infer<typeof Inventory>;

/** What a pod of some image found. */
export const Survey = z.object({
  platform: z.string(),
  python: z.string().regex(/^3\.\d+$/),
  machine: z.string().regex(/^\w+$/),
  glibc: z
    .string()
    .regex(/^\d+\.\d+/)
    .nullable(),
  packages: Texts,
  hasRoute: z.boolean()
});
export type Survey = z.infer<typeof Survey>;

export const WantedPackage = z.object({
  /** One of conda's begins with `conda:`. */
  name: z.string(),
  version: z.string(),
  python: z.string().optional(),
  needs: Names,
  /** Those of them that it needs in exactly the kernel's version. */
  pins: Names,
  /** No index has it: it comes from a folder, a repository or conda. */
  isOwn: z.boolean(),
  /** Another build of its version would not do. */
  isExact: z.boolean().optional(),
  /** When it was installed, where its version does not tell its content. */
  time: z.int().optional()
});
export type WantedPackage = z.infer<typeof WantedPackage>;

export const SentWheel = BlobRef.extend({
  name: z.string(),
  file: z.string(),
  /** As in a `Survey`. Null where it runs anywhere. */
  platform: z.string().nullable(),
  /** It is only there for the notebook's own pip to find. */
  isOffered: z.boolean().optional()
});
export type SentWheel = z.infer<typeof SentWheel>;

/** The kernel's packages that a step gets in a pod. */
export const StepPackages = z.object({
  wanted: z.array(WantedPackage),
  /** Those that it needs for their own sake, and not only for another's. */
  roots: Names,
  /** Those without which it does not start. */
  required: Names,
  /** Those that are left as the image has them. */
  spared: Names,
  /** Modules that it is sure to import and that only the image can have. */
  modules: Names,
  /** Bundled folders to import from, and modules whose folders have other names. */
  importPaths: Names,
  links: Texts,
  /** Null where the notebook has no `%pip install` line. */
  pip: z
    .object({
      /** The requirements that stand for its paths and repositories. */
      given: Texts,
      /** Those that the kernel does not meet. */
      asks: Names,
      /** Some line has an index of its own. What that asks for is left to it. */
      namesIndex: z.boolean()
    })
    .nullable(),
  /** The rest is added as the plan is stored. These are variables for pip. */
  index: Texts.optional(),
  certificate: BlobRef.optional(),
  wheels: z.array(SentWheel).optional()
});
export type StepPackages = z.infer<typeof StepPackages>;

export const ShownPackage = z.object({
  name: z.string(),
  version: z.string(),
  /** `installed`: since the server's image was built. */
  why: z.enum(['editable', 'path', 'git', 'installed', 'imported', 'dependency'])
});
export type ShownPackage = z.infer<typeof ShownPackage>;

export const PackagesPreview = z.object({
  python: z.string(),
  /** Every step runs on the server's own image, so only what that lacks is listed. */
  isOwnImage: z.boolean(),
  packages: z.array(ShownPackage),
  /** Modules that the notebook imports and the kernel has not got. */
  missing: Names,
  /** An image that suits the kernel, where a step has none. */
  proposal: z.string().nullable(),
  /** Likewise for a step that bursts, whose target may yet have a default image. */
  burstProposal: z.string().nullable().default(null)
});
export type PackagesPreview = z.infer<typeof PackagesPreview>;
