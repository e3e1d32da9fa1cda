import { setTimeout as sleep } from 'node:timers/promises';
import { SlipwayError } from '../../contract/errors';
import { FORMAT_VERSION } from '../../contract/plan';
import type { RunEvent } from '../../contract/records';
import { KEEP_FINISHED_SECONDS } from '../../core/burst/pod';
import { asPlaced } from '../../core/burst/steps';
import type { IAttemptRecords, IObservation } from '../../core/runs/attempt';
import { keys } from '../../core/store/layout';
import { type StoredRun, toLaunch } from '../runs/stored-run';
import { secretsFor } from '../secrets/holding';
import type { ILaunch } from '../targets/target';
import { Catalogue } from './catalogue';
import type { IRunnerKeys } from './exchange';
import type { Outbound } from './outbound';
import type { Site } from './site';
import { type IStage, provideStage, stageName } from './stage';

const OBSERVE_MS = 2000;
const EVENTS_MS = 15_000;
const REREAD_MS = 3000;
const LISTEN_MS = 10_000;
const PODS_GO_MS = 60_000;
/** Far shorter than keys or grants last, so that home can be away for most of that time. */
const RENEW_MS = 3600_000;

export interface IEnding {
  seen: IObservation | null;
  reason: string | null;
  lastOutput: string;
  events: RunEvent[];
}

/** One attempt's job on its burst target. */
export class RemoteAttempt {
  readonly target: string;
  /** As they were last read. */
  events: RunEvent[] = [];
  private readonly records: IAttemptRecords;
  private readonly launch: ILaunch;
  private current: Site | null = null;
  private readAt = 0;
  private isInDoubt = false;
  private last: { time: number; seen: IObservation } | null = null;
  private eventsAt = 0;
  private heard: { time: number; text: string | null } | null = null;
  private runnerKeys: IRunnerKeys | null = null;
  private renewAt = 0;
  private readonly told = new Set<'store' | 'cluster'>();

  constructor(
    private readonly run: StoredRun,
    records: IAttemptRecords
  ) {
    this.target = records.launch!.burst!.target;
    this.records = asPlaced(records);
    this.launch = toLaunch(run.plan, run.record.id, this.records.step, records.attempt.attempt);
  }

  /** The target as its Secret last had it. After trouble that is read again, for a new token. */
  async site(): Promise<Site> {
    if (!this.current || (this.isInDoubt && Date.now() - this.readAt > REREAD_MS)) {
      [this.isInDoubt, this.readAt] = [false, Date.now()];
      const catalogue = Catalogue.of(this.run.target, this.records.step.burst!.secretsIn);
      this.current = await catalogue.open(this.target).catch((error: unknown) => {
        return this.current ?? Promise.reject(error);
      });
    }
    return this.current!;
  }

  doubt(): void {
    this.isInDoubt = true;
  }

  async stage(bytes: number): Promise<IStage> {
    const { client, options, jobs } = await this.cluster();
    // An earlier escort may have got as far as the job, with or without a claim.
    const { job } = await jobs.sight(this.launch.attempt);
    const claim = stageName(this.launch.attempt);
    return job
      ? { claim: JSON.stringify(job.spec).includes(`"${claim}"`) ? claim : null, note: null }
      : provideStage(client, options, this.launch, bytes);
  }

  /** Null once its job exists; until then, why it waits. */
  async start(stage: string | null): Promise<string | null> {
    const site = await this.cluster();
    const sent = await secretsFor(this.run.target, this.records.step, this.target);
    return site.start(this.launch, stage, this.runnerKeys ?? (await this.newKeys(site)), sent);
  }

  async renewWhenDue(outbound: Outbound): Promise<void> {
    if (Date.now() > this.renewAt) {
      const site = await this.cluster();
      await outbound.grant(site.exchange);
      const age = Date.now() - this.records.launch!.time;
      await site.renew(this.launch, await this.newKeys(site), age).catch((error: unknown) => {
        this.renewAt = Date.now() + EVENTS_MS;
        throw error;
      });
    }
  }

