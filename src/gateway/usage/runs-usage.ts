import { SlipwayError } from '../../contract/errors';
import type { UsageRecord } from '../../contract/records';
import type { RunUsage, StepUsage } from '../../contract/run-usage';
import { billOf } from '../../core/run-usage/bill';
import { hintsFor } from '../../core/run-usage/hints';
import { hasPods, type ISampled, mayHavePods, replicaUsage } from '../../core/run-usage/replicas';
import { seriesOf } from '../../core/run-usage/series';
import { sumOf } from '../../core/run-usage/spans';
import { currentAttempt } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { membersOf } from '../../core/training/members';
import { stepInFocus } from '../runs/detail';
import { findStep } from '../runs/journal';
import type { StoredRun } from '../runs/stored-run';
import { SampleReader } from './runs-samples';

/** The run's page asks the target about as often. */
const OBSERVED_FOR_MS = 5000;

const readers = new WeakMap<StoredRun, SampleReader<UsageRecord>>();

/** The newest record of each of a run's runners under the prefix. */
export async function readSampled(
  run: StoredRun,
  prefix: string
): Promise<(ISampled & { step: string })[]> {
  const reader = readers.get(run) ?? new SampleReader(run.store, record => record);
  readers.set(run, reader);
  const samples = await reader.read(await reader.list(prefix));
  return samples.map(({ step, attempt, member, kept }) => ({
    step,
    attempt,
    member,
    record: kept
  }));
}

export async function describeUsage(
  run: StoredRun,
  name: string | undefined,
  replica: number
): Promise<RunUsage> {
  // In this order, a step that has ended has its last samples.
  const status = await run.status(OBSERVED_FOR_MS);
  const { summary, records, stateOf } = status;
  const focus = run.plan.steps[name === undefined ? stepInFocus(status) : findStep(run, name)];
  const count = focus.training ? membersOf(focus.training).length : 1;
  if (replica >= count) {
    throw new SlipwayError(
      'invalid',
      `The step ${focus.name} has no replica ${replica}; choose one from 0 to ${count - 1}.`
    );
  }
  const all = await readSampled(run, keys.usage(run.record.id));
  const now = Date.now();
  const steps = records.steps.map((one, position): StepUsage => {
    const { name, state, burst } = summary.steps[position];
    const sampled = all.filter(({ step }) => step === one.step.id);
    const current = state === 'reused' ? undefined : currentAttempt(one);
    const hasBegun = current && (current.start ?? (current.rounds.length || sampled.length));
    return {
      ...{ name, state, burst },
      ...billOf(one.attempts, sampled, stateOf, now),
      replicas: hasBegun ? replicaUsage(current, sampled, mayHavePods(state), now) : [],
      hints: current ? hintsFor(current, sampled) : []
    };
  });
  const costs = steps.flatMap(({ cost }) => cost ?? []);
  const charted = all.filter(({ step, member }) => step === focus.id && member === replica);
  return {
    gpuHours: sumOf(steps.map(({ gpuHours }) => gpuHours)),
    cost: costs.length ? sumOf(costs) : null,
    unpriced: steps
      .filter(({ cost, state }) => cost === null && state !== 'reused')
      .filter(({ name }) => records.steps[findStep(run, name)].attempts.some(hasPods))
      .map(({ name }) => name),
    steps,
    series: charted.length
      ? { step: focus.name, replica, ...seriesOf(charted.map(({ record }) => record)) }
      : null
  };
}
