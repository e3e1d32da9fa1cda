import pLimit from 'p-limit';
import { SlipwayError } from '../../../contract/errors';
import type { JobDetail, JobKind, JobLog } from '../../../contract/jobs';
import { toYaml } from '../../../core/kubernetes/yaml';
import { KINDS } from '../../../core/workloads/kinds';
import { describeJob } from '../../../core/workloads/other-jobs';
import { type ISighting, slotsOf } from '../../../core/workloads/replicas';
import { type IWorkload, QUEUE_LABEL } from '../../../core/workloads/workload';
import type { KubernetesClient } from '../../kubernetes/client';
import { type IJobAddress, LOGS_AT_ONCE, resourceOf, resourcesOf, Workloads } from './workloads';

/** Describes and changes a training job that is not a run in this store. */
export class OtherJobs {
  private readonly workloads: Workloads;

  constructor(private readonly client: KubernetesClient) {
    this.workloads = new Workloads(client);
  }

  async describe(kind: JobKind, name: string): Promise<JobDetail> {
    const { address, sighting } = await this.find(kind, name);
    const { job, pods, events } = await this.workloads.withEvents(address, sighting);
    const failed = pods.filter(pod =>
      pod.status?.containerStatuses?.some(
        ({ state, lastState }) => (state?.terminated ?? lastState?.terminated)?.exitCode
      )
    );
    const tails = await pLimit(LOGS_AT_ONCE).map(failed.slice(0, LOGS_AT_ONCE), async pod => ({
      pod,
      text: await this.workloads.log(pod, { tailLines: '40', limitBytes: '65536' })
    }));
    const { summary, replicas } = describeJob(
      KINDS[kind],
      { job, pods, events },
      Date.now(),
      tails
    );
    const yaml = toYaml([{ ...job, metadata: { ...job!.metadata, managedFields: undefined } }]);
    return { ...summary, replicas, events, yaml };
  }

  async log(kind: JobKind, name: string, replica?: string, seconds?: number): Promise<JobLog> {
    const { sighting } = await this.find(kind, name);
    const slots = slotsOf(KINDS[kind], sighting, [], Date.now()).filter(
      slot => slot.pods.length && (replica === undefined || slot.name === replica)
    );
    const sources = slots.map(slot => ({ replica: slot.name, pod: slot.pods.at(-1)!.pod }));
    return this.workloads.mergedLog(sources, seconds);
  }

  async suspend(kind: JobKind, name: string, suspend: boolean): Promise<void> {
    const { address, sighting } = await this.find(kind, name);
    await setSuspended(this.client, address, sighting.job!, suspend);
  }

  async cancel(kind: JobKind, name: string): Promise<void> {
    const { address } = await this.find(kind, name);
    await this.client.delete(resourceOf(address), name);
  }

  private async find(
    kind: JobKind,
    name: string
  ): Promise<{ address: IJobAddress; sighting: ISighting }> {
    for (const resource of isLabelValue(name) ? resourcesOf(kind) : []) {
      const address = { kind, name, resource };
      const sighting = await this.workloads.sight(address);
      if (sighting.job) {
        return { address, sighting };
      }
    }
    throw new SlipwayError(
      'not-found',
      `Namespace "${this.client.namespace}" has no ${KINDS[kind].title} "${name}"; it was deleted or cleaned up.`
    );
  }
}

export async function setSuspended(
  client: KubernetesClient,
  address: IJobAddress,
  job: IWorkload,
  suspend: boolean
): Promise<void> {
  const kind = KINDS[address.kind];
  const queue = job.metadata?.labels?.[QUEUE_LABEL];
  if (kind.state(job).end) {
    throw new SlipwayError(
      'conflict',
      `The ${kind.title} ${address.name} has ended; submit it again.`
    );
  }
  if (queue) {
    throw new SlipwayError(
      'conflict',
      `Kueue decides when a job in the queue "${queue}" runs, and would undo this; cancel it instead, and resume or submit it later.`
    );
  }
  await client.patch(resourceOf(address), address.name, kind.suspension(suspend));
}

/** A job's name goes into a label selector. */
function isLabelValue(name: string): boolean {
  return /^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$/.test(name);
}
