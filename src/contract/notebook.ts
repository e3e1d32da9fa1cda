import * as z from 'zod';
import { Training } from './training';

const Metadata = z.record(z.string(), z.unknown());

export const Cell = z.looseObject({
  id: z.string(),
  cell_type: z.enum(['code', 'markdown', 'raw']),
  source: z.string(),
  metadata: z.looseObject({ tags: z.array(z.string()).optional() })
});
export type Cell = z.infer<typeof Cell>;

/** A notebook as we store it: nbformat 4.5, with each source as one string. */
export const Notebook = z.object({
  nbformat: z.literal(4),
  nbformat_minor: z.literal(5),
  metadata: Metadata,
  cells: z.array(Cell)
});
export type Notebook = z.infer<typeof Notebook>;

const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const Trimmed = Text.transform(text => text.trim());
const Field = Trimmed.default('');
const Pairs = z.array(z.object({ name: Field, value: Text.default('') }));

/** An empty field leaves the choice to the cluster; an empty image means the server's own. */
export const Compute = z.object({
  image: Field,
  cpu: Field,
  memory: Field,
  gpus: Field,
  gpuResource: Field,
  env: Pairs.default([]),
  /** Without a `path`, every key of the Secret becomes a variable, or only `key`, as `variable`. */
  secrets: z
    .array(
      z.object({ name: Field, path: Field, key: Trimmed.optional(), variable: Trimmed.optional() })
    )
    .default([]),
  volumes: z
    .array(
      z.object({
        claim: Field,
        path: Field,
        readOnly: z.boolean().default(false),
        subPath: Trimmed.optional(),
        /** What the server's pod calls the volume. */
        name: Trimmed.optional()
      })
    )
    .default([]),
  /** The server's volumes that are no claims, such as NFS. Only planning sets it. */
  serverVolumes: z
    .array(
      z.object({
        name: z.string(),
        path: z.string(),
        readOnly: z.boolean(),
        subPath: z.string().optional(),
        /** As in a Kubernetes pod. */
        source: Metadata
      })
    )
    .optional(),
  /** Empty folders that any user may write to. Only planning sets it. */
  emptyFolders: z.array(z.string()).optional(),
  /** By resource. `cpu` and `memory` are limited to their requests unless set here, to '' for none. */
  limits: Pairs.optional(),
  /** The size of /dev/shm. */
  sharedMemory: Trimmed.optional(),
  labels: Pairs.optional(),
  annotations: Pairs.optional(),
  tolerations: z
    .array(z.object({ key: Field, operator: Field, value: Field, effect: Field }))
    .optional(),
  /** The name of a profile, which fills the fields that are empty here. */
  profile: Trimmed.optional(),
  /** Of one pod for one hour, as its profile had it. */
  price: z.number().nonnegative().optional(),
  nodeSelector: Pairs.optional(),
  /** As in a Kubernetes pod. */
  affinity: Metadata.optional(),
  /** The size of the working folder. */
  scratch: Trimmed.optional(),
  /** A LocalQueue of Kueue's. */
  queue: Trimmed.optional(),
  /** Kueue's WorkloadPriorityClass with a queue, else a PriorityClass. */
  priority: Trimmed.optional(),
  podDefaults: z.array(Trimmed).optional(),
  pullSecrets: z.array(Trimmed).optional(),
  /** A claim that keeps downloaded models between runs. */
  modelCache: Trimmed.optional(),
  /** `image` leaves the image's packages as they are. Otherwise the kernel's come along. */
  packages: z.enum(['kernel', 'image']).optional(),
  /** The burst target that it runs on. The names above are then those of that cluster. */
  burst: Trimmed.optional(),
  /** Burst targets to try in turn, where home has no room. */
  overflow: z.array(Trimmed).optional(),
  /** The image on a burst target. Without it, an overflow takes the target's default. */
  burstImage: Trimmed.optional()
});
export type Compute = z.infer<typeof Compute>;

export const ModelFormat = z.enum([
  'sklearn',
  'xgboost',
  'lightgbm',
  'onnx',
  'torchscript',
  'torchserve',
  'tensorflow',
  'huggingface',
  'pmml'
]);
export type ModelFormat = z.infer<typeof ModelFormat>;

/** Of one replica. An image replaces that of the format's runtime. */
export const ServingCompute = Compute.pick({
  profile: true,
  image: true,
  cpu: true,
  memory: true,
  gpus: true,
  gpuResource: true
});
export type ServingCompute = z.infer<typeof ServingCompute>;

/** How a model is to be served. */
export const Deployment = z.object({
  name: Field,
  /** By default, the one that the model's name or class suggests. */
  format: ModelFormat.optional(),
  compute: ServingCompute.prefault({}),
  minReplicas: z.int().default(1),
  maxReplicas: z.int().default(1)
});
export type Deployment = z.infer<typeof Deployment>;

export const NOTEBOOK_OPTIONS_KEY = 'slipway';
export const NOTEBOOK_OPTIONS_VERSION = 1;

/** What a notebook keeps under `metadata.slipway`. */
export const NotebookOptions = z.object({
  version: z.int().default(NOTEBOOK_OPTIONS_VERSION),
  compute: Compute.prefault({}),
  /** Files, folders or patterns to bundle whatever else would hold them back. */
  include: z.array(z.string()).default([]),
  /** Paths on the server's volumes to send as a copy, rather than mount. */
  copy: z.array(z.string()).default([]),
  /** Serves a variable, file or folder, as the last step of a run on the cluster. */
  deploy: Deployment.extend({ model: Field }).optional()
});
export type NotebookOptions = z.infer<typeof NotebookOptions>;

export const MOST_RETRIES = 20;

/** What a step's first cell keeps under `metadata.slipway`. */
export const StepOptions = z.object({
  /** Laid over the notebook's: an empty field leaves that one as it is. */
  compute: Compute.prefault({}),
  retries: z.int().min(0).max(MOST_RETRIES).default(0),
  /** In seconds, for each try. */
  timeout: z.number().positive().nullable().default(null),
  /** Variables to keep as artifacts. A fitted model is kept unless it is false here. */
  outputs: z.record(z.string(), z.boolean()).default({}),
  training: Training.nullable().default(null)
});
export type StepOptions = z.infer<typeof StepOptions>;

export const Split = z.enum(['tags', 'headings', 'cells', 'none']);
export type Split = z.infer<typeof Split>;
