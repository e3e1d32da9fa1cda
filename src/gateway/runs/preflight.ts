import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import type { Plan, Step } from '../../contract/plan';
import type { EngineChoice } from '../../contract/runs';
import { ADVICE_TO_WAIT, type Preflight, type Room } from '../../contract/training';
import { withOffer } from '../../core/data/copies';
import { toYaml } from '../../core/kubernetes/yaml';
import { imageWith, lacksImage } from '../../core/packages/proposal';
import { checkSteps } from '../../core/plan/compute';
import { hourlyCost } from '../../core/training/members';
import { faultOf } from '../io/faults';
import { type IDraft, stepsWithDeploy, warningsBesideImage } from '../planning/draft';
import { performerOf } from '../targets/performer';
import type { IClearance, ITarget } from '../targets/target';
import { planDraft } from './planned';
import { toLaunch } from './stored-run';

const CHECKS_AT_ONCE = 8;

type Launchable = Pick<Plan, 'kernel' | 'steps' | 'sharing'>;

/** The target's answer about one step. */
export interface IStepCheck extends IClearance {
  refusal: SlipwayError | null;
}

/** One answer for each step. Equal steps would get equal answers, so the target is asked once. */
export async function checkLaunches(
  target: ITarget,
  id: string,
  plan: Launchable,
  waits: boolean
): Promise<IStepCheck[]> {
  const likeness = ({ compute, kernel, training, deploy }: Step) =>
    JSON.stringify([compute, kernel, training, deploy]);
  const unlike = new Map(plan.steps.toReversed().map(step => [likeness(step), step]));
  const answers = await pLimit(CHECKS_AT_ONCE).map(unlike, async ([key, step]) => {
    const about = (text: string) => (unlike.size > 1 ? `Step ${step.name}: ${text}` : text);
    const performer = await performerOf(target, step);
    const { room, notes, forecast, refusal } = await performer
      .check(toLaunch(plan, id, step, 1))
      .then(
        clearance => ({
          ...clearance,
          ...withRoom(clearance, waits || Boolean(step.compute.queue))
        }),
        (error: unknown): IStepCheck => {
          if (!(error instanceof SlipwayError)) {
            throw error;
          }
          return { room: null, notes: [], refusal: error };
        }
      );
    const named =
      refusal && new SlipwayError(refusal.code, about(withOffer(refusal.message, step.data)));
    const told = { notes: notes.map(about), forecast: forecast && about(forecast) };
    return [key, { room, ...told, refusal: named }] as const;
  });
  const byLikeness = new Map(answers);
  return plan.steps.map(step => byLikeness.get(likeness(step))!);
}

/** Returns what the user should know all the same. For `later`, it is no matter that it is busy now. */
export async function requireClearance(
  target: ITarget,
  id: string,
  plan: Launchable,
  waits: boolean | 'later'
): Promise<string[]> {
  const checks = await checkLaunches(target, id, plan, waits === true);
  const counts = ({ room }: IStepCheck) => waits !== 'later' || room?.verdict !== 'busy';
  const refusal = checks.find(check => check.refusal && counts(check))?.refusal;
  if (refusal) {
    throw refusal;
  }
  return [...new Set(checks.flatMap(check => check.notes))];
}

function withRoom({ room, notes }: IClearance, mayWait: boolean): IStepCheck {
  if (!room || room.verdict === 'fits') {
    return { room, notes, refusal: null };
  }
  return mayWait
    ? { room, notes: [...notes, ...warningAbout(room)], refusal: null }
    : { room, notes, refusal: refusalFor(room) };
}

function warningAbout({ verdict, message }: Room): string[] {
  return verdict === 'never'
    ? [`It will wait until the cluster or its quota grows. ${message}`]
    : [];
}

function refusalFor({ verdict, message }: Room): SlipwayError {
  return verdict === 'busy'
    ? new SlipwayError('conflict', `${message} ${ADVICE_TO_WAIT}`)
    : new SlipwayError('invalid', message!);
}

export async function completeSteps(target: ITarget, steps: Step[]): Promise<Step[]> {
  checkSteps(steps);
  return Promise.all(steps.map(async step => (await performerOf(target, step)).complete(step)));
}

/** All that a submit would check and create. `id` stands for the run's. */
export async function preflight(
  target: ITarget,
  draft: IDraft,
  id: string,
  waits: boolean,
  engine: EngineChoice = 'auto'
): Promise<Preflight> {
  const describe = (steps: Step[], checks: IStepCheck[] = []) =>
    steps.map(({ name, training, compute }, at) => ({
      name,
      training,
      room: checks.at(at)?.room ?? null,
      hourlyCost: hourlyCost(compute, training)
    }));
  const warnings = warningsBesideImage(draft);
  let steps: Step[];
  try {
    steps = await completeSteps(target, stepsWithDeploy(draft));
  } catch (error) {
    const proposal = draft.provisions.packages.shown?.proposal ?? undefined;
    const refusal = proposal ? lacksImage(proposal) : faultOf(error);
    return { steps: describe(draft.steps), refusal, proposal, warnings, yaml: '' };
  }
  const plan = { ...draft, steps };
  const trained = steps.filter(step => step.training);
  const [checks, manifests] = await Promise.all([
    checkLaunches(target, id, plan, waits),
    pLimit(CHECKS_AT_ONCE).map(trained.length ? trained : steps, step =>
      // What keeps a manifest from being made is among the refusals.
      performerOf(target, step)
        .then(performer => performer.manifests(toLaunch(plan, id, step, 1)))
        .catch((error: unknown) => (faultOf(error), []))
    )
  ]);
  let refusal = checks.find(check => check.refusal)?.refusal?.message ?? null;
  if (!refusal && target.engine) {
    const planned = await planDraft(target.host, target.address.name, draft, steps);
    await target.engine.admit(planned, { choice: engine }).then(
      ({ notes }) => warnings.push(...notes),
      (error: unknown) => (refusal = faultOf(error))
    );
  }
  warnings.push(
    ...checks.flatMap(({ forecast, notes }) => (forecast ? [forecast, ...notes] : notes))
  );
  const imageless = draft.steps.filter(({ training, compute }) => training && !compute.image);
  const hasGpus = imageless.some(({ compute }) => Number(compute.gpus) > 0);
  const missing = imageless.length ? (draft.provisions.packages.shown?.missing ?? []) : [];
  return {
    steps: describe(steps, checks),
    refusal,
    proposal: imageWith(missing, hasGpus) ?? undefined,
    warnings: [...new Set(warnings)],
    yaml: toYaml(manifests.flat())
  };
}
