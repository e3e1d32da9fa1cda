import { createHash } from 'node:crypto';

const FAULTS = [
  'gateway',
  'conductors',
  'jupyter',
  'api-server',
  'store',
  'pods',
  'runners',
  'network',
  'answers',
  'token',
  'home-disk',
  'store-disk'
] as const;
export type Fault = (typeof FAULTS)[number];

/** How far a run has come. Moments go by these, so that a seed means the same on a slower machine. */
const STAGES = ['sent', 'recorded', 'launched', 'started', 'finished'] as const;
export type Stage = (typeof STAGES)[number];

export interface IPlannedRun {
  label: string;
  target: 'local' | 'cluster';
  steps: 1 | 2;
  afterMs: number;
}

export interface IPlannedFault {
  kind: Fault;
  /** It strikes `afterMs` after the run at this position has reached the stage. */
  run: number;
  stage: Stage;
  afterMs: number;
  lastsMs: number;
}

export interface IRound {
  runs: IPlannedRun[];
  faults: IPlannedFault[];
}

export interface ISize {
  rounds: number;
  runs: number;
  faults: number;
}

const SHAPES = (['local', 'cluster'] as const).flatMap(target =>
  ([1, 2] as const).map(steps => ({ target, steps }))
);

/** Shapes, faults and stages are dealt like cards, so that none comes twice before all came once. */
export function planRounds(seed: string, size: ISize): IRound[] {
  let draws = 0;
  const below = (limit: number) =>
    createHash('sha256')
      .update(`${seed} ${(draws += 1)}`)
      .digest()
      .readUInt32BE() % limit;
  const dealer = <T>(cards: readonly T[]) => {
    let deck: T[] = [];
    return () => {
      deck = deck.length ? deck : [...cards];
      return deck.splice(below(deck.length), 1)[0];
    };
  };
  const [shape, kind, stage] = [dealer(SHAPES), dealer(FAULTS), dealer(STAGES)];
  return Array.from({ length: size.rounds }, (_, round) => ({
    runs: Array.from({ length: size.runs }, (_, at) => ({
      label: `r${round + 1}-${at + 1}`,
      ...shape(),
      afterMs: below(size.runs * 500)
    })),
    faults: Array.from({ length: size.faults }, () => ({
      kind: kind(),
      run: below(size.runs),
      stage: stage(),
      afterMs: below(300),
      lastsMs: 500 + below(6000)
    }))
  }));
}

export function describeRound({ runs, faults }: IRound): string {
  return [
    ...runs.map(run => `  ${run.label}: ${run.steps}-step ${run.target} run at ${run.afterMs} ms`),
    ...faults.map(
      ({ kind, run, stage, afterMs, lastsMs }) =>
        `  ${kind}: ${afterMs} ms after ${runs[run].label} is ${stage}, for ${lastsMs} ms`
    )
  ].join('\n');
}
