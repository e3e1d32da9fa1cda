import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesObject } from '@kubernetes/client-node';
import { isPassing, SlipwayError } from '../../../contract/errors';
import type { RunEvent } from '../../../contract/records';
import { jobName } from '../../../core/kubernetes/names';
import type { IScalable } from '../../../core/room/demand';
import { withOffer } from '../../../core/data/copies';
import { NO_NODE } from '../../../core/kubernetes/scheduling';
import type { IAttemptRecords, IObservation } from '../../../core/runs/attempt';
import type { IAttempt } from '../../../core/store/layout';
import { KINDS } from '../../../core/workloads/kinds';
import { observeWorkload } from '../../../core/workloads/observe';
import { type ISighting, slotsOf, TERMINATED } from '../../../core/workloads/replicas';
import type { IWorkload } from '../../../core/workloads/workload';
import { type KubernetesClient, tolerating } from '../../kubernetes/client';
import { setSuspended } from './other-jobs';
import { type IPrepared, secretName } from './preparation';
import { findRoom } from './room';
import { type IJobAddress, resourceOf, Workloads } from './workloads';

/** A wait shorter than this is ordinary, and not worth reading events for. */
const QUIET_WAIT_MS = 2000;
const PODS_APPEAR_MS = 15_000;

function addressOf(attempt: IAttempt): IJobAddress {
  return { kind: attempt.kind ?? 'job', name: jobName(attempt) };
}

/** Creates, follows and removes the job of an attempt, whatever its kind. */
export class StepJobs {
  private readonly workloads: Workloads;

  constructor(private readonly client: KubernetesClient) {
    this.workloads = new Workloads(client);
  }

  /** Doing so twice creates it once. What it creates beside the job goes when the job does. */
  async create(attempt: IAttempt, { job, service, secret, claim }: IPrepared): Promise<void> {
    const { client } = this;
    const address = addressOf(attempt);
    const resource = resourceOf(address);
    // It comes first: a pod that starts without it waits long before it looks again.
    await (secret && tolerating([409], client.create('secrets', secret)));
    const creating = tolerating([409], client.create(resource, job)).catch(async error => {
      // The quota refuses even a job that exists, whose pod needs the Secret.
      if (secret && !isPassing(error) && !(await client.get(resource, address.name))) {
        await this.removeSecret(attempt);
      }
      throw error;
    });
    const created = (await creating) ?? (await client.get<IWorkload>(resource, address.name));
    if (created) {
      const { apiVersion, kind } = job;
      const ownerReferences = [
        { apiVersion, kind, name: address.name, uid: created.metadata?.uid }
      ];
      await Promise.all([
        secret && client.patch('secrets', secretName(attempt), { metadata: { ownerReferences } }),
        claim && client.patch('persistentvolumeclaims', claim, { metadata: { ownerReferences } }),
        service &&
          tolerating(
            [409],
            client.create('services', {
              ...service,
              metadata: { ...service.metadata, ownerReferences }
            })
          )
      ]);
    }
  }

  /** The job then goes when its owner does. */
  async giveTo(attempt: IAttempt, { metadata }: KubernetesObject, type: object): Promise<void> {
    const address = addressOf(attempt);
    const ownerReferences = [{ ...type, name: metadata!.name, uid: metadata!.uid }];
    await this.client.patch(resourceOf(address), address.name, { metadata: { ownerReferences } });
  }

  /** Until its pods exist, the quota does not count them. */
  async awaitPods(attempt: IAttempt, count: number): Promise<void> {
    const began = Date.now();
    while ((await this.sight(attempt)).pods.length < count && Date.now() - began < PODS_APPEAR_MS) {
      await sleep(300);
    }
  }

  sight(attempt: IAttempt): Promise<ISighting> {
    return this.workloads.sight(addressOf(attempt));
  }

