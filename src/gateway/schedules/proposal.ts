import { SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import type { ScheduleInputs, SchedulePreview } from '../../contract/schedules';
import { forecast } from '../../core/schedules/forecast';
import { scheduleInputs } from '../../core/schedules/inputs';
import { faultOf } from '../io/faults';
import { type IDraft, stepsWithDeploy } from '../planning/draft';
import { planDraft } from '../runs/planned';
import { completeSteps, requireClearance } from '../runs/preflight';
import { runStem } from '../runs/template';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { chooseEngine } from './keepers';

export async function inputsOf(target: ClusterTarget, draft: IDraft): Promise<ScheduleInputs> {
  const image = (await target.namespace.defaultImage()) ?? '';
  const steps = draft.steps.map(({ cells, compute }) => ({
    cells,
    compute: {
      ...compute,
      image: compute.burst ? compute.burstImage || compute.image : compute.image || image
    }
  }));
  const { files, outside } = draft.collected;
  return scheduleInputs({ ...draft, steps, collected: { files: [...files.list()], outside } });
}

/** What creating the schedule would give or refuse. It stores and creates nothing. */
export async function previewSchedule(
  target: ClusterTarget,
  draft: IDraft,
  request: Input<'previewSchedule'>
): Promise<SchedulePreview> {
  const [{ engines, chosen, notes }, inputs] = await Promise.all([
    chooseEngine(target, draft, request.engine),
    inputsOf(target, draft)
  ]);
  const preview: SchedulePreview = {
    engine: null,
    engines,
    forecast: null,
    timingRefusal: null,
    inputs,
    notes: [...notes, ...draft.warnings.map(({ message }) => message)],
    refusal: null
  };
  if (chosen instanceof SlipwayError) {
    return { ...preview, refusal: chosen.message };
  }
  try {
    preview.forecast = forecast(request, chosen, Date.now());
  } catch (error) {
    preview.timingRefusal = faultOf(error);
  }
  try {
    const steps = await completeSteps(target, stepsWithDeploy(draft));
    const planned = await planDraft(target.host, target.address.name, draft, steps);
    preview.notes.push(...(await requireClearance(target, runStem(draft.file), planned, 'later')));
    if (chosen === 'pipelines') {
      await target.engine.admit(planned, { choice: chosen });
    } else {
      await requireCronJobs(target);
    }
  } catch (error) {
    preview.refusal = faultOf(error);
  }
  return { ...preview, engine: chosen };
}

async function requireCronJobs({ client }: ClusterTarget): Promise<void> {
  if (!(await client.may('create', 'cronjobs'))) {
    throw new SlipwayError(
      'forbidden',
      `This account may not create CronJobs in namespace "${client.namespace}"; ask an admin for that right.`
    );
  }
}
