import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import { type Bundle, FORMAT_VERSION, type Plan, type Step } from '../../contract/plan';
import { RunRecord } from '../../contract/records';
import { notebookName } from '../../core/format';
import { toLabelName } from '../../core/kubernetes/names';
import { checkCompute } from '../../core/plan/compute';
import { keys } from '../../core/store/layout';
import { bundledFile, type IHost } from '../host/host';
import { sha256 } from '../io/files';
import type { IDraft } from '../planning/planner';
import { putFile, putJson } from '../stores/blobs';
import { type IStore, readRecord, writeRecord } from '../stores/store';
import type { ITarget } from '../targets/target';
import { firstAttempt, StoredRun } from './stored-run';

const UPLOADS = 8;

interface IOrder {
  requestId: string;
  source: string;
  kernel: string;
  step: Step;
  parameters: Record<string, string>;
  /** Called only once nothing has refused the run. */
  storePlan(store: IStore): Promise<Plan>;
  /** From here on there is a run, which must be cancelled rather than abandoned. */
  onRecording?(): void;
}

export async function submitDraft(
  host: IHost,
  target: ITarget,
  draft: IDraft,
  requestId: string,
  onRecording?: () => void
): Promise<StoredRun> {
  const [drafted] = draft.steps;
  checkCompute(drafted.compute);
  const step = { ...drafted, compute: await target.complete(drafted.compute) };
  const { kernel, parameters } = draft;
  return start(target, {
    requestId,
    source: draft.file,
    kernel,
    step,
    parameters: draft.values,
    onRecording,
    async storePlan(store) {
      const [notebook, bundle, ipython] = await Promise.all([
        putJson(store, draft.notebook),
        storeBundle(store, draft),
        target.remote ? putFile(store, bundledFile(host, 'ipython.zip')) : null
      ]);
      const warnings = draft.warnings.map(warning => warning.message);
      return {
        version: FORMAT_VERSION,
        kernel,
        notebook,
        bundle,
        ipython,
        parameters,
        steps: [step],
        warnings
      };
    }
  });
}

/** The same code, files and parameters once more, whatever the notebook holds by now. */
export function submitAgain(
  { target, record, plan, step }: StoredRun,
  requestId: string
): Promise<StoredRun> {
  const { source, parameters } = record;
  return start(target, {
    requestId,
    source,
    parameters,
    step,
    kernel: plan.kernel,
    storePlan: async () => plan
  });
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
function runId({ source, requestId }: IOrder): string {
  const suffix = BigInt(`0x${sha256(requestId)}`)
    .toString(36)
    .slice(-8);
  return `${toLabelName(notebookName(source), 'notebook')}-${suffix}`;
}

async function start(target: ITarget, order: IOrder): Promise<StoredRun> {
  const id = runId(order);
  const launch = { attempt: firstAttempt(id, order.step), step: order.step, kernel: order.kernel };
  const [place, store] = await Promise.all([target.place(), target.store()]);
  const [earlier, check] = await Promise.allSettled([
    readRecord(store, keys.run(id), RunRecord),
    target.check(launch)
  ]);
  if (earlier.status === 'rejected' && (earlier.reason as SlipwayError).code !== 'asleep') {
    throw earlier.reason;
  }
  const isRepeat = earlier.status === 'fulfilled' && earlier.value;
  // A repeat is not refused for the quota that its own first try holds.
  if (check.status === 'rejected' && !isRepeat) {
    throw check.reason;
  }

  let run: StoredRun | null = null;
  if (!isRepeat) {
    await target.wake(order.step.compute.image);
    const plan = await order.storePlan(store);
    const { source, parameters } = order;
    const blob = await putJson(store, plan);
    const record: RunRecord = {
      version: FORMAT_VERSION,
      time: Date.now(),
      id,
      plan: blob,
      parameters,
      place,
      source
    };
    order.onRecording?.();
    if (await writeRecord(store, keys.run(id), record)) {
      run = new StoredRun(target, store, record, plan, true);
    }
  }
  if (!run) {
    run = await StoredRun.open(target, id);
    if (!run) {
      throw new SlipwayError(
        'conflict',
        `The run ${id} was deleted while it was being submitted; run it again.`
      );
    }
    const { launch: launched, start: started, cancelled } = await run.records();
    if (launched || started || cancelled) {
      return run;
    }
  }
  await launchRecorded(run);
  return run;
}

async function launchRecorded(run: StoredRun): Promise<void> {
  const { target, store, attempt, step, plan, record } = run;
  const indexKey = keys.runIndexEntry(record.id, record.time);
  let launched: object;
  try {
    await store.write(indexKey, Buffer.alloc(0));
    launched = await target.launch({ attempt, step, kernel: plan.kernel });
  } catch (error) {
    // Where the target cannot be told to remove it, something may have started: keep the record.
    await target.remove(attempt).then(
      () => Promise.allSettled([store.remove(keys.runFolder(record.id)), store.remove(indexKey)]),
      () => undefined
    );
    throw error;
  }
  await writeRecord(store, keys.launch(attempt), launched);
  if (await store.exists(keys.cancel(record.id))) {
    await target.stop(attempt, await run.records());
  }
}
