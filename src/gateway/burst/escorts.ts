import { setTimeout as sleep } from 'node:timers/promises';
import type { EscortReport } from '../../contract/records';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { type IAttempt, keys } from '../../core/store/layout';
import { startDetached } from '../host/detached';
import { allAttempts, StoredRun } from '../runs/stored-run';
import type { ITarget } from '../targets/target';
import { Escort } from './escort';
import { isAlive, isOurs, NO_NEWS, readReport, writeReport } from './report';

const LOOK_MS = 2000;
const REPORT_MS = 10_000;

/** Follow one burst attempt until it is home, in this process. */
export async function escort(home: ITarget, attempt: IAttempt): Promise<void> {
  await home.wake();
  const run = await StoredRun.open(home, attempt.run);
  const all = run ? allAttempts(await run.records()) : [];
  const records = all.find(one => keys.launch(one.attempt) === keys.launch(attempt));
  await (run && records?.launch?.burst && new Escort(run, records).seeHome());
}

/** Keeps an escort going for each burst attempt that it is shown. */
export class Escorts {
  private readonly lookedAt = new Map<string, number>();
  private readonly inProcess = new Set<string>();

  constructor(private readonly home: ITarget) {}

  /** Says whether it started one. */
  async tend({ attempt }: IAttemptRecords): Promise<boolean> {
    const { home, lookedAt, inProcess } = this;
    const key = keys.escort(attempt);
    if (inProcess.has(key) || Date.now() - (lookedAt.get(key) ?? 0) < LOOK_MS) {
      return false;
    }
    lookedAt.set(key, Date.now());
    const store = await home.store();
    const last = await readReport(store, attempt);
    // A relay is started again only when the one before it has gone.
    const isFollowed = !home.isRelay && last && !isOurs(last) && (await isAlive(last, attempt.run));
    if (isFollowed || (await store.exists(keys.end(attempt)))) {
      return false;
    }
    if (home.isRelay) {
      inProcess.add(key);
      await writeReport(store, attempt, last ?? NO_NEWS);
      void escort(home, attempt)
        .catch((error: unknown) => console.error(error))
        .finally(() => inProcess.delete(key));
      return true;
    }
    const { run, step } = attempt;
    const role = ['escort', run, step, String(attempt.attempt), JSON.stringify(home.address)];
    const { pid } = await startDetached(home.host, role);
    await writeReport(store, attempt, last ?? NO_NEWS, pid);
    return true;
  }

  /** Give the escort time to see what was just done to its job. */
  async awaitReport(attempt: IAttempt, isSo: (report: EscortReport) => boolean): Promise<void> {
    const store = await this.home.store();
    for (const began = Date.now(); Date.now() - began < REPORT_MS; await sleep(250)) {
      const report = await readReport(store, attempt);
      if (!report || isSo(report)) {
        return;
      }
    }
  }
}
