import type { IForeignRun } from '../../core/lineage/foreign-graph';
import { type IKfpRun, irOf, timeOf } from '../../core/pipelines/api';
import { stateOfRun } from '../../core/pipelines/listed';
import { memoizeEach } from '../io/memo';
import type { PipelinesClient } from '../pipelines/client';
import { PipelinesError } from '../pipelines/faults';
import { specOf } from '../pipelines/starting';
import type { IVisibleRuns } from './metadata-source';

const PAGE = 20;

/** A position is a page's token and the id of a run on that page. */
export function visibleRuns(client: PipelinesClient): IVisibleRuns {
  const listed = new Map<string, IKfpRun>();
  const read = memoizeEach(
    async id =>
      listed.get(id) ??
      client.run(id).catch((error: unknown) => {
        const isRefused = error instanceof PipelinesError && [400, 403].includes(error.status);
        return isRefused ? null : Promise.reject(error);
      })
  );
  return {
    namespace: client.scope ?? null,
    async list(position) {
      const [cursor, first] = position?.split(' ') ?? [''];
      const { items, next } = await client.runs({ limit: PAGE, cursor });
      items.forEach(run => listed.set(run.run_id, run));
      const rest = items.slice(
        Math.max(
          0,
          items.findIndex(run => run.run_id === first)
        )
      );
      const runs = rest.map(run => ({ ...toForeign(run), position: `${cursor} ${run.run_id}` }));
      return { runs, next };
    },
    find: id => read(id).then(run => run && toForeign(run)),
    ir: id => read(id).then(async run => irOf(run ? await specOf(client, run) : undefined))
  };
}

function toForeign(run: IKfpRun): IForeignRun {
  const { run_id: id, display_name: name = id, created_at: created } = run;
  return { id, name, time: timeOf(created) ?? 0, state: stateOfRun(run) };
}
