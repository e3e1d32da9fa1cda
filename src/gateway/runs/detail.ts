import { stringify } from 'yaml';
import type { Failure } from '../../contract/records';
import { type CellPlace, RunDetail, type StepDetail } from '../../contract/runs';
import { replicasOf } from '../../core/runs/replicas';
import { runningTime } from '../../core/runs/running-time';
import { currentAttempt, isActive } from '../../core/runs/state';
import { isInside, portableRelative } from '../io/paths';
import { artifactsOf } from './artifacts';
import { findStep } from './journal';
import type { IRunStatus, StoredRun } from './stored-run';
import { adviceOn, outsideFiles } from './unbundled';

/** The step that there is most to say about. */
export function stepInFocus({ summary: { steps } }: IRunStatus): number {
  const failed = steps.findIndex(({ state }) => state === 'failed');
  const busy = steps.findIndex(({ state }) => isActive(state));
  const last = steps.findLastIndex(({ state }) => state !== 'skipped' && state !== 'waiting');
  return [failed, busy, last].find(position => position >= 0) ?? 0;
}

export async function describeRun(run: StoredRun, root: string, name?: string): Promise<RunDetail> {
  const status = await run.status();
  const { summary, records } = status;
  const focus = name === undefined ? stepInFocus(status) : findStep(run, name);
  const current = currentAttempt(records.steps[focus]);
  const { launch, start, result, end } = current ?? {};
  const failure = summary.steps[focus].state === 'failed' ? result?.failure : null;
  const advice = failure ? adviceOn(run, focus, failure) : null;
  const isOpen = current && !end && !result?.reusedFrom;
  const { compute, training } = launch?.burst ?? run.plan.steps[focus];
  const outside = isActive(summary.state) ? [] : await outsideFiles(run, records);
  const placement = RunDetail.shape.placement.parse(launch?.burst);
  return {
    ...summary,
    steps: describeSteps(status),
    step: run.plan.steps[focus].name,
    path: isInside(root, summary.source) ? portableRelative(root, summary.source) : null,
    defaults: Object.fromEntries(run.plan.parameters.map(one => [one.name, one.default])),
    declared: run.plan.parameters,
    ...(run.plan.start && { fromKernel: true }),
    compute,
    training,
    ...(placement && { placement }),
    replicas: current ? replicasOf(current, status.observed(current)) : [],
    runningTime: runningTime(records.steps[focus].attempts, status.stateOf, Date.now()),
    host: start?.host ?? null,
    python: start?.python ?? null,
    store: run.store.uri,
    warnings: [...(advice ? [advice] : []), ...run.plan.warnings],
    ...(outside.length && { outsideFiles: outside }),
    failedAt: failure ? await failedCell(run, failure) : null,
    traceback:
      failure?.kind === 'exception' ? failure.traceback.join('\n') : (end?.lastOutput ?? ''),
    artifacts: artifactsOf(run.store, records),
    // A finished run must open even while its cluster is away.
    events: isOpen
      ? await (await run.performer(current.step)).events(current.attempt, launch).catch(() => [])
      : (end?.events ?? []),
    yaml: stringify(launch?.manifest ?? { run: run.record, plan: run.plan }, {
      aliasDuplicateObjects: false,
      version: '1.1'
    })
  };
}

function describeSteps({ summary, records }: IRunStatus): StepDetail[] {
  const names = new Map(records.steps.map(({ step }) => [step.id, step.name]));
  return records.steps.map((step, position) => {
    const { start, result, end } = currentAttempt(step) ?? {};
    return {
      ...summary.steps[position],
      after: step.step.after.map(id => names.get(id)!),
      attempts: step.attempts.length,
      reusedFrom: result?.reusedFrom ?? null,
      metrics: result?.metrics ?? {},
      started: start?.time ?? null,
      finished: result?.time ?? end?.time ?? null
    };
  });
}

async function failedCell(run: StoredRun, failure: Failure): Promise<CellPlace | null> {
  if (failure.kind === 'setup' || failure.cell === null) {
    return null;
  }
  const { id, source } = (await run.notebook()).cells[failure.cell];
  return {
    index: failure.cell,
    id,
    source,
    line: failure.kind === 'exception' ? failure.line : null
  };
}
