import { isOutage, isPassing, SlipwayError } from '../../contract/errors';
import { FORMAT_VERSION } from '../../contract/plan';
import { RunRecord } from '../../contract/records';
import type { EngineChoice } from '../../contract/runs';
import { parameterValues } from '../../core/plan/parameters';
import { type IRunRecords, needsConductor } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { isConducted, startConductor } from '../conductor/process';
import { sha256 } from '../io/files';
import { type IDraft, stepsWithDeploy } from '../planning/draft';
import { holders, holdSecrets, parcelsOf, releaseSecrets } from '../secrets/holding';
import { putJson } from '../stores/blobs';
import { readRecord, writeMark, writeRecord } from '../stores/store';
import type { IEngineTicket } from '../targets/engine';
import type { ITarget } from '../targets/target';
import { type IPlanned, planDraft } from './planned';
import { completeSteps, requireClearance } from './preflight';
import { allAttempts, StoredRun, toLaunch } from './stored-run';
import { runStem } from './template';

export interface ISubmitOptions {
  /** Repeating a request with the same one makes no second run. */
  requestId: string;
  reuse?: boolean;
  /** Wait for room in the quota, rather than be refused. */
  waits?: boolean;
  engine?: EngineChoice;
  /** The name of an experiment in Pipelines. */
  experiment?: string | null;
  /** From here on there is a run, which must be cancelled rather than abandoned. */
  onRecording?(): void;
}

interface IOrder extends ISubmitOptions, IPlanned {
  resumes?: string;
  staged?: boolean;
  inOrder?: boolean;
}

export async function submitDraft(
  target: ITarget,
  draft: IDraft,
  options: ISubmitOptions
): Promise<StoredRun> {
  return start(target, await toOrder(target, draft, options));
}

/** Store all that a run needs and start nothing, for someone who creates its job themselves. */
export async function stageDraft(
  target: ITarget,
  draft: IDraft,
  requestId: string
): Promise<StoredRun> {
  // Without a conductor there is only one try.
  const steps = draft.steps.map(step => ({ ...step, retries: 0 }));
  const order = await toOrder(target, { ...draft, steps, deploy: undefined }, { requestId });
  return (await recordRun(target, { ...order, staged: true }, { notes: [], start: null }))!;
}

async function toOrder(target: ITarget, draft: IDraft, options: ISubmitOptions): Promise<IOrder> {
  const steps = await completeSteps(target, stepsWithDeploy(draft));
  return { ...options, ...(await planDraft(target.host, target.address.name, draft, steps)) };
}

/** The same code and files once more, whatever the notebook holds by now. `typed` changes parameters. */
export async function submitAgain(
  run: StoredRun,
  options: ISubmitOptions & Pick<IOrder, 'resumes' | 'inOrder'> & { withoutDeploy?: boolean },
  typed: Record<string, string> = {}
): Promise<StoredRun> {
  const { target, record } = run;
  const steps = run.plan.steps.filter(step => !(step.deploy && options.withoutDeploy));
  const plan = { ...run.plan, steps };
  const { source, waits, experiment, onPipelines } = record;
  if (record.isPart) {
    throw new SlipwayError(
      'conflict',
      `The run ${record.id} is one step of another pipeline, which gave it its inputs; run that again from the Pipelines page.`
    );
  }
  const changed = parameterValues({ parameters: plan.parameters, computed: [] }, typed);
  return start(target, {
    ...options,
    ...plan,
    source,
    values: { ...record.parameters, ...changed },
    waits,
    engine: !onPipelines ? 'jobs' : plan.steps.length > 1 ? 'auto' : 'pipelines',
    experiment,
    readNotebook: () => run.notebook(),
    storePlan: async (_, notes) => ({
      ...plan,
      warnings: [...new Set([...plan.warnings, ...notes])]
    })
  });
}

/** Returns the run that goes on: the same one if it was only paused, else a new one. */
export async function resume(run: StoredRun, options: ISubmitOptions): Promise<StoredRun> {
  run.requireOwn();
  const { id } = run.record;
  const { summary, records } = await run.settle();
  if (summary.state === 'succeeded') {
    throw new SlipwayError('conflict', `The run ${id} succeeded; there is nothing left to resume.`);
  }
  if (summary.state === 'failed' || summary.state === 'cancelled') {
    // On Pipelines, only a step that began too early has a verdict against it.
    const inOrder = records.steps.some(({ verdict }) => verdict?.succeeded === false);
    return submitAgain(run, { ...options, resumes: id, inOrder });
  }
  options.onRecording?.();
  await run.unsuspend();
  if (needsConductor(run.plan, run.record) && !(await isConducted(records))) {
    await startConductor(run.target, id, (records.conductor?.number ?? 0) + 1);
  }
  return run;
}

/** The id follows from the request's, so a repeated request finds its run and only completes it. */
export function runId(source: string, requestId: string): string {
  const suffix = BigInt(`0x${sha256(requestId)}`)
    .toString(36)
    .slice(-8);
  return `${runStem(source)}-${suffix}`;
}

