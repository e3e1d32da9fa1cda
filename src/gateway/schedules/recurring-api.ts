import { SlipwayError } from '../../contract/errors';
import type { IKfpRun } from '../../core/pipelines/api';
import { hasEnded, stateOfRun } from '../../core/pipelines/listed';
import { type IRecurringRun, isEnabled, MARK } from '../../core/schedules/recurring';
import { equals, type IPredicate, type PipelinesClient } from '../pipelines/client';
import { unlessGone } from '../pipelines/faults';

/** Each comes with its whole pipeline. */
const PAGE = 50;

/** The calls on recurring runs. */
export class RecurringApi {
  constructor(readonly client: PipelinesClient) {}

  /** All that bear Slipway's mark, or those of one schedule. */
  marked(name?: string): Promise<IRecurringRun[]> {
    const mark: IPredicate = { key: 'description', operation: 'IS_SUBSTRING', string_value: MARK };
    return this.newest(Infinity, () => true, name ? [mark, equals('name', name)] : [mark]);
  }

  /** Reads only as many pages as it takes. */
  async newest(
    count: number,
    suits: (run: IRecurringRun) => boolean,
    where: IPredicate[] = []
  ): Promise<IRecurringRun[]> {
    const found: IRecurringRun[] = [];
    for (let cursor: string | null = ''; cursor !== null && found.length < count;) {
      const listing: { limit: number; cursor: string } = { limit: PAGE, cursor };
      const page = await this.client.list<IRecurringRun>('recurringruns', 'recurringRuns', {
        ...listing,
        where
      });
      found.push(...page.items.filter(suits));
      cursor = page.next;
    }
    return found.slice(0, count);
  }

  /** By a list, which cannot reach into another namespace. */
  async get(id: string): Promise<IRecurringRun | null> {
    return (await this.newest(1, () => true, [equals('recurring_run_id', id)])).at(0) ?? null;
  }

  /** The newest runs that any of these recurring runs started. */
  async runs(ids: string[], limit: number, which?: 'unsuccessful'): Promise<IKfpRun[]> {
    const where: IPredicate[] = [
      { key: 'recurring_run_id', operation: 'IN', string_values: { values: ids } }
    ];
    if (which) {
      where.push({ key: 'state', operation: 'NOT_EQUALS', string_value: 'SUCCEEDED' });
    }
    return (await this.client.runs({ where, limit })).items;
  }

  /** All of them, or as far as that can be managed, none. */
  async createAll(bodies: object[]): Promise<void> {
    const created: IRecurringRun[] = [];
    try {
      for (const body of bodies) {
        created.push(await this.client.json<IRecurringRun>('POST', 'recurringruns', { body }));
      }
    } catch (error) {
      await this.retire(created).catch(() => undefined); // What is left is tidied later.
      throw error;
    }
  }

  async setEnabled(runs: IRecurringRun[], enabled: boolean): Promise<void> {
    for (const run of runs.filter(one => isEnabled(one) !== enabled)) {
      const path = `recurringruns/${run.recurring_run_id}:${enabled ? 'enable' : 'disable'}`;
      await this.client.json('POST', path);
    }
  }

  /** Disable them, and delete them unless that would stop a run. Says whether they are gone. */
  async retire(runs: IRecurringRun[]): Promise<boolean> {
    await this.setEnabled(runs, false);
    // A Workflow goes with the recurring run that made it, unless the server can orphan it.
    const [major, minor] = this.client.version ?? [2, 0];
    const canOrphan = major > 2 || minor >= 17;
    const ids = runs.map(run => run.recurring_run_id);
    const latest = canOrphan ? [] : await Promise.all(ids.map(id => this.runs([id], 10)));
    if (latest.flat().some(run => !hasEnded(stateOfRun(run)))) {
      return false;
    }
    const query = canOrphan ? { propagation_policy: 'ORPHAN' } : {};
    for (const id of ids) {
      await unlessGone(this.client.json('DELETE', `recurringruns/${id}`, { query }));
    }
    return true;
  }

  async removeAll(runs: IRecurringRun[]): Promise<void> {
    if (!(await this.retire(runs))) {
      throw new SlipwayError(
        'conflict',
        'It is disabled now, but this Kubeflow Pipelines would delete its run that is under way with it; delete it when that run has ended or is cancelled.'
      );
    }
  }
}
