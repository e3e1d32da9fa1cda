import { readFileSync } from 'node:fs';
import type { Page } from '@playwright/test';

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

interface ITraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds of its thread's processor time. */
  tdur?: number;
  args?: { name?: string };
}

/** The most processor time that a task of the page took, which a busy machine changes little. */
export async function costliestTask(page: Page, work: () => Promise<unknown>): Promise<number> {
  const browser = page.context().browser()!;
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] });
  await work();
  const events: ITraceEvent[] = JSON.parse((await browser.stopTracing()).toString()).traceEvents;
  const threads = events.filter(({ args }) => args?.name === 'CrRendererMain');
  const costs = events
    .filter(
      ({ name, pid, tid }) =>
        name === 'RunTask' && threads.some(one => one.pid === pid && one.tid === tid)
    )
    .flatMap(({ tdur }) => tdur ?? []);
  return Math.round(costs.reduce((most, cost) => Math.max(most, cost)) / 1000);
}

export function peakMegabytes(pid: number): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Math.round((Number(/VmHWM:\s*(\d+)/.exec(status)![1]) * 1024) / 1e6);
}

export function verdict(isMet: boolean): string {
  return isMet ? 'met' : 'MISSED';
}