async function start(target: ITarget, order: IOrder): Promise<StoredRun> {
  const id = runId(order.source, order.requestId);
  const [, store] = await Promise.all([target.place(), target.store()]);
  const [earlier, check] = await Promise.allSettled([
    readRecord(store, keys.run(id), RunRecord),
    admit(target, id, order)
  ]);
  if (earlier.status === 'rejected' && (earlier.reason as SlipwayError).code !== 'asleep') {
    throw earlier.reason;
  }
  const isRepeat = earlier.status === 'fulfilled' && earlier.value;
  // A repeat is not refused for the quota that its own first try holds.
  if (check.status === 'rejected' && !isRepeat) {
    throw check.reason;
  }

  let run =
    !isRepeat && check.status === 'fulfilled' ? await recordRun(target, order, check.value) : null;
  if (!run) {
    run = await StoredRun.open(target, id);
    if (!run) {
      throw new SlipwayError(
        'conflict',
        `The run ${id} was deleted while it was being submitted; run it again.`
      );
    }
    const records = await run.records();
    const lacksConductor = needsConductor(run.plan, run.record) && !records.conductor;
    if (records.cancelled || (hasBegun(records) && !lacksConductor)) {
      return run;
    }
    const choice = run.record.onPipelines ? 'pipelines' : 'jobs';
    const ticket = await target.engine?.admit(order, { choice, inOrder: order.inOrder });
    await launchRecorded(run, ticket?.start ?? null, true);
    return run;
  }
  await launchRecorded(run, check.status === 'fulfilled' ? check.value.start : null, false);
  return run;
}

function hasBegun(records: IRunRecords): boolean {
  const wasLaunched = allAttempts(records).some(one => one.order ?? one.launch ?? one.start);
  return Boolean(wasLaunched || records.conductor || records.pipeline?.id);
}

async function admit(target: ITarget, id: string, order: IOrder): Promise<IEngineTicket> {
  const { engine: choice = 'auto', inOrder, waits = false } = order;
  if (choice === 'pipelines' && !target.engine) {
    throw new SlipwayError(
      'invalid',
      `Pipelines does not run on ${target.description}; run it on the cluster (--target cluster), or choose another engine.`
    );
  }
  const notes = await requireClearance(target, id, order, waits);
  const ticket = await target.engine?.admit(order, { choice, inOrder });
  return { notes: [...notes, ...(ticket?.notes ?? [])], start: ticket?.start ?? null };
}

/** Null where an equal request has just written the record. */
async function recordRun(
  target: ITarget,
  order: IOrder,
  { notes, start: onEngine }: IEngineTicket
): Promise<StoredRun | null> {
  const { source, requestId, values: parameters } = order;
  const [place, store] = await Promise.all([target.place(), target.store()]);
  await target.wake(order.steps.find(({ compute }) => !compute.burst)?.compute.image);
  const plan = await order.storePlan(store, notes, target);
  const blob = await putJson(store, plan);
  await holdSecrets(target, plan, holders.run(runId(source, requestId)));
  const written: RunRecord = {
    version: FORMAT_VERSION,
    time: Date.now(),
    id: runId(source, requestId),
    plan: blob,
    parameters,
    place,
    source,
    reuse: order.reuse ?? false,
    resumes: order.resumes ?? null,
    waits: order.waits ?? false,
    staged: order.staged ?? false,
    onPipelines: onEngine !== null,
    isPart: false,
    experiment: (onEngine && order.experiment) || null,
    schedule: null
  };
  order.onRecording?.();
  return (await writeRecord(store, keys.run(written.id), written))
    ? new StoredRun(target, store, written, plan, true)
    : null;
}

async function launchRecorded(
  run: StoredRun,
  onEngine: IEngineTicket['start'],
  isRepeat: boolean
): Promise<void> {
  const { target, store, plan, record } = run;
  const indexKey = keys.runIndexEntry(record.id, record.time);
  const launch = toLaunch(plan, record.id, plan.steps[0], 1);
  const performer = await run.performer(launch.step);
  const hasConductor = needsConductor(plan, record);
  let launched: object | string;
  let isListed = false;
  try {
    await writeMark(store, indexKey);
    isListed = true;
    if (hasConductor) {
      return await startConductor(target, record.id, 1);
    }
    launched = await (onEngine ? onEngine(record, plan, isRepeat) : performer.launch(launch));
  } catch (error) {
    // The request may have arrived all the same, or another server's with the same id.
    const mayHaveArrived = isPassing(error) && (isRepeat || (isListed && !hasConductor));
    if (mayHaveArrived || (await run.records().then(hasBegun, isOutage))) {
      throw error;
    }
    // Where the target cannot be told to remove it, something may have started: keep the record.
    await performer.remove(launch.attempt, launch.step).then(
      () =>
        Promise.allSettled([
          store.remove(keys.runFolder(record.id)),
          store.remove(indexKey),
          parcelsOf(plan).length > 0 && releaseSecrets(target, holders.run(record.id))
        ]),
      () => undefined
    );
    throw error;
  }
  await (typeof launched === 'string'
    ? run.recordEngineRun(launched)
    : run.recordLaunch(launch, launched));
}
