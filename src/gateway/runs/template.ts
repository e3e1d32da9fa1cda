import { SlipwayError } from '../../contract/errors';
import { type BlobRef, FORMAT_VERSION, Plan } from '../../contract/plan';
import type { Place } from '../../contract/records';
import { RunTemplate } from '../../contract/template';
import { notebookName } from '../../core/format';
import { toLabelName } from '../../core/kubernetes/names';
import { keys } from '../../core/store/layout';
import type { IDraft } from '../planning/draft';
import { holders, holdSecrets } from '../secrets/holding';
import { putJson, readBlobJson } from '../stores/blobs';
import { type IStore, readRecord } from '../stores/store';
import type { ITarget } from '../targets/target';
import { type IPlanned, planDraft } from './planned';
import { completeSteps, requireClearance } from './preflight';

export function runStem(source: string): string {
  return toLabelName(notebookName(source), 'notebook');
}

export async function putTemplate(
  store: IStore,
  { source, values }: Pick<IPlanned, 'source' | 'values'>,
  plan: Plan,
  place: Place,
  fields: Partial<RunTemplate>
): Promise<BlobRef> {
  const template = RunTemplate.parse({
    version: FORMAT_VERSION,
    plan: await putJson(store, plan),
    place,
    source,
    name: runStem(source),
    schedule: null,
    parameters: values,
    ...fields
  });
  return putJson(store, template);
}

/** Check and store all that a job needs to record and do a run of its own, at some later time. */
export async function storeTemplate(
  target: ITarget,
  draft: IDraft,
  starter: { schedule: string } | Required<Pick<RunTemplate, 'tuning'>>
): Promise<{ template: BlobRef; plan: Plan; notes: string[] }> {
  // Without a conductor there is only one try.
  const steps = await completeSteps(
    target,
    draft.steps.map(step => ({ ...step, retries: 0 }))
  );
  const planned = await planDraft(target.host, target.address.name, draft, steps);
  const notes = await requireClearance(target, runStem(draft.file), planned, 'later');
  const [place, store] = await Promise.all([target.place(), target.store()]);
  await target.wake(steps[0].compute.image);
  const plan = await planned.storePlan(store, notes, target);
  await holdSecrets(
    target,
    plan,
    'tuning' in starter ? holders.tuning(starter.tuning.id) : holders.schedule(starter.schedule)
  );
  return { template: await putTemplate(store, planned, plan, place, starter), plan, notes };
}

export async function readTemplate(
  store: IStore,
  sha256: string
): Promise<{ template: RunTemplate; plan: Plan }> {
  const template = await readRecord(store, keys.blob(sha256), RunTemplate);
  if (!template) {
    throw new SlipwayError(
      'not-found',
      `${store.uri} no longer holds what it runs; update it from its notebook.`
    );
  }
  return { template, plan: await readBlobJson(store, template.plan, Plan) };
}
