/** CPU time used so far, and the seconds on a steady clock when that was read. */
export interface ICpuCount {
  seconds: number;
  at: number;
}

/** Over less time than this, the kernel's quota periods would show as noise. */
const SHORTEST_SECONDS = 0.4;
/** A mean over a longer time says little about now. */
export const LONGEST_CPU_SECONDS = 90;
const MOST_CORES = 4096;

/** Null if the count began anew, as it does when a container restarts. */
export function coresBetween(before: ICpuCount | null, after: ICpuCount | null): number | null {
  if (!before || !after) {
    return null;
  }
  const elapsed = after.at - before.at;
  const cores = (after.seconds - before.seconds) / elapsed;
  const isTimely = elapsed >= SHORTEST_SECONDS && elapsed <= LONGEST_CPU_SECONDS;
  return isTimely && cores >= 0 && cores <= MOST_CORES ? cores : null;
}
