import { setTimeout as sleep } from 'node:timers/promises';
import { SlipwayError } from '../../contract/errors';
import { Plan, type Step } from '../../contract/plan';
import { type RunEvent, RunRecord } from '../../contract/records';
import type { ServedModel } from '../../contract/serving';
import { formatDuration } from '../../core/format';
import type { IAttemptRecords, IObservation } from '../../core/runs/attempt';
import { leadsOn } from '../../core/runs/state';
import { type IAttempt, keys } from '../../core/store/layout';
import { RecordReader } from '../runs/record-reader';
import { putBytes, readBlobJson } from '../stores/blobs';
import { readRecord, writeRecord } from '../stores/store';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { IClearance, ILaunch, IPerformer } from '../targets/target';
import { modelOfSteps } from './model';
import { loadWarnings } from './pod-calls';
import { Services } from './services';

/** Enough to pull a runtime's image and fetch a large model. */
const PATIENCE_MS = 30 * 60_000;

/**
 * Does a run's deploy. It has no pod of its own: whoever launches it, a conductor or a relay, does
 * the work and writes its result. One that dies halfway leaves it unlaunched, for the next to repeat.
 */
export class DeployPerformer implements IPerformer {
  private readonly services: Services;

  constructor(private readonly target: ClusterTarget) {
    this.services = new Services(target);
  }

  async complete(step: Step): Promise<Step> {
    return step;
  }

  /** What is busy now may be free by the time that the model exists. */
  async check({ step }: ILaunch): Promise<IClearance> {
    const { room, notes } = await this.services.propose(step.deploy!, null, true);
    return room?.verdict === 'busy'
      ? { room: null, notes: [...notes, `The served model may wait for room. ${room.message}`] }
      : { room, notes };
  }

  async manifests(): Promise<object[]> {
    return []; // Its manifest depends on what the steps make.
  }

  async whenThereIsRoom(_: ILaunch, start: () => Promise<void>): Promise<boolean> {
    await start();
    return true;
  }

  async launch({ attempt, step }: ILaunch) {
    const { model: wanted, ...deployment } = step.deploy!;
    const store = await this.target.store();
    const record = (await readRecord(store, keys.run(attempt.run), RunRecord))!;
    const plan = await readBlobJson(store, record.plan, Plan);
    const { steps, cancelled } = await new RecordReader(store, record, plan).read();
    const earlier = steps.filter(one => !one.step.deploy);
    if (cancelled || !earlier.every(leadsOn)) {
      throw new SlipwayError('conflict', 'The run did not succeed so far; nothing was deployed.');
    }
    const model = await modelOfSteps(store, earlier, wanted);
    const { room, notes, apply } = await this.services.propose(deployment, model, true);
    if (room?.verdict === 'never') {
      throw new SlipwayError('invalid', room.message!);
    }
    const manifest = await apply();
    const { name, url, internalUrl, path } = await this.untilReady(attempt, deployment.name);
    const lines = [
      `${wanted} is served as ${name}, at ${url ?? internalUrl ?? ''}${path}`,
      ...notes,
      ...(await loadWarnings(this.services.objects, name))
    ].map(text => `${JSON.stringify({ type: 'note', time: Date.now(), text })}\n`);
    const journal = await putBytes(store, Buffer.from(lines.join('')));
    const result = { outcome: 'succeeded', failure: null, files: [], journal };
    await writeRecord(store, keys.result(attempt), result);
    return { manifest: { ...manifest } };
  }

  async observe({ step, cancelled, launch }: IAttemptRecords): Promise<IObservation> {
    if (cancelled || launch) {
      return { phase: 'ended', reason: null };
    }
    const { name } = step.deploy!;
    const served = await this.services.describe(name).catch(() => null);
    const reason = `It waits for the served model "${name}" to be ready. ${served?.reason ?? ''}`;
    return { phase: 'waiting', reason: reason.trim() };
  }

  async events(): Promise<RunEvent[]> {
    return [];
  }

  async lastOutput(): Promise<string> {
    return '';
  }

  // The served model outlives its run, so there is nothing to stop or remove.
  async stop(): Promise<void> {}
  async suspend(): Promise<void> {}
  async unsuspend(): Promise<void> {}
  async remove(): Promise<void> {}

  private async untilReady({ run }: IAttempt, name: string): Promise<ServedModel> {
    const store = await this.target.store();
    for (const began = Date.now(); ;) {
      await sleep(this.target.pollMs);
      const served = await this.services.describe(name);
      const { phase, reason } = served;
      if (phase === 'ready') {
        return served;
      }
      if (await store.exists(keys.cancel(run))) {
        throw new SlipwayError('conflict', `The run was cancelled; "${name}" goes on starting.`);
      }
      if (phase !== 'starting' || Date.now() - began > PATIENCE_MS) {
        const when = phase === 'starting' ? ` within ${formatDuration(PATIENCE_MS)}` : '';
        throw new SlipwayError(
          'invalid',
          `The served model "${name}" did not get ready${when}. ${reason ?? 'See its page.'}`
        );
      }
    }
  }
}
