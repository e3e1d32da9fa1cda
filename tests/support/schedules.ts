import { randomUUID } from 'node:crypto';
import type { RunSummary } from '../../src/contract/runs';
import type {
  Schedule,
  ScheduleFailure,
  ScheduleList,
  SchedulePreview
} from '../../src/contract/schedules';
import type { Routes } from './jupyter';

/** A time that no test waits for. */
const LEAP_DAY = { cron: '0 12 29 2 *', zone: 'UTC' };

/** The routes under `schedules`. */
export class Scheduler {
  constructor(private readonly routes: Routes) {}

  preview(path: string, request: object = {}): Promise<SchedulePreview> {
    return this.routes.call('POST', 'schedules/preview', { path, ...LEAP_DAY, ...request });
  }

  create(path: string, request: object = {}): Promise<Schedule> {
    const usual = { path, ...LEAP_DAY, requestId: randomUUID() };
    return this.routes.call('POST', 'schedules', { ...usual, ...request });
  }

  get(id: string): Promise<Schedule> {
    return this.routes.call('GET', `schedules/${id}`);
  }

  list(query = ''): Promise<ScheduleList> {
    return this.routes.call('GET', `schedules?${query}`);
  }

  act(id: string, action: 'enable' | 'disable' | 'update' | 'realign'): Promise<Schedule> {
    return this.routes.call('POST', `schedules/${id}/${action}`, {});
  }

  /** One that is gone already is no fault. */
  async remove(id: string): Promise<void> {
    const response = await this.routes.fetch('DELETE', `schedules/${id}`);
    if (!response.ok && response.status !== 404) {
      throw new Error(await response.text());
    }
  }

  review(): Promise<{ failures: ScheduleFailure[]; againMs: number | null }> {
    return this.routes.call('POST', 'schedules/review', {});
  }

  async failures(since: number): Promise<ScheduleFailure[]> {
    return (await this.routes.call('GET', `schedules/failures?since=${since}`)).failures;
  }

  /** Its runs as the ordinary list has them, oldest first. */
  async runs(id: string): Promise<RunSummary[]> {
    const { runs }: { runs: RunSummary[] } = await this.routes.call('GET', 'runs');
    return runs.filter(run => run.schedule === id).reverse();
  }
}
