import type { Problem } from '../../contract/errors';
import type { JobList } from '../../contract/jobs';
import { groupBy } from '../../core/group-by';
import { bySecond } from '../../core/kubernetes/events';
import { LABELS } from '../../core/kubernetes/names';
import { describeJob, isTrainingOfItsOwn, podFinder } from '../../core/workloads/other-jobs';
import { readIndex } from '../runs/catalogue';
import type { ITarget } from '../targets/target';
import type { Mirrors } from './mirrors';

const RETRY_STORE_MS = 30_000;

/** The namespace's training jobs that are not runs in this store. */
export class OtherJobList {
  /** A run is stored before its job is created, so one look at the store settles each. */
  private ownRuns = new Map<string, boolean>();
  private nextTry = 0;

  constructor(
    private readonly target: ITarget,
    private readonly mirrors: Mirrors
  ) {}

  async list(): Promise<JobList> {
    const { mirrors } = this;
    const all = mirrors.jobs.flatMap(({ kind, mirror }) =>
      (mirror.all ?? [])
        .filter(job => isTrainingOfItsOwn(kind.id, job))
        .map(job => ({ kind, job, run: job.metadata?.labels?.[LABELS.run] ?? '' }))
    );
    await this.lookUp(all.flatMap(({ run }) => run || []));
    const podsOf = podFinder(mirrors.pods.all ?? []);
    const eventsOf = groupBy(mirrors.events.all ?? [], ({ about }) => about);
    const jobs = all
      .filter(({ run }) => !this.ownRuns.get(run))
      .map(({ kind, job }) => {
        const [name, pods] = [job.metadata!.name!, podsOf(kind, job)];
        const events = [name, ...kind.between(name, job), ...pods.map(pod => pod.metadata!.name!)]
          .flatMap(about => eventsOf.get(about) ?? [])
          .sort(bySecond);
        return describeJob(kind, { job, pods, events }, Date.now()).summary;
      });
    const problems = [...mirrors.allJobs, ...(jobs.length ? [mirrors.pods] : [])].flatMap(
      ({ standing }): Problem[] => {
        const { why, message = '' } = standing?.missing ?? {};
        return why === 'forbidden' || why === 'unreachable' ? [{ code: why, message }] : [];
      }
    );
    return { jobs: jobs.sort((a, b) => b.created - a.created), problems };
  }

  /** Where the store cannot be read, its runs are at least seen as jobs. */
  private async lookUp(runs: string[]): Promise<void> {
    if (runs.some(run => !this.ownRuns.has(run)) && Date.now() > this.nextTry) {
      try {
        const stored = new Set((await readIndex(this.target)).map(({ id }) => id));
        this.ownRuns = new Map(runs.map(run => [run, stored.has(run)]));
      } catch {
        this.nextTry = Date.now() + RETRY_STORE_MS;
      }
    }
  }
}
