import * as z from 'zod';
import { Managed, managedList, Named } from './managed';
import { Nothing, operation, RequestId } from './operation';
import { Profile } from './profiles';
import { Room } from './training';
import { NewVolume, Volume } from './volumes';

export const SERVER_OPTIONS_CONFIG_MAP = 'slipway-servers';

const Text = z
  .union([z.string(), z.number()], 'expected text or a number')
  .transform(value => String(value).trim());
const Field = Text.default('');
const Minutes = z.coerce.number<number | string>().positive();
const Group = z.strictObject({ name: Text, title: Field });
const sized = (initial: string) =>
  z.strictObject({ default: Text.default(initial), min: Field, max: Field }).prefault({});

export const ServerType = z.enum(['jupyter', 'vscode', 'rstudio', 'desktop']);
export type ServerType = z.infer<typeof ServerType>;

/** What an admin sets for the form of a new server. An empty bound means none. */
export const ServerOptions = z.strictObject({
  images: z
    .array(
      z.preprocess(
        entry => (typeof entry === 'string' ? { image: entry } : entry),
        z.strictObject({ image: Text, title: Field, type: ServerType.optional() })
      )
    )
    .default([]),
  customImage: z.boolean().default(true),
  cpu: sized('0.5'),
  memory: sized('1Gi'),
  gpus: sized('0'),
  volume: sized('5Gi'),
  gpuVendors: z.array(z.strictObject({ resource: Text, title: Field })).default([
    { resource: 'nvidia.com/gpu', title: 'NVIDIA' },
    { resource: 'amd.com/gpu', title: 'AMD' },
    { resource: 'habana.ai/gaudi', title: 'Intel Gaudi' }
  ]),
  affinityGroups: z.array(Group.extend({ affinity: Profile.shape.affinity })).default([]),
  tolerationGroups: z.array(Group.extend({ tolerations: Profile.shape.tolerations })).default([]),
  /** PodDefaults that are ticked at first, by name or by the label that selects them. */
  configurations: z.array(Text).default([]),
  /** Without activity for so long, a server is flagged. */
  idleMinutes: Minutes.default(60),
  /** What the notebook controller has as CULL_IDLE_TIME, where it culls. */
  cullMinutes: Minutes.optional()
});
export type ServerOptions = z.infer<typeof ServerOptions>;

/** An empty name or path takes the default. */
export const ServerVolume = NewVolume.extend({
  /** `copy` is a new one with the content of `from`. `move` is taken from the cloned server. */
  source: z.enum(['new', 'existing', 'copy', 'move']).default('new'),
  from: z.string().optional(),
  path: z.string().trim().default(''),
  subPath: z.string().optional(),
  readOnly: z.boolean().default(false)
});
export type ServerVolume = z.infer<typeof ServerVolume>;

export const ServerRequest = z.object({
  name: z.string().trim(),
  type: ServerType.default('jupyter'),
  image: Field,
  /** It stands in for the four sizes below it. */
  profile: Field,
  cpu: Field,
  cpuLimit: Field,
  memory: Field,
  memoryLimit: Field,
  gpus: Field,
  /** A resource's name, such as nvidia.com/gpu. */
  gpuVendor: Field,
  /** Without one, the home folder is lost at each stop. */
  workspace: ServerVolume.nullable().default(null),
  dataVolumes: z.array(ServerVolume).max(100).default([]),
  affinityGroup: Field,
  tolerationGroup: Field,
  /** PodDefaults, by name. */
  configurations: z.array(z.string()).default([]),
  sharedMemory: z.boolean().default(true),
  language: z.enum(['en', 'fr']).default('en'),
  /** The server whose variables, Secrets and other settings it takes over. */
  cloneOf: z.string().optional()
});
export type ServerRequest = z.infer<typeof ServerRequest>;

export const ServerChoices = z.object({
  /** Each image has its type. */
  options: ServerOptions,
  servers: z.array(z.string()),
  volumes: z.array(Volume),
  storageClasses: z.array(z.string()),
  configurations: z.array(z.object({ name: z.string(), description: z.string() })),
  /** What the form begins with. */
  draft: ServerRequest
});
export type ServerChoices = z.infer<typeof ServerChoices>;

export const Server = Managed.extend({
  type: ServerType,
  image: z.string(),
  creator: z.string().nullable(),
  cpu: z.string().nullable(),
  memory: z.string().nullable(),
  gpus: z.number(),
  volumes: z.array(z.object({ name: z.string(), path: z.string() })),
  /** It is this Jupyter server. */
  isSelf: z.boolean(),
  /** Null where Kubeflow's own address is not known. */
  url: z.string().nullable(),
  /** Null where it is not known. */
  lastActivity: z.int().nullable(),
  isIdle: z.boolean(),
  /** When the controller will stop it if it stays idle, where that is known. */
  stopsAt: z.int().nullable()
});
export type Server = z.infer<typeof Server>;

export const serverOperations = {
  servers: operation('GET', 'servers', Nothing, managedList(Server)),
  /** An empty `cloneOf` means the server that this is. */
  serverChoices: operation(
    'GET',
    'servers/choices',
    z.object({ cloneOf: z.string().optional() }),
    ServerChoices
  ),
  /** All that creating it checks, and what that would create. */
  checkServer: operation(
    'POST',
    'servers/check',
    ServerRequest,
    z.object({ room: Room, yaml: z.string() })
  ),
  createServer: operation(
    'POST',
    'servers',
    ServerRequest.extend({
      requestId: RequestId,
      /** Create it even though it must wait for room. */
      wait: z.boolean().default(false)
    }),
    Nothing
  ),
  startServer: operation('POST', 'servers/:name/start', Named, Nothing),
  stopServer: operation('POST', 'servers/:name/stop', Named, Nothing),
  /** Its volumes stay. */
  deleteServer: operation('DELETE', 'servers/:name', Named, Nothing)
};
