import type { Step } from '../../contract/plan';
import type { IStoreAccess } from '../kubernetes/step-pod';
import { podSecretsOf } from '../secrets/pod';
import type { IAttempt } from '../store/layout';
import { ownKind } from './choose-kind';
import { buildStep, withVariables } from './manifests';
import { runtimeOrStock } from './runtimes';
import type { IBuilt } from './workload';

export const STAND_IN_IMAGE = 'python:3.12';
export const STAND_IN_STORE: IStoreAccess = { settings: { STORE: 's3://BUCKET/PREFIX' } };

/** A step with what a current Kubeflow would most likely choose for it. */
export function guessChoices(step: Step): Step {
  const { compute, training } = step;
  return {
    ...step,
    compute: { ...compute, image: compute.image || STAND_IN_IMAGE },
    training: training && {
      ...training,
      kind: training.kind ?? (training.runtime ? 'trainjob' : ownKind(training))
    }
  };
}

/** The manifests of such a step, made without asking a cluster anything. */
export function sketchStep(
  {
    attempt,
    step,
    variables
  }: { attempt: IAttempt; step: Step; variables: Record<string, string> },
  runnerConfigMap: string,
  store = STAND_IN_STORE
): IBuilt {
  const { compute, training: gang } = step;
  const runtime = runtimeOrStock([], gang?.runtime ?? '');
  return buildStep({
    attempt,
    compute: withVariables(compute, variables),
    gang,
    setting: { image: compute.image, runnerConfigMap, identity: {}, node: null },
    store,
    needsOneNode: false,
    podDefaults: [],
    secrets: podSecretsOf(step),
    trainer: { shape: 'runtimePatches', takesGracePeriod: false, runtime, secretKeys: {} }
  });
}
