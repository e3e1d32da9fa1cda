import { readFileSync } from 'node:fs';

/** Runs in the page. */
export function watchTasks(): number[] {
  const durations: number[] = [];
  new PerformanceObserver(list =>
    list.getEntries().forEach(({ duration }) => durations.push(duration))
  ).observe({ type: 'longtask' });
  return durations;
}

/** A browser reports only those of 50 ms or more. */
export function longestTask(durations: number[]): string {
  return durations.length ? `${Math.round(Math.max(...durations))} ms` : 'under 50 ms';
}

export function peakMegabytes(pid: number): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Math.round((Number(/VmHWM:\s*(\d+)/.exec(status)![1]) * 1024) / 1e6);
}

export function verdict(isMet: boolean): string {
  return isMet ? 'met' : 'MISSED';
}
