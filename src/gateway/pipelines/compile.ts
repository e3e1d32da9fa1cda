import { SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import { mayBurst } from '../../core/burst/steps';
import { checkSteps } from '../../core/plan/compute';
import { guessChoices, STAND_IN_IMAGE } from '../../core/workloads/sketch';
import type { IHost } from '../host/host';
import { readSettings } from '../host/settings';
import { faultOf } from '../io/faults';
import { type IDraft, stepsWithDeploy } from '../planning/draft';
import { planDraft } from '../runs/planned';
import { requireClearance } from '../runs/preflight';
import { runStem } from '../runs/template';
import { holders, holdSecrets } from '../secrets/holding';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { runnerConfigMap } from '../targets/cluster/runner-config-map';
import { performerOf } from '../targets/performer';
import { assemble, type IAssembled, type IDestination } from './assemble';
import { clusterGround, sketchedGround } from './ground';
import { type ILayoutOptions, layOut, relayProblem } from './layout';
import { destinationWithoutCluster, needsOfPods, NOWHERE } from './no-cluster';

export interface ICompileOptions extends ILayoutOptions {
  schedule?: string;
  /** For printing: what the cluster would refuse or lacks is a note. A limit is still refused. */
  lenient?: boolean;
}

export interface ICompiled extends IAssembled {
  notes: string[];
  /** Whether all that its pods need is in the store and the namespace. */
  isUploaded: boolean;
}

/** A pipeline that can be run any number of times, by anyone in the namespace. It starts nothing. */
export async function compilePipeline(
  host: IHost,
  target: ClusterTarget | null,
  draft: IDraft,
  options: ICompileOptions = {}
): Promise<ICompiled> {
  const notes = new Set<string>();
  const or =
    <T>(standIn: () => T) =>
    (error: unknown) => {
      if (!options.lenient) {
        throw error;
      }
      notes.add(faultOf(error));
      return standIn();
    };

  checkSteps(draft.steps);
  if (draft.deploy && options.ports) {
    notes.add('A component does not deploy its model; export the whole pipeline for that.');
  }
  const image = await (target?.namespace.defaultImage() ??
    readSettings(host).then(settings => settings.defaultImage));
  const guess = (step: Step) => {
    if (step.compute.burst) {
      return guessForBurst(step);
    }
    const chosen = step.compute.image || image || '';
    if (!chosen) {
      notes.add(
        `No image is chosen, so ${STAND_IN_IMAGE} stands in; name one under Compute, or with --image.`
      );
    }
    return guessChoices({ ...step, compute: { ...step.compute, image: chosen } });
  };
  const steps = await Promise.all(
    (options.ports ? draft.steps : stepsWithDeploy(draft)).map(async own => {
      if (own.deploy) {
        return own;
      }
      const step = options.choices ? mayBurst(own) : own;
      const { compute } = step;
      return target && (compute.burst || compute.image || image || !options.lenient)
        ? (await performerOf(target, step)).complete(step).catch(or(() => guess(step)))
        : guess(step);
    })
  );
  const planned = await planDraft(host, 'cluster', draft, steps);
  const runner = (await runnerConfigMap(host)).metadata!.name!;
  const destination = await (
    target ? destinationOn(target) : destinationWithoutCluster(host)
  ).catch(or(() => NOWHERE));
  if (!target && destination !== NOWHERE) {
    notes.add(needsOfPods(destination));
  }
  const sketched = await sketchedGround(host, runner, destination.access);
  let ground = sketched;
  if (target && destination !== NOWHERE) {
    const client = await target.pipelines.find().catch(() => null); // It may be meant for later.
    const real = await clusterGround(target, client?.version ?? null, destination.access);
    ground = { ...real, podOf: one => real.podOf(one).catch(or(() => sketched.podOf(one))) };
    const found = await requireClearance(target, runStem(draft.file), planned, 'later').catch(
      or(() => [])
    );
    found.forEach(note => notes.add(note));
  }
  const layout = await layOut(planned, ground, options);
  const problem = relayProblem(layout, ground);
  if (problem) {
    or(() => null)(new SlipwayError('invalid', problem));
  }

  const upload = async (to: IDestination) => {
    if (target && to !== NOWHERE) {
      await target.wake(steps.find(({ compute }) => !compute.burst)?.compute.image);
      await Promise.all([target.namespace.provideRunner(), target.lastingAccess()]);
    }
    const plan = await planned.storePlan(to.store, [], to === NOWHERE ? null : target);
    if (target && to !== NOWHERE) {
      const { schedule } = options;
      await holdSecrets(target, plan, schedule ? holders.schedule(schedule) : holders.export);
    }
    plan.warnings.slice(draft.warnings.length).forEach(note => notes.add(note));
    const homeImage = image || ground.relayImage || STAND_IN_IMAGE;
    const assembled = await assemble(host, to, planned, plan, layout, { ...options, homeImage });
    return { ...assembled, isUploaded: target !== null && to !== NOWHERE };
  };
  const compiled = await upload(destination).catch(or(() => upload(NOWHERE)));
  return { ...compiled, notes: [...notes] };
}

/** Its relay asks the target for the image, so no stand-in must take that place. */
function guessForBurst(step: Step): Step {
  const { training } = step;
  const kind = training?.kind ?? (training?.runtime ? 'trainjob' : 'job');
  return { ...step, training: training && { ...training, kind } };
}

async function destinationOn(target: ClusterTarget): Promise<IDestination> {
  const [store, access, place] = await Promise.all([
    target.store(),
    target.lastingAccess({ create: false }),
    target.place()
  ]);
  return { store, access, place };
}
