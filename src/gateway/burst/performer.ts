import type { Placement } from '../../contract/burst';
import { isOutage, SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import { LaunchRecord, PlacementRecord, type RunEvent } from '../../contract/records';
import { asPlaced, targetsOf } from '../../core/burst/steps';
import { listed } from '../../core/format';
import type { IAttemptRecords, IObservation } from '../../core/runs/attempt';
import { type IAttempt, keys } from '../../core/store/layout';
import { memoizeFor } from '../io/memo';
import { readRecord, writeRecord } from '../stores/store';
import type { IClearance, ILaunch, IPerformer, ITarget } from '../targets/target';
import { Catalogue } from './catalogue';
import { Escorts } from './escorts';
import { chooseRoom, placeOn } from './placing';
import { isAlive, readReport } from './report';
import type { Site } from './site';

/** Long enough for one submit; short enough to notice an edit of the Secret. */
const FRESH_MS = 2000;

/** Performs the steps that may burst. What stays at home after all, it hands back to home. */
export class Bursts implements IPerformer {
  private readonly escorts: Escorts;
  private readonly sites = new Map<string, () => Promise<Site>>();

  constructor(private readonly home: ITarget) {
    this.escorts = new Escorts(home);
  }

  async complete(step: Step): Promise<Step> {
    const { compute } = step;
    const { secretsIn } = this.catalogue(step);
    const burst = { kind: step.burst!.kind, secretsIn: this.home.remote ? null : secretsIn };
    if (compute.burst) {
      return (await this.site(step, compute.burst)).complete({ ...step, burst });
    }
    const sites = await Promise.all(targetsOf(compute).map(name => this.site(step, name)));
    const overflow = compute.overflow && sites.map(site => site.name);
    return this.home.complete({ ...step, burst, compute: { ...compute, overflow } });
  }

  async check(launch: ILaunch): Promise<IClearance> {
    const { burst: target } = launch.step.compute;
    if (target) {
      const site = await this.site(launch.step, target);
      const { room, notes } = await site.check((await placeOn(site, launch)).launch);
      const message = room?.message ? `On "${site.name}": ${room.message}` : null;
      return { room: room && { ...room, message }, notes };
    }
    const { room, notes, burst } = await this.choose(launch);
    return burst
      ? {
          room,
          notes,
          forecast: `As things stand, it will burst to "${burst.target}". ${burst.why}`
        }
      : { room, notes };
  }

  async manifests(launch: ILaunch): Promise<object[]> {
    const { burst: target } = launch.step.compute;
    if (!target) {
      return this.home.manifests(launch);
    }
    const site = await this.site(launch.step, target);
    return site.manifests((await placeOn(site, launch)).launch);
  }

  /** A step that is meant for a target waits for room there once its inputs have arrived. */
  async whenThereIsRoom(launch: ILaunch, start: () => Promise<void>): Promise<boolean> {
    const placed = await this.place(launch, false);
    if (!placed) {
      return false;
    }
    return placed.burst ? start().then(() => true) : this.home.whenThereIsRoom(launch, start);
  }

  /** For a burst it only decides. Its escort starts from the record of that. */
  async launch(launch: ILaunch) {
    const { burst } = (await this.place(launch, true))!;
    if (!burst) {
      const { step } = launch;
      return this.home.launch({
        ...launch,
        step: step.compute.image ? step : await this.home.complete(step)
      });
    }
    const { compute, training } = burst;
    const site = await this.site(launch.step, burst.target);
    const placed = await placeOn(site, { ...launch, step: { ...launch.step, compute, training } });
    const [manifest] = (await site.manifests(placed.launch)) as Record<string, unknown>[];
    return { burst, manifest };
  }

  tend(records: IAttemptRecords): Promise<boolean> {
    return this.escorts.tend(records);
  }

  /** From its escort's report, so that a target that is away holds up no list of runs. */
  async observe(records: IAttemptRecords): Promise<IObservation> {
    const { attempt, step, launch, order, cancelled } = records;
    const targets = targetsOf(step.compute);
    if (!launch && !records.start && targets.length) {
      const names = listed(targets.map(name => `"${name}"`));
      const isLong = order && Date.now() - order.time > 2 * this.home.pollMs;
      const reason = `It waits for room at home or on ${names}.`;
      return order && !cancelled
        ? { phase: 'waiting', reason: isLong && !step.compute.burst ? reason : null }
        : step.compute.burst
          ? { phase: 'ended', reason: null }
          : this.home.observe(records);
    }
    if (!launch?.burst) {
      return this.home.observe(records);
    }
    const report = await readReport(await this.home.store(), attempt);
    if (!report) {
      return { phase: 'waiting', reason: null };
    }
    const { phase, reason, suspending, replicas, isCutOff } = report;
    if (cancelled && isCutOff) {
      return { phase: 'unknown', reason };
    }
    const unfollowed = `Its job on "${launch.burst.target}" goes on, but nothing at home follows it; open the Slipway panel, or list the runs.`;
    const isFollowed = await isAlive(report, attempt.run);
    return { phase, reason: isFollowed ? reason : unfollowed, suspending, replicas };
  }

  async events(attempt: IAttempt, launch?: LaunchRecord | null): Promise<RunEvent[]> {
    if (!launch?.burst) {
      return launch ? this.home.events(attempt, launch) : [];
    }
    return (await readReport(await this.home.store(), attempt))?.events ?? [];
  }

  async lastOutput(attempt: IAttempt, launch?: LaunchRecord | null): Promise<string> {
    return launch && !launch.burst ? this.home.lastOutput(attempt, launch) : '';
  }

  async stop(records: IAttemptRecords): Promise<void> {
    if (records.launch?.burst) {
      await writeRecord(await this.home.store(), keys.stop(records.attempt), {});
      await this.tend(records);
    } else if (records.launch || !records.step.compute.burst) {
      await this.home.stop(records);
    }
  }

  async suspend(records: IAttemptRecords): Promise<void> {
    const { attempt, step, launch } = asPlaced(records);
    if (!launch?.burst) {
      return this.home.suspend(records);
    }
    if (!(await (await this.home.store()).exists(keys.created(attempt)))) {
      throw new SlipwayError(
        'conflict',
        `Its job on "${launch.burst.target}" has not begun, and holds no GPUs; wait for it, or cancel the run.`
      );
    }
    await (await this.site(step, launch.burst.target)).jobs.suspend(attempt, true);
    await this.escorts.awaitReport(attempt, seen => seen.suspending || seen.phase === 'suspended');
  }

  async unsuspend(records: IAttemptRecords, launch: ILaunch): Promise<void> {
    const placed = asPlaced(records);
    const { attempt, step } = placed;
    if (!records.launch?.burst) {
      return this.home.unsuspend(records, launch);
    }
    const site = await this.site(step, records.launch.burst.target);
    await site.jobs.unsuspend(placed, await site.prepare({ ...launch, attempt, step }));
    await this.escorts.awaitReport(attempt, ({ phase }) => phase !== 'suspended');
  }

  async release(records: IAttemptRecords): Promise<void> {
    await (records.launch && !records.launch.burst ? this.home.release?.(records) : null);
  }

  /** Its escort has removed all but its inputs, unless it was cut short or cut off. */
  async remove(attempt: IAttempt, step: Step): Promise<void> {
    const store = await this.home.store();
    const launch = await readRecord(store, keys.launch(attempt), LaunchRecord);
    if (!launch?.burst) {
      return launch || !step.compute.burst ? this.home.remove(attempt, step) : undefined;
    }
    const there = { ...attempt, kind: launch.burst.training?.kind ?? undefined };
    const isOver = await store.exists(keys.end(attempt));
    try {
      const { exchange, jobs } = await this.site(step, launch.burst.target);
      if (this.home.isRelay && !isOver) {
        // Its pod is about to be killed. Another escort fetches what the runner stores.
        await writeRecord(store, keys.stop(attempt), {});
        await writeRecord(exchange.folder(attempt), keys.cancel(attempt.run), {});
        return await jobs.stop(there);
      }
      await exchange.clear(attempt);
      await exchange.forget(attempt);
      await (await this.site(step, launch.burst.target)).remove(there);
    } catch (error) {
      // A target that is gone for good must not keep its runs from being deleted.
      if (!isOutage(error) && !(error instanceof SlipwayError && error.code === 'invalid')) {
        throw error;
      }
    }
  }

  /** Null while an overflow fits nowhere, unless it `must` start. */
  private async place(launch: ILaunch, must: boolean): Promise<{ burst: Placement | null } | null> {
    const { step, attempt } = launch;
    if (step.compute.burst) {
      return placeOn(await this.site(step, step.compute.burst), launch);
    }
    if (!targetsOf(step.compute).length) {
      return { burst: null };
    }
    const store = await this.home.store();
    const decided = () => readRecord(store, keys.placement(attempt), PlacementRecord);
    if (!(await decided())) {
      const { room, burst } = await this.choose(launch);
      // Kueue keeps a place in its queue for what fits nowhere now.
      if (!must && !burst && room && room.verdict !== 'fits' && !step.compute.queue) {
        return null;
      }
      await writeRecord(store, keys.placement(attempt), { burst });
    }
    return decided();
  }

  private choose(launch: ILaunch) {
    return chooseRoom(this.home, name => this.site(launch.step, name), launch);
  }

  private catalogue({ burst }: Step): Catalogue {
    return Catalogue.of(this.home, burst!.secretsIn);
  }

  private site(step: Step, name: string): Promise<Site> {
    const key = JSON.stringify([name, step.burst!.secretsIn]);
    if (!this.sites.has(key)) {
      this.sites.set(
        key,
        memoizeFor(FRESH_MS, () => this.catalogue(step).open(name))
      );
    }
    return this.sites.get(key)!();
  }
}
