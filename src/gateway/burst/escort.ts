import { setTimeout as sleep } from 'node:timers/promises';
import { isOutage, messageOf, SlipwayError } from '../../contract/errors';
import { ArrivalRecord } from '../../contract/records';
import { blobsIn, WholeHandover } from '../../core/burst/cargo';
import { asPlaced, stepsAfter, targetsOf } from '../../core/burst/steps';
import { listed } from '../../core/format';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { replicasOf } from '../../core/runs/replicas';
import { keys } from '../../core/store/layout';
import { allAttempts, type StoredRun } from '../runs/stored-run';
import { readBlobJson } from '../stores/blobs';
import { readRecord, writeRecord } from '../stores/store';
import { type IBrought, Inbound } from './inbound';
import { Outbound } from './outbound';
import { type IEnding, RemoteAttempt } from './remote-attempt';
import { Reporter } from './reporter';

const LOOK_MS = 300;
const LONGEST_PAUSE_MS = 10_000;
const RETRY_MS = 2000;
/** A pod's own time to store its files, and a little more. */
const STOPPING_MS = 330_000;
const TIDYING_MS = 15 * 60_000;
const NOTHING: IBrought = { result: null, stray: [], damage: null };

/**
 * Takes one attempt to its burst target and back. It can be killed at any moment: the next one
 * goes on from the records, and two at once do no harm.
 */
export class Escort {
  private readonly remote: RemoteAttempt;
  private readonly outbound: Outbound;
  private readonly inbound: Inbound;
  private readonly reporter: Reporter;
  /** What the cluster said of the job when its end was first seen. It soon forgets. */
  private ending: IEnding | null = null;
  private stoppedAt: number | null = null;

  constructor(
    private readonly run: StoredRun,
    private readonly records: IAttemptRecords
  ) {
    this.remote = new RemoteAttempt(run, records);
    this.outbound = new Outbound(run, records);
    this.inbound = new Inbound(run, records);
    this.reporter = new Reporter(run.store, records.attempt);
  }

  async seeHome(): Promise<void> {
    const { store } = this.run;
    const { attempt } = this.records;
    const reporting = this.reporter.keepReporting();
    let isTidy: boolean | undefined;
    while (!this.reporter.isOver) {
      try {
        const arrival = await readRecord(store, keys.arrival(attempt), ArrivalRecord);
        if (arrival) {
          // In this order, nothing is left there when the run is seen to have ended.
          isTidy ??= await this.keepForLater(arrival).then(() => this.tidy());
          await this.inbound.publish(arrival);
          this.reporter.isOver = true;
        } else {
          await this.travel();
        }
      } catch (error) {
        await this.endure(error);
      }
    }
    await reporting;
    if (await store.exists(keys.end(attempt))) {
      await this.inbound.dropLeftovers();
    } else if (!(await store.exists(keys.run(attempt.run)))) {
      isTidy = await this.tidy();
    }
    for (const began = Date.now(); isTidy === false && Date.now() - began < TIDYING_MS;) {
      await sleep(RETRY_MS);
      isTidy = await this.tidy();
    }
  }

  private async travel(): Promise<void> {
    const { store } = this.run;
    const { attempt } = this.records;
    if (!this.ending && !(await store.exists(keys.created(attempt)))) {
      await this.depart();
    }
    const mayHaveRun = await store.exists(keys.sent(attempt));
    while (!this.reporter.isOver) {
      const began = Date.now();
      if (!mayHaveRun || (await this.follow())) {
        return this.land(mayHaveRun);
      }
      // A long log makes each look dearer, and so rarer.
      await sleep(Math.min(LOOK_MS + 4 * (Date.now() - began), LONGEST_PAUSE_MS));
    }
  }

  private async depart(): Promise<void> {
    const { remote, outbound, reporter } = this;
    const { store } = this.run;
    const { attempt } = this.records;
    const { signal } = reporter.stopping;
    try {
      await reporter.listen();
      signal.throwIfAborted();
      const sending = reporter.telling(`Sending its inputs to "${remote.target}"`);
      await outbound.send((await remote.site()).exchange, { ...sending, signal });
      await writeRecord(store, keys.sent(attempt), {});
      const { claim, note } = await remote.stage(await outbound.bytes());
      if (note) {
        reporter.note('NoSharedVolume', note);
      }
      for (;;) {
        signal.throwIfAborted();
        const wait = await remote.start(claim);
        reporter.tell({ reason: wait });
        if (!wait) {
          break;
        }
        await sleep(RETRY_MS);
        await remote.renewWhenDue(outbound);
      }
      await writeRecord(store, keys.created(attempt), {});
    } catch (error) {
      const mayPass = !(error instanceof SlipwayError) || /^(asleep|unreachable)$/.test(error.code);
      if (mayPass && !signal.aborted) {
        throw error;
      }
      // Its job may exist all the same, so it takes the way of any other that is stopped.
      const reason = signal.aborted ? null : messageOf(error);
      this.ending = { reason, lastOutput: '', events: [], seen: null };
      reporter.stopping.abort();
    }
  }

