import type { Input } from '../../contract/operations';
import { readIndex } from '../runs/catalogue';
import { OtherJobs } from '../targets/cluster/other-jobs';
import type { ClusterLink } from './cluster-link';

/** The operations on training jobs that others submitted. */
export function jobHandlers(cluster: ClusterLink) {
  const jobs = () => new OtherJobs(cluster.require().client);
  const done = (work: Promise<void>) => work.then(() => ({}));
  return {
    async jobs() {
      // Where the store cannot be read, its runs are at least seen as jobs.
      const runs = await readIndex(cluster.require()).catch(() => []);
      return jobs().list(new Set(runs.map(({ id }) => id)));
    },
    job: async ({ kind, name }: Input<'job'>) => jobs().describe(kind, name),
    jobLog: async ({ kind, name, replica, seconds }: Input<'jobLog'>) =>
      jobs().log(kind, name, replica, seconds),
    suspendJob: async ({ kind, name }: Input<'suspendJob'>) =>
      done(jobs().suspend(kind, name, true)),
    resumeJob: async ({ kind, name }: Input<'resumeJob'>) =>
      done(jobs().suspend(kind, name, false)),
    cancelJob: async ({ kind, name }: Input<'cancelJob'>) => done(jobs().cancel(kind, name))
  };
}