  async observe(): Promise<IObservation> {
    if (this.last && Date.now() - this.last.time < OBSERVE_MS) {
      return this.last.seen;
    }
    const { jobs } = await this.cluster();
    const { attempt } = this.launch;
    const sighting = await jobs.sight(attempt);
    let seen = await jobs.observe(this.records, sighting);
    const wasAway = Date.now() - (this.last?.time ?? 0) > KEEP_FINISHED_SECONDS * 1000;
    if (seen.phase === 'ended' && !sighting.job && wasAway && !seen.eviction) {
      const reason = `Its job on "${this.target}" ended without a result while home could not see it, and has removed itself; it may have run out of memory, so look at its log and run it again.`;
      seen = { ...seen, reason };
    }
    if (seen.phase !== this.last?.seen.phase || Date.now() - this.eventsAt > EVENTS_MS) {
      [this.events, this.eventsAt] = [await jobs.events(attempt), Date.now()];
    }
    this.last = { time: Date.now(), seen };
    return seen;
  }

  /** What a runner that cannot reach the store has said of that in its pod's log. */
  async complaint(): Promise<string | null> {
    this.heard ??= { time: Date.now(), text: null };
    if (Date.now() - this.heard.time > LISTEN_MS) {
      const log = await (await this.cluster()).jobs.lastOutput(this.launch.attempt);
      const said = [...log.matchAll(/^slipway: (.*; waiting for it\.)$/gm)].at(-1)?.[1];
      this.heard = { time: Date.now(), text: said ? `On "${this.target}", ${said}` : null };
    }
    return this.heard.text;
  }

  /** All that the cluster knows of a job that is over. */
  async ending(known: IObservation | null): Promise<IEnding> {
    const { jobs } = await this.cluster();
    const { attempt } = this.launch;
    const [seen, lastOutput, events] = await Promise.all([
      known ?? jobs.sight(attempt).then(sighting => jobs.observe(this.records, sighting)),
      known ? jobs.lastOutput(attempt) : '',
      jobs.events(attempt)
    ]);
    return { seen, reason: seen.reason, lastOutput, events: events.length ? events : this.events };
  }

  /** Ask the runner to store what it has and end, by both ways. It fails only if neither is open. */
  async stop(): Promise<true> {
    const { attempt } = this.launch;
    const record = Buffer.from(JSON.stringify({ version: FORMAT_VERSION, time: Date.now() }));
    const ways = {
      // First, or a training would take the signal for a passing interruption.
      store: async () =>
        (await this.site()).exchange.folder(attempt).write(keys.cancel(attempt.run), record),
      cluster: async () => (await this.cluster()).jobs.stop(attempt)
    };
    let trouble: unknown;
    for (const way of ['store', 'cluster'] as const) {
      try {
        await (this.told.has(way) || ways[way]());
        this.told.add(way);
      } catch (error) {
        trouble = error;
      }
    }
    return this.told.size > 0 || Promise.reject(trouble);
  }

  async release(): Promise<void> {
    await (await this.cluster()).jobs.stop(this.launch.attempt);
  }

  /** Remove all of it from the cluster and the exchange, each as far as it can be reached. */
  async tidy(): Promise<void> {
    const { attempt } = this.launch;
    try {
      const site = await this.cluster();
      await site.remove(attempt);
      // A pod that is still there may write once more.
      for (const began = Date.now(); Date.now() - began < PODS_GO_MS; await sleep(250)) {
        if (!(await site.jobs.sight(attempt)).pods.length) {
          break;
        }
      }
    } catch (error) {
      this.doubt();
      throw error;
    } finally {
      await (await this.site()).exchange.clear(attempt);
    }
  }

  /** On another cluster, the job would seem to be gone. */
  private async cluster(): Promise<Site> {
    const site = await this.site();
    const { server, namespace } = this.records.launch!.burst!;
    if (site.client.server.origin !== server || site.client.namespace !== namespace) {
      throw new SlipwayError(
        'forbidden',
        `The target "${this.target}" no longer leads to namespace "${namespace}" at ${server}, where this step was sent; change it back until the step has ended.`
      );
    }
    return site;
  }

  private async newKeys({ exchange }: Site): Promise<IRunnerKeys> {
    const made = await exchange.keysFor(this.launch.attempt);
    const left = (made.expires ?? Infinity) - Date.now();
    this.renewAt = Date.now() + Math.min(RENEW_MS, left / 4);
    return (this.runnerKeys = made);
  }
}
