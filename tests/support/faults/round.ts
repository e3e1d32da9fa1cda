import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import type { RunList, RunSummary } from '../../../src/contract/runs';
import { isActive } from '../../../src/core/runs/state';
import { orphans, remains } from './audit';
import { eventually, type Ground } from './ground';
import { INFLICT } from './inflict';
import type { IPlannedFault, IRound } from './schedule';
import { Trial } from './trial';

const SLOW = { timeout: 200_000, interval: 1000 };

/** Runs that share some faults, from their submits to their deletion. */
export class Round {
  private readonly trials: Trial[];
  /** The first end that the list showed for each run. It must never show another. */
  private readonly ends = new Map<string, RunSummary>();
  private readonly lies = new Set<string>();
  private readonly misses: string[] = [];
  private isOver = false;

  constructor(
    private readonly ground: Ground,
    private readonly plan: IRound
  ) {
    this.trials = plan.runs.map(run => new Trial(ground, run));
  }

  /** Gives a line for each run, with what became of it. */
  async play(): Promise<string[]> {
    const { ground, trials } = this;
    const watching = this.watch();
    try {
      await Promise.all([
        ...trials.map(trial => trial.submit()),
        ...this.plan.faults.map(fault => this.inflict(fault))
      ]);
      await this.untilAllHaveEnded();
      const failed = trials.filter(({ ids }) => this.ends.get(ids[0])!.state !== 'succeeded');
      failed.forEach(trial => this.expectExcuse(trial));
      await Promise.all(failed.map(trial => trial.resume()));
      await this.untilAllHaveEnded();
      await Promise.all(trials.map(trial => trial.expectRightResult()));
      await expect.poll(() => orphans(ground, this.ids), SLOW).toEqual([]);
      expect((await this.look()).map(({ id }) => id).sort()).toEqual(this.ids.sort());
      expect([...this.lies]).toEqual([]);
    } finally {
      this.isOver = true;
      await watching;
      await Promise.allSettled(this.ids.map(id => ground.jupyter.call('DELETE', `runs/${id}`)));
    }
    await expect.poll(() => remains(ground), SLOW).toEqual([]);
    const outcomes = trials.map(({ plan, ids, refusals }) => {
      const { state, reason } = this.ends.get(ids[0])!;
      const outcome = reason ? `${state}, and was resumed: ${reason}` : state;
      return `  ${plan.label} took ${refusals.length + 1} submit(s) and ${outcome}`;
    });
    return [...outcomes, ...this.misses];
  }

  private get ids(): string[] {
    return this.trials.flatMap(({ ids }) => ids);
  }

  private async inflict({ kind, run, stage, afterMs, lastsMs }: IPlannedFault): Promise<void> {
    await eventually(async () => expect(await this.trials[run].hasReached(stage)).toBe(true), 100);
    await sleep(afterMs);
    const { strike, mend } = INFLICT[kind];
    while (!this.isOver && (await strike(this.ground, this.ids)) === false) {
      if (this.ids.every(id => this.ends.has(id))) {
        this.misses.push(`  ${kind} found nothing to hit`);
        return;
      }
      await sleep(500);
    }
    await sleep(mend ? lastsMs : 0);
    await mend?.(this.ground);
  }

  private expectExcuse({ plan: { label, target }, ids }: Trial): void {
    const { state, reason } = this.ends.get(ids[0])!;
    const excuses = this.plan.faults.flatMap(({ kind }) => INFLICT[kind].excuses?.[target] ?? []);
    const isTrue = state === 'failed' && excuses.some(excuse => excuse.test(reason ?? ''));
    expect.soft(isTrue, `no fault explains why ${label} ${state}: ${reason}`).toBe(true);
  }

  private untilAllHaveEnded(): Promise<void> {
    return expect.poll(() => this.ids.filter(id => !this.ends.has(id)), SLOW).toEqual([]);
  }

  /** As an open tab does. */
  private async watch(): Promise<void> {
    while (!this.isOver) {
      await this.look().catch(() => undefined);
      await sleep(500);
    }
  }

  private async look(): Promise<RunSummary[]> {
    await this.ground.jupyter.call('POST', 'wake', {});
    const { runs }: RunList = await this.ground.jupyter.call('GET', 'runs');
    for (const run of runs) {
      const end = this.ends.get(run.id);
      if (end && end.state !== run.state) {
        this.lies.add(`${run.id} was ${end.state} (${end.reason}), and then ${run.state}`);
      } else if (!isActive(run.state)) {
        this.ends.set(run.id, run);
      }
    }
    if (new Set(runs.map(({ id }) => id)).size < runs.length) {
      this.lies.add('a run was listed twice');
    }
    return runs;
  }
}
