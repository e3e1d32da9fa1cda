import pLimit from 'p-limit';
import type { Curves } from '../../contract/curves';
import { CurveCollector } from '../../core/curves/collector';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { isClosed } from '../../core/runs/logged';
import { checkRank, eventsOf, findStep, rankCount } from './journal';
import type { StoredRun } from './stored-run';

/** A long log takes several requests, so that none keeps the gateway from its other work. */
const BYTES_AT_ONCE = 4 << 20;
const MOST_RANKS_KEPT = 4;
const MOST_CHARTS = 48;

/** Follows one rank through a step's attempts, reading each byte once. */
class StepCurves {
  readonly collector = new CurveCollector();
  read = 0;
  private attempt = 0;
  private offset = 0;
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly run: StoredRun,
    private readonly rank: number
  ) {}

  /** Read what is new, or about `most` bytes of it. Returns how many were read. */
  advance(attempts: IAttemptRecords[], most: number): Promise<number> {
    return this.inTurn(async () => {
      const before = this.read;
      for (const attempt of attempts.slice(this.attempt)) {
        for await (const { event, bytes } of eventsOf(this.run, attempt, this.rank, this.offset)) {
          this.offset += bytes;
          this.read += bytes;
          if (event) {
            this.collector.add(event);
          }
          if (this.read - before >= most) {
            return this.read - before;
          }
        }
        if (!isClosed(attempt)) {
          break;
        }
        this.collector.flush();
        this.attempt += 1;
        this.offset = 0;
      }
      return this.read - before;
    });
  }
}

/** By rank, then by step. They are kept for as long as the run is open. */
const followed = new WeakMap<StoredRun, Map<number, StepCurves[]>>();

function followersOf(run: StoredRun, rank: number): StepCurves[] {
  const byRank = followed.get(run) ?? new Map<number, StepCurves[]>();
  const followers = byRank.get(rank) ?? run.plan.steps.map(() => new StepCurves(run, rank));
  byRank.delete(rank);
  followed.set(run, new Map([...byRank, [rank, followers] as const].slice(-MOST_RANKS_KEPT)));
  return followers;
}

export async function readCurves(
  run: StoredRun,
  name: string | undefined,
  rank: number
): Promise<Curves> {
  checkRank(run, rank, name);
  const chosen = name === undefined ? null : findStep(run, name);
  const followers = followersOf(run, rank);
  const curves: Curves = { steps: [], read: 0, more: false };
  let [bytesLeft, chartsLeft] = [BYTES_AT_ONCE, MOST_CHARTS];
  for (const [position, { step, attempts }] of (await run.records()).steps.entries()) {
    if ((chosen ?? position) !== position || rank >= rankCount(step)) {
      continue;
    }
    const follower = followers[position];
    if (bytesLeft > 0) {
      bytesLeft -= await follower.advance(attempts, bytesLeft);
    }
    const charts = follower.collector.charts().slice(0, chartsLeft);
    chartsLeft -= charts.length;
    curves.read += follower.read;
    if (charts.length) {
      curves.steps.push({ name: step.name, charts });
    }
  }
  return { ...curves, more: bytesLeft <= 0 };
}