  /** One look at the cluster and the exchange, either of which may be away. True when it is over. */
  private async follow(): Promise<boolean> {
    const { remote, inbound, outbound, reporter } = this;
    const troubles: unknown[] = [];
    const trying = <T>(work: Promise<T>) =>
      work.catch((error: unknown) => (troubles.push(error), null));
    const isStopping = reporter.stopping.signal.aborted;
    if (isStopping && (await trying(remote.stop()))) {
      this.stoppedAt ??= Date.now();
    }
    // In this order, a job that has ended has its result in the exchange, if it has one.
    const seen = await trying(remote.observe());
    if (seen && (seen.phase === 'ended' || seen.hopeless)) {
      this.ending ??= await trying(remote.ending(seen));
    }
    if (seen?.hopeless && this.ending) {
      reporter.stopping.abort();
    }
    const { exchange } = await remote.site();
    const hasResult = await trying(inbound.mirror(exchange.folder(this.records.attempt)));
    // Without its folder a runner does not begin, and one that has begun soon ends.
    const isGivenUp =
      this.stoppedAt !== null && (!inbound.hasStarted || Date.now() - this.stoppedAt > STOPPING_MS);
    const isGone = seen ? seen.phase === 'ended' && this.ending !== null : isGivenUp;
    if (hasResult || (hasResult === false && isGone)) {
      return true;
    }
    if (!isStopping) {
      const sending = reporter.telling(`Sending a value to "${remote.target}"`);
      await trying(outbound.answer(exchange, sending));
      await trying(remote.renewWhenDue(outbound));
    }
    const isSilent = seen?.phase === 'running' && !inbound.hasStarted;
    const complaint = isSilent ? await remote.complaint().catch(() => null) : null;
    if (troubles.length) {
      remote.doubt();
    }
    const { phase, suspending, replicas } = seen ?? reporter.news;
    reporter.tell({
      phase: phase === 'ended' || phase === 'unknown' ? 'running' : phase,
      reason: troubles.length ? stillTrying(troubles[0]) : (seen!.reason ?? complaint),
      suspending,
      replicas,
      events: [...reporter.notes, ...remote.events],
      isCutOff: hasResult === null
    });
    return false;
  }

  /** Fetch all that it made, and record its arrival. */
  private async land(mayHaveRun: boolean): Promise<void> {
    const { remote, reporter, records } = this;
    const { attempt } = records;
    let brought = NOTHING;
    if (mayHaveRun) {
      this.ending ??= await remote.ending(null).catch(() => null);
      // Its GPUs are not held while the results travel.
      await remote.release().catch(() => undefined);
      const folder = (await remote.site()).exchange.folder(attempt);
      const bringing = reporter.telling(`Bringing its results home from "${remote.target}"`);
      brought = await this.inbound.bring(folder, bringing);
    }
    const { result, stray } = brought;
    const damage =
      brought.damage && `What came back from "${remote.target}" is refused. ${brought.damage}`;
    if (damage) {
      reporter.note('Damaged', damage);
    }
    if (stray.length) {
      const fix = "write what they need inside the notebook's folder";
      reporter.note('OutsideItsFolder', `Later steps do not get ${listed(stray)}; ${fix}.`);
    }
    const { seen, reason = null, lastOutput = '', events = remote.events } = this.ending ?? {};
    const all = allAttempts(await this.run.records());
    const now = all.find(one => keys.end(one.attempt) === keys.end(attempt)) ?? records;
    const end: ArrivalRecord['end'] = {
      reason: !result ? (damage ?? reason) : seen?.hopeless ? reason : (seen?.eviction ?? null),
      lastOutput: result ? '' : lastOutput,
      events: [...reporter.notes, ...events],
      replicas: replicasOf({ ...asPlaced(now), result }, seen ?? { phase: 'ended', reason })
    };
    await writeRecord(this.run.store, keys.arrival(attempt), { result, end });
    reporter.tell({ reason: null });
  }

  /** What a later step needs on the same target is not sent there again. */
  private async keepForLater({ result }: ArrivalRecord): Promise<void> {
    const { plan, store } = this.run;
    const { step, attempt } = this.records;
    const there = stepsAfter(plan, step).flatMap(({ compute }) => targetsOf(compute));
    if (there.includes(this.remote.target) && result?.outcome === 'succeeded' && result.handover) {
      const blobs = blobsIn([
        result.handover,
        await readBlobJson(store, result.handover, WholeHandover)
      ]);
      const site = await this.remote.site().catch(() => null);
      await site?.exchange.keepAsInputs(attempt, blobs);
    }
  }

  /** Says whether nothing is left there. A target that is away does not hold the run up. */
  private tidy(): Promise<boolean> {
    return this.remote.tidy().then(
      () => true,
      () => false
    );
  }

  private async endure(error: unknown): Promise<void> {
    this.reporter.tell({ reason: stillTrying(error), isCutOff: true });
    this.remote.doubt();
    await sleep(isOutage(error) ? RETRY_MS : LONGEST_PAUSE_MS);
    await this.run.target.wake().catch(() => undefined);
  }
}

function stillTrying(error: unknown): string {
  return `${messageOf(error)} The step is not given up; still trying.`;
}
