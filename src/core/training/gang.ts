import { SlipwayError } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import { type Framework, type Gang, MOST_PROCESSES, type Training } from '../../contract/training';
import type { TrainingCode } from './guess';

export const FRAMEWORK_NAMES: Record<Framework, string> = {
  pytorch: 'PyTorch',
  tensorflow: 'TensorFlow'
};
const HOW_TO_DISTRIBUTE: Record<Framework, string> = {
  pytorch: "torch.distributed or Hugging Face's Trainer",
  tensorflow: 'tf.distribute.MultiWorkerMirroredStrategy'
};

/** `own` is the step's cells; `all` adds the other cells and the modules that it may call. */
export interface IStepCode {
  own: TrainingCode;
  all: TrainingCode;
}

/** Settle what the user left open, from the code. The kind is left to the target. */
export function toGang(
  training: Training,
  { gpus }: Compute,
  { own, all }: IStepCode
): { gang: Gang; note: string | null } {
  const { kind, nodes, chief, parameterServers, evaluator } = training;
  const hasRoles = chief || parameterServers > 0 || evaluator;
  const framework =
    training.framework ??
    (kind === 'pytorchjob' ? 'pytorch' : kind === 'tfjob' || hasRoles ? 'tensorflow' : null) ??
    own.framework() ??
    all.framework() ??
    refuse(
      'The code imports neither PyTorch nor TensorFlow; choose the framework, as with --framework pytorch.'
    );
  checkTraining(training, framework, hasRoles);
  const isTorch = framework === 'pytorch';
  const distributes = all.distributes(framework);
  const oneForEachGpu = Math.min(Number(gpus) || 1, MOST_PROCESSES);
  const processes = training.processes ?? (isTorch && distributes ? oneForEachGpu : 1);
  const copies = nodes > 1 ? `${nodes} nodes` : processes > 1 && `${processes} processes`;
  return {
    gang: {
      ...training,
      framework,
      processes,
      chief: chief || parameterServers > 0,
      spawns: isTorch && all.spawns()
    },
    note:
      copies && !distributes
        ? `Nothing in the code distributes the work, so each of the ${copies} would train the same model on all the data; use ${HOW_TO_DISTRIBUTE[framework]}, or only one.`
        : null
  };
}

function checkTraining(training: Training, framework: Framework, hasRoles: boolean): void {
  const { kind, nodes, processes, parameterServers, runtime, checkpoints } = training;
  const isTorch = framework === 'pytorch';
  if (kind === (isTorch ? 'tfjob' : 'pytorchjob')) {
    refuse(
      `The kind ${kind} does not run ${FRAMEWORK_NAMES[framework]}; choose ${isTorch ? 'pytorchjob' : 'tfjob'}, trainjob or job.`
    );
  }
  if (isTorch && hasRoles) {
    refuse('A chief, parameter servers and an evaluator are for TensorFlow; remove them.');
  }
  if (!isTorch && (processes ?? 1) > 1) {
    refuse("TensorFlow uses all of a node's GPUs from one process; leave processes unset.");
  }
  if (parameterServers > 0 && nodes < 2) {
    refuse('Parameter servers need a chief and at least one worker; set nodes to 2 or more.');
  }
  if (runtime && kind && kind !== 'trainjob') {
    refuse(`Only a TrainJob has a runtime; choose the kind trainjob, or remove "${runtime}".`);
  }
  const parts = checkpoints.split('/').filter(part => part && part !== '.');
  if (checkpoints && (/^[/~]|\0/.test(checkpoints) || parts.includes('..') || !parts.length)) {
    refuse(
      `"${checkpoints}" is not a checkpoint folder; name one inside the notebook's, such as checkpoints. A folder on a mounted claim survives without being named.`
    );
  }
}

function refuse(message: string): never {
  throw new SlipwayError('invalid', message);
}
