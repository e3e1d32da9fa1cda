import { randomUUID } from 'node:crypto';
import { isOutage } from '../../contract/errors';
import { jobName } from '../../core/kubernetes/names';
import { toYaml } from '../../core/kubernetes/yaml';
import { checkSteps } from '../../core/plan/compute';
import {
  guessChoices,
  sketchStep,
  STAND_IN_IMAGE,
  STAND_IN_STORE
} from '../../core/workloads/sketch';
import type { IHost } from '../host/host';
import { faultOf } from '../io/faults';
import { type IDraft, warningsBesideImage } from '../planning/draft';
import { checkLaunches } from '../runs/preflight';
import { toLaunch } from '../runs/stored-run';
import { runId, stageDraft } from '../runs/submit';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { runnerConfigMap } from '../targets/cluster/runner-config-map';
import { performerOf } from '../targets/performer';
import type { ILaunch } from '../targets/target';
import { bundleSize } from './draft';
import { print, say } from './terminal';

/** Print the objects that a run would create. With a cluster and a store they can be applied as they are. */
export async function printManifests(
  host: IHost,
  target: ClusterTarget | null,
  draft: IDraft
): Promise<void> {
  checkSteps(draft.steps);
  warningsBesideImage(draft).forEach(message => say(`Warning: ${message}`));
  const image = await target?.namespace.defaultImage();
  if (!image && draft.steps.some(({ compute }) => !compute.image && !compute.burst)) {
    say(`No image is chosen, so ${STAND_IN_IMAGE} stands in; name one with --image.`);
    draft.steps = draft.steps.map(step =>
      step.compute.burst ? step : { ...step, compute: guessChoices(step).compute }
    );
  }
  const runner = await runnerConfigMap(host);
  const requestId = randomUUID();
  const objects = target
    ? await forCluster(target, draft, requestId, runner.metadata!.name!)
    : forNowhere(draft, requestId, runner.metadata!.name!);
  if (draft.steps.length > 1) {
    say(
      'These jobs are for reading: each needs the results of those before it, which only "run" hands on.'
    );
  }
  if (draft.deploy) {
    say('These jobs do not deploy the model; "run" and "--to kfp" do.');
  }
  const namespace = target?.client.namespace;
  print(toYaml([...objects, { ...runner, metadata: { ...runner.metadata, namespace } }]).trimEnd());
}

function sketch(launch: ILaunch, runner: string): object[] {
  const { job, service } = sketchStep(launch, runner);
  return service ? [job, service] : [job];
}

function forNowhere(draft: IDraft, requestId: string, runner: string): object[] {
  const plan = { ...draft, steps: draft.steps.map(guessChoices) };
  const id = runId(draft.file, requestId);
  sayWhatIsMissing(draft);
  return plan.steps.flatMap(step => sketch(toLaunch(plan, id, step, 1), runner));
}

/** What the cluster would refuse is only a warning: the YAML may be meant for later, or elsewhere. */
async function forCluster(
  target: ClusterTarget,
  draft: IDraft,
  requestId: string,
  runner: string
): Promise<object[]> {
  const warnings = new Set<string>();
  const or =
    <T>(standIn: () => T) =>
    (error: unknown) => {
      warnings.add(faultOf(error));
      return standIn();
    };
  const image = (await target.namespace.defaultImage()) ?? '';
  const steps = await Promise.all(
    draft.steps.map(async step =>
      (await performerOf(target, step)).complete(step).catch(
        or(() =>
          guessChoices({
            ...step,
            compute: { ...step.compute, image: step.compute.image || image }
          })
        )
      )
    )
  );
  const plan = { ...draft, steps };
  const id = runId(draft.file, requestId);
  const launches = steps.map(step => toLaunch(plan, id, step, 1));
  const made = launches.map(async launch =>
    (await performerOf(target, launch.step))
      .manifests(launch)
      .catch(or(() => sketch(launch, runner)))
  );
  const objects = (await Promise.all(made)).flat();
  const isWhole = warnings.size === 0;
  for (const { refusal, notes } of isWhole ? await checkLaunches(target, id, plan, false) : []) {
    [...notes, ...(refusal ? [refusal.message] : [])].forEach(text => warnings.add(text));
  }
  warnings.forEach(text => say(`Warning: ${text}`));
  if (!isWhole) {
    sayWhatIsMissing(draft);
  }
  const bursts = steps.some(step => step.compute.burst);
  if (bursts) {
    say(
      'A job on a burst target is for reading: only "run" sends its inputs and brings its results home.'
    );
  }
  if (!isWhole || steps.length > 1 || bursts) {
    return objects;
  }
  try {
    const { store } = await stageDraft(target, draft, requestId);
    say(`The run ${id} is stored in ${store.uri}; start it with "kubectl apply --server-side".`);
    const keys = await target.storeSecretKeys();
    if (keys.length) {
      say(
        `The store's keys are not printed: first create the Secret ${jobName(launches[0].attempt)}-store with ${keys.join(', ')}.`
      );
    }
  } catch (error) {
    if (isOutage(error)) {
      say(error.message);
    }
    faultOf(error);
    sayWhatIsMissing(draft);
  }
  return objects;
}

function sayWhatIsMissing(draft: IDraft): void {
  say(
    `Nothing was uploaded. The notebook, its plan and its bundle (${bundleSize(draft)}) must be in the store, here ${STAND_IN_STORE.settings.STORE} if none is known, before these can run; compile again with a store, and a cluster that can take them.`
  );
}
