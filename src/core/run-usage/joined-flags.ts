import type { Flag } from '../../contract/usage';

/** Of several pods: all their idle GPUs as one flag, and the memory that is closest to its limit. */
export function joinedFlags(flags: Flag[]): Flag[] {
  const idle = flags.filter(flag => flag.kind === 'idle-gpu');
  const full = flags.filter(flag => flag.kind === 'memory-near-limit');
  const gpus = idle.reduce((sum, flag) => sum + flag.gpus, 0);
  const since = Math.max(...idle.map(flag => flag.since));
  return [
    ...(gpus ? [{ kind: 'idle-gpu', gpus, since } as const] : []),
    ...full.sort((a, b) => b.used / b.limit - a.used / a.limit).slice(0, 1)
  ];
}
