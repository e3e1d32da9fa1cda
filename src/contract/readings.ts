import * as z from 'zod';
import { Nothing, operation } from './operation';
import { Figure, Flag, GpuReading, Missing, Reading } from './usage';

/** The last minutes in even steps. Null is a gap. */
const Recent = z.array(Figure);

/** In cores or bytes. */
export const ServerShare = z.object({
  used: Figure,
  of: Figure,
  basis: z.enum([
    /** The server's use, of its own limit. */
    'limit',
    /** The server's use, of what the machine has. */
    'unlimited',
    /** The whole machine's use: the server has no cgroup of its own. */
    'machine'
  ]),
  recent: Recent
});
export type ServerShare = z.infer<typeof ServerShare>;

export const ServerGpu = GpuReading.extend({
  /** Whether it is known to be reserved for this server's pod. */
  isHeld: z.boolean(),
  recent: z.object({ utilisation: Recent, memory: Recent, temperature: Recent, power: Recent })
});
export type ServerGpu = z.infer<typeof ServerGpu>;

export const ServerUsage = z.object({
  time: z.int(),
  isPod: z.boolean(),
  cpu: ServerShare,
  memory: ServerShare,
  /** The file system of the server's root folder, in bytes. */
  disk: z.object({ used: Figure, of: Figure, recent: Recent, missing: Missing.nullable() }),
  gpus: z.array(ServerGpu),
  /** Why there are no `gpus`, or not all of them. */
  gpusMissing: Missing.nullable(),
  flags: z.array(Flag)
});
export type ServerUsage = z.infer<typeof ServerUsage>;

export const PodReading = z.object({
  pod: z.string(),
  reading: Reading,
  flags: z.array(Flag),
  /** Where its CPU and memory come from. `server` is this server's own pod, read directly. */
  source: z.enum(['prometheus', 'metrics-api', 'exec', 'server']),
  /** The limits of the containers that were measured, in cores and bytes. Null: there is none. */
  cpuLimit: Figure,
  memoryLimit: Figure,
  /** Why the GPUs that it holds could not be read. */
  gpusMissing: Missing.nullable()
});
export type PodReading = z.infer<typeof PodReading>;

export const PodReadings = z.object({
  /** Flagged ones first, then GPU holders, then by memory. A very long list is cut short. */
  pods: z.array(PodReading),
  sampled: z.int(),
  /** The running pods that are not steps of Slipway's runs. */
  running: z.int(),
  /** Why not all of them were sampled. */
  missing: Missing.nullable()
});
export type PodReadings = z.infer<typeof PodReadings>;

export const readingsOperations = {
  serverUsage: operation('GET', 'resources/server', Nothing, ServerUsage),
  /** It may exec in pods, and it records a sample: of this server alone if there is no cluster. */
  podReadings: operation('POST', 'resources/readings', Nothing, PodReadings)
};
