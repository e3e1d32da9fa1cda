import type { Flag, Reading } from '../../contract/usage';

/** Loading data or compiling leaves a GPU idle for a few minutes, and is no waste. */
export const IDLE_FOR_MS = 5 * 60_000;
export const IDLE_BELOW = 0.05;
const NEAR_LIMIT = 0.9;
/** Across a longer silence nobody knows what the GPU did. */
const LONGEST_GAP_MS = 150_000;

/** What deserves a look, as of the last of one container's readings, which are in order of time. */
export function flagsOf(readings: Reading[], memoryLimit: number | null): Flag[] {
  const last = readings.at(-1);
  if (!last) {
    return [];
  }
  const flags: Flag[] = [];
  const idle = last.gpus
    .map(({ id }) => idleSince(readings, id))
    .filter(since => last.time - since >= IDLE_FOR_MS);
  if (idle.length) {
    flags.push({ kind: 'idle-gpu', gpus: idle.length, since: Math.max(...idle) });
  }
  if (memoryLimit && last.memory !== null && last.memory >= memoryLimit * NEAR_LIMIT) {
    flags.push({ kind: 'memory-near-limit', used: last.memory, limit: memoryLimit });
  }
  return flags;
}

/** A GPU that tells no utilisation, as under MIG, is not taken for idle. */
function idleSince(readings: Reading[], id: string): number {
  let since = readings.at(-1)!.time;
  for (const { time, gpus } of readings.toReversed()) {
    const utilisation = gpus.find(gpu => gpu.id === id)?.utilisation ?? null;
    if (utilisation === null || utilisation >= IDLE_BELOW || since - time > LONGEST_GAP_MS) {
      break;
    }
    since = time;
  }
  return since;
}
