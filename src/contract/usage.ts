import * as z from 'zod';

/** Why a figure is not known. It is never shown as zero. */
export const Missing = z.object({
  why: z.enum([
    /** The account may not read it. */
    'forbidden',
    /** There is no such thing here. */
    'absent',
    /** The device or the system does not tell it, as in nvidia-smi's `[N/A]`. */
    'unsupported',
    'unreachable'
  ]),
  /** One sentence with the cause, and the fix if there is one. */
  message: z.string()
});
export type Missing = z.infer<typeof Missing>;

/** With `staleSince`, the figures are the last that were known and `missing` says why. */
export const Standing = z.object({ missing: Missing.nullable(), staleSince: z.int().nullable() });
export type Standing = z.infer<typeof Standing>;

/** Null where it is not known. */
export const Figure = z.number().nullable();
export const Figures = z.array(Figure);

export const GpuReading = z.object({
  /** Its UUID where that is known, else its index. */
  id: z.string(),
  name: z.string(),
  /** From 0 to 1. */
  utilisation: Figure,
  /** In bytes. */
  memory: Figure,
  memoryTotal: Figure,
  /** In degrees Celsius. */
  temperature: Figure,
  /** In watts. */
  power: Figure,
  powerLimit: Figure
});
export type GpuReading = z.infer<typeof GpuReading>;

/** What a container uses at one time. */
export const Reading = z.object({
  time: z.int(),
  /** In cores, on average since the reading before. */
  cpu: Figure,
  /** The working set in bytes: what the kernel cannot take back. */
  memory: Figure,
  gpus: z.array(GpuReading)
});
export type Reading = z.infer<typeof Reading>;

export const Flag = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('idle-gpu'), gpus: z.int(), since: z.int() }),
  z.object({ kind: z.literal('memory-near-limit'), used: z.number(), limit: z.number() })
]);
export type Flag = z.infer<typeof Flag>;

/** `count` intervals of `step` milliseconds, of which the first begins at `start`. */
export const Window = z.object({ start: z.int(), step: z.int(), count: z.int() });
export type Window = z.infer<typeof Window>;

export const Line = z.object({
  metric: z.enum(['cpu', 'memory', 'gpuMemory']),
  of: z.enum([
    /** Every pod, as Prometheus has it. */
    'namespace',
    /** The pods of Slipway's runs, as their runners sampled them. */
    'runs',
    /** The other pods that could be sampled. */
    'others',
    /** What all pods asked for. */
    'requested',
    /** This Jupyter server. */
    'server'
  ]),
  /** The mean of each interval of a `Window`, in cores or bytes. Null is a gap. */
  values: Figures
});
export type Line = z.infer<typeof Line>;