  async observe(
    { attempt, step, run, order, launch }: IAttemptRecords,
    sighting: ISighting
  ): Promise<IObservation> {
    const address = addressOf(attempt);
    const judge = (seen: ISighting): IObservation => {
      const found = observeWorkload(
        KINDS[address.kind],
        seen,
        { gang: step.training, mayWait: run.waits || Boolean(step.compute.queue) },
        Date.now()
      );
      return found.reason?.includes(NO_NODE)
        ? { ...found, reason: withOffer(found.reason, step.data) }
        : found;
    };
    const observed = judge(sighting);
    const isLongWait =
      observed.phase === 'waiting' && Date.now() - (launch ?? order ?? run).time > QUIET_WAIT_MS;
    const mayBeEvicted = observed.phase === 'ended' && launch && !observed.eviction;
    return isLongWait || mayBeEvicted
      ? judge(await this.workloads.withEvents(address, sighting))
      : observed;
  }

  async events(attempt: IAttempt): Promise<RunEvent[]> {
    const { events } = await this.workloads.withEvents(
      addressOf(attempt),
      await this.sight(attempt)
    );
    return events.map(({ time, warning, reason, message, about }) => ({
      time,
      warning,
      reason,
      message: attempt.kind ? `${about}: ${message}` : message
    }));
  }

  /** Of the pod that failed first, or else of the first member's. */
  async lastOutput(attempt: IAttempt): Promise<string> {
    const slots = slotsOf(
      KINDS[addressOf(attempt).kind],
      await this.sight(attempt),
      [],
      Date.now()
    );
    const failed = slots
      .flatMap(slot => slot.pods)
      .filter(({ seen: { exit } }) => exit?.status && exit.status !== TERMINATED)
      .sort((a, b) => a.seen.exit!.time - b.seen.exit!.time);
    const pod = (failed.at(0) ?? slots.at(0)?.pods.at(-1))?.pod;
    return pod ? this.workloads.log(pod, { tailLines: '50', limitBytes: '65536' }) : '';
  }

  async suspend(attempt: IAttempt, suspend: boolean): Promise<void> {
    const address = addressOf(attempt);
    const { job } = await this.sight(attempt);
    if (!job) {
      throw new SlipwayError('not-found', `The job ${address.name} was deleted; run it again.`);
    }
    await setSuspended(this.client, address, job, suspend);
  }

  async unsuspend(records: IAttemptRecords, { scalable }: IPrepared): Promise<void> {
    if ((await this.observe(records, await this.sight(records.attempt))).suspending) {
      throw new SlipwayError(
        'conflict',
        'Its pods are still storing their checkpoints; resume it when they have stopped.'
      );
    }
    // The job and most of what it owns exist already.
    const podsOnly: IScalable = {
      ...scalable,
      at: size => ({ ...scalable.at(size), objects: {} })
    };
    const { verdict, message } = await findRoom(this.client, podsOnly);
    if (verdict !== 'fits') {
      throw new SlipwayError(
        'conflict',
        `It stays suspended, or only some of its pods would start. ${message}`
      );
    }
    await this.suspend(records.attempt, false);
  }

  /** An operator restarts the containers of a training that failed for good, with their GPUs, until its limit. */
  async forbidRestarts(attempt: IAttempt): Promise<void> {
    const address = addressOf(attempt);
    const kind = KINDS[address.kind];
    const { job } = await this.sight(attempt);
    if (!job || kind.state(job).end || address.kind === 'job') {
      return;
    }
    const [child] = kind.between(address.name, job);
    const patched = await tolerating(
      [403, 404, 422],
      (child
        ? this.client.patch('jobs', child, { spec: { backoffLimit: 0 } })
        : this.client.patch(resourceOf(address), address.name, {
            spec: { runPolicy: { backoffLimit: 0 } }
          })
      ).then(() => true)
    );
    if (!patched) {
      await this.stop(attempt);
    }
  }

  stop(attempt: IAttempt): Promise<void> {
    const address = addressOf(attempt);
    return this.client.delete(resourceOf(address), address.name);
  }

  async remove(attempt: IAttempt): Promise<void> {
    await this.stop(attempt);
    await this.removeSecret(attempt);
  }

  async removeSecret(attempt: IAttempt): Promise<void> {
    await tolerating([403], this.client.delete('secrets', secretName(attempt)));
  }
}
