import { SlipwayError, toProblem } from '../../contract/errors';
import type { EngineChoice } from '../../contract/runs';
import type { ScheduleEngine, ScheduleList } from '../../contract/schedules';
import { faultOf } from '../io/faults';
import type { IDraft } from '../planning/draft';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { cronJobProblem, CronJobs } from './cron-jobs';
import type { IKeeper, IKept } from './keeper';
import { RecurringRuns } from './recurring-runs';

const ENGINES: ScheduleEngine[] = ['jobs', 'pipelines'];

/** Null where the cluster has no Pipelines. */
export async function keeperOf(
  target: ClusterTarget,
  engine: ScheduleEngine
): Promise<IKeeper | null> {
  if (engine === 'jobs') {
    return new CronJobs(target);
  }
  const client = await target.pipelines.find();
  return client && new RecurringRuns(target, client);
}

/** Ask both engines. One that cannot answer hides nothing of the other's. */
export async function gather(
  target: ClusterTarget,
  read: (keeper: IKeeper) => Promise<IKept[]>
): Promise<{ kept: IKept[]; problems: ScheduleList['problems'] }> {
  const problems: ScheduleList['problems'] = [];
  const lists = ENGINES.map(async engine => {
    try {
      const keeper = await keeperOf(target, engine);
      return keeper ? await read(keeper) : [];
    } catch (error) {
      faultOf(error);
      problems.push({ ...toProblem(error), engine });
      return [];
    }
  });
  return { kept: (await Promise.all(lists)).flat(), problems };
}

export async function findKept(target: ClusterTarget, id: string): Promise<IKept> {
  const { kept, problems } = await gather(target, async keeper => {
    const found = await keeper.find(id);
    return found ? [found] : [];
  });
  const { code, message } = problems.at(0) ?? {
    code: 'not-found',
    message: `There is no schedule ${id}; it was deleted, or belongs to another namespace.`
  };
  return kept.at(0) ?? Promise.reject(new SlipwayError(code, message));
}

export interface IEngineVerdict {
  /** Those that could run the draft, the better one first. */
  engines: ScheduleEngine[];
  /** The one that will, or why the choice cannot be met. */
  chosen: ScheduleEngine | SlipwayError;
  notes: string[];
}

export async function chooseEngine(
  target: ClusterTarget,
  draft: IDraft,
  choice: EngineChoice
): Promise<IEngineVerdict> {
  const found = await target.pipelines
    .find()
    .catch((error: unknown) => (faultOf(error), error as SlipwayError));
  const fault = found instanceof SlipwayError ? found : null;
  const problem = cronJobProblem(draft);
  const hasPipelines = found !== null && !fault;
  const engines = ENGINES.filter(one => (one === 'jobs' ? !problem : hasPipelines)).reverse();
  const engine = choice === 'auto' ? engines.at(0) : engines.find(one => one === choice);
  if (!engine) {
    const elsewhere = hasPipelines
      ? 'schedule it on Kubeflow Pipelines'
      : 'use a cluster that has Kubeflow Pipelines';
    const chosen =
      fault && choice !== 'jobs'
        ? fault
        : new SlipwayError(
            'invalid',
            problem
              ? `${problem}, or ${elsewhere}.`
              : 'No Kubeflow Pipelines was found on this cluster; schedule it as a CronJob.'
          );
    return { engines, chosen, notes: [] };
  }
  const notes = [
    fault && choice === 'auto' && `It is a CronJob, as Pipelines cannot be used. ${fault.message}`,
    engine === 'jobs' &&
      draft.steps[0].retries > 0 &&
      "A CronJob makes one try each time, so the step's retries have no effect."
  ];
  return { engines, chosen: engine, notes: notes.flatMap(note => note || []) };
}
