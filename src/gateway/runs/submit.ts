import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import { type Bundle, FORMAT_VERSION, type Plan } from '../../contract/plan';
import { RunRecord } from '../../contract/records';
import { notebookName } from '../../core/format';
import { toLabelName } from '../../core/kubernetes/names';
import { needsConductor } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { isConducted, startConductor } from '../conductor/process';
import { bundledFile } from '../host/host';
import { sha256, sha256OfFile } from '../io/files';
import type { IDraft } from '../planning/draft';
import { putFile, putJson } from '../stores/blobs';
import { type IStore, readRecord, writeRecord } from '../stores/store';
import type { ITarget } from '../targets/target';
import { checkLaunches, completeSteps } from './preflight';
import { withKeys } from './step-keys';
import { allAttempts, StoredRun, toLaunch } from './stored-run';

const UPLOADS = 8;

export interface ISubmitOptions {
  /** Repeating a request with the same one makes no second run. */
  requestId: string;
  reuse?: boolean;
  /** Wait for room in the quota, rather than be refused. */
  waits?: boolean;
  /** From here on there is a run, which must be cancelled rather than abandoned. */
  onRecording?(): void;
}

interface IOrder extends ISubmitOptions, Pick<Plan, 'kernel' | 'steps' | 'sharing'> {
  source: string;
  parameters: Record<string, string>;
  resumes?: string;
  staged?: boolean;
  /** Called only once nothing has refused the run. */
  storePlan(store: IStore, notes: string[]): Promise<Plan>;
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
  const order = await toOrder(target, { ...draft, steps }, { requestId });
  return (await recordRun(target, { ...order, staged: true }, []))!;
}

async function toOrder(target: ITarget, draft: IDraft, options: ISubmitOptions): Promise<IOrder> {
  const { host } = target;
  const { kernel, parameters, sharing } = draft;
  const completed = await completeSteps(target, draft.steps);
  const runner = await sha256OfFile(bundledFile(host, 'runner.pyz'));
  const steps = withKeys(draft, completed, `${runner} ${target.address.name}`);
  return {
    ...options,
    source: draft.file,
    kernel,
    steps,
    sharing,
    parameters: draft.values,
    async storePlan(store, notes) {
      const [notebook, bundle, ipython] = await Promise.all([
        putJson(store, draft.notebook),
        storeBundle(store, draft),
        target.remote ? putFile(store, bundledFile(host, 'ipython.zip')) : null
      ]);
      const warnings = [...draft.warnings.map(warning => warning.message), ...notes];
      return {
        version: FORMAT_VERSION,
        kernel,
        notebook,
        bundle,
        ipython,
        parameters,
        steps,
        sharing,
        warnings
      };
    }
  };
}

/** The same code, files and parameters once more, whatever the notebook holds by now. */
export function submitAgain(
  { target, record, plan }: StoredRun,
  options: ISubmitOptions & { resumes?: string }
): Promise<StoredRun> {
  const { source, parameters, waits } = record;
  return start(target, {
    ...options,
    ...plan,
    source,
    parameters,
    waits,
    storePlan: async () => plan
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
    return submitAgain(run, { ...options, resumes: id });
  }
  options.onRecording?.();
  await run.unsuspend();
  if (needsConductor(run.plan, run.record) && !(await isConducted(records))) {
    await startConductor(run.target, id, (records.conductor?.number ?? 0) + 1);
  }
  return run;
}

async function storeBundle(store: IStore, { collected }: IDraft) {
  const { folder, emptyFolders, links } = collected;
  const files = await pLimit(UPLOADS).map(collected.files, async ({ name, path, executable }) => ({
    name,
    executable,
    ...(await putFile(store, path))
  }));
  return putJson(store, {
    version: FORMAT_VERSION,
    folder,
    files,
    emptyFolders,
    links
  } satisfies Bundle);
}

/** The id follows from the request's, so a repeated request finds its run and only completes it. */
export function runId(source: string, requestId: string): string {
  const suffix = BigInt(`0x${sha256(requestId)}`)
    .toString(36)
    .slice(-8);
  return `${toLabelName(notebookName(source), 'notebook')}-${suffix}`;
}

async function start(target: ITarget, order: IOrder): Promise<StoredRun> {
  const id = runId(order.source, order.requestId);
  const [, store] = await Promise.all([target.place(), target.store()]);
  const [earlier, check] = await Promise.allSettled([
    readRecord(store, keys.run(id), RunRecord),
    requireClearance(target, id, order)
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
    const wasLaunched = allAttempts(records).some(attempt => attempt.launch ?? attempt.start);
    if (wasLaunched || records.conductor || records.cancelled) {
      return run;
    }
  }
  await launchRecorded(run);
  return run;
}

/** Returns what the user should know all the same. */
async function requireClearance(target: ITarget, id: string, order: IOrder): Promise<string[]> {
  const checks = await checkLaunches(target, id, order, order.waits ?? false);
  const refusal = checks.find(check => check.refusal)?.refusal;
  if (refusal) {
    throw refusal;
  }
  return [...new Set(checks.flatMap(check => check.notes))];
}

/** Null where an equal request has just written the record. */
async function recordRun(
  target: ITarget,
  order: IOrder,
  notes: string[]
): Promise<StoredRun | null> {
  const { source, requestId, parameters } = order;
  const [place, store] = await Promise.all([target.place(), target.store()]);
  await target.wake(order.steps[0].compute.image);
  const plan = await order.storePlan(store, notes);
  const blob = await putJson(store, plan);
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
    staged: order.staged ?? false
  };
  order.onRecording?.();
  return (await writeRecord(store, keys.run(written.id), written))
    ? new StoredRun(target, store, written, plan, true)
    : null;
}

async function launchRecorded(run: StoredRun): Promise<void> {
  const { target, store, plan, record } = run;
  const indexKey = keys.runIndexEntry(record.id, record.time);
  const launch = toLaunch(plan, record.id, plan.steps[0], 1);
  let launched: object;
  try {
    await store.write(indexKey, Buffer.alloc(0));
    if (needsConductor(plan, record)) {
      return await startConductor(target, record.id, 1);
    }
    launched = await target.launch(launch);
  } catch (error) {
    // Where the target cannot be told to remove it, something may have started: keep the record.
    await target.remove(launch.attempt).then(
      () => Promise.allSettled([store.remove(keys.runFolder(record.id)), store.remove(indexKey)]),
      () => undefined
    );
    throw error;
  }
  await run.recordLaunch(launch, launched);
}
