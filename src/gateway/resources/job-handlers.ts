import type { Input } from '../../contract/operations';
import type { ClusterLink } from '../server/cluster-link';
import { OtherJobs } from '../targets/cluster/other-jobs';

/** The operations on training jobs that others submitted. */
export function jobHandlers(cluster: ClusterLink) {
  const jobs = () => new OtherJobs(cluster.require().client);
  const done = (work: Promise<void>) => work.then(() => ({}));
  return {
    jobs: async () => cluster.view().jobs(),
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
