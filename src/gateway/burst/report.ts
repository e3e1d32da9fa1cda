import { hostname } from 'node:os';
import { isDamage } from '../../contract/errors';
import { FORMAT_VERSION } from '../../contract/plan';
import { EscortReport } from '../../contract/records';
import { type IAttempt, keys } from '../../core/store/layout';
import { isProcessOf } from '../io/processes';
import { type IStore, readRecord } from '../stores/store';

export const HEARTBEAT_MS = 10_000;
/** An escort on another machine is known only by what it writes. */
const SILENCE_MS = 4 * HEARTBEAT_MS;

export type News = Omit<EscortReport, 'version' | 'time' | 'host' | 'pid'>;
export const NO_NEWS: News = { phase: 'waiting', reason: null, events: [], isCutOff: false };

export function readReport(store: IStore, attempt: IAttempt): Promise<EscortReport | null> {
  return readRecord(store, keys.escort(attempt), EscortReport).catch((error: unknown) =>
    isDamage(error) ? null : Promise.reject(error)
  );
}

export async function writeReport(
  store: IStore,
  attempt: IAttempt,
  news: News,
  pid = process.pid
): Promise<void> {
  const report = { ...news, version: FORMAT_VERSION, time: Date.now(), host: hostname(), pid };
  await store.write(keys.escort(attempt), Buffer.from(JSON.stringify(report)));
}

export function isOurs({ host, pid }: EscortReport): boolean {
  return host === hostname() && pid === process.pid;
}

export async function isAlive({ host, pid, time }: EscortReport, run: string): Promise<boolean> {
  return host === hostname() ? isProcessOf(run, pid) : Date.now() - time < SILENCE_MS;
}
