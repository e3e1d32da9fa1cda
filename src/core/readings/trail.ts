import * as z from 'zod';
import { Flag, Reading } from '../../contract/usage';
import { flagsOf, IDLE_FOR_MS } from '../usage/flags';

const KEPT_MS = IDLE_FOR_MS + 3 * 60_000;

/** One container's last few minutes, and what deserves a look as of their end. */
export const Trail = z.object({ readings: z.array(Reading), flags: z.array(Flag) });
export type Trail = z.infer<typeof Trail>;
export const NO_TRAIL: Trail = { readings: [], flags: [] };

export function extendTrail(trail: Trail, reading: Reading, memoryLimit: number | null): Trail {
  const kept = trail.readings.filter(
    ({ time }) => time < reading.time && time >= reading.time - KEPT_MS
  );
  const readings = [...kept, reading];
  const earlier = trail.flags.find(flag => flag.kind === 'idle-gpu');
  // Idleness may have begun before the oldest reading that is kept.
  const flags = flagsOf(readings, memoryLimit).map(flag =>
    flag.kind === 'idle-gpu' && flag.since === readings[0].time && flag.gpus === earlier?.gpus
      ? earlier
      : flag
  );
  return { readings, flags };
}
