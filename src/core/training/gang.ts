import { SlipwayError } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import { type Framework, type Gang, MOST_PROCESSES, type Training } from '../../contract/training';
import { counted } from '../format';
import type { TrainingCode } from './guess';

export const FRAMEWORK_NAMES: Record<Framework, string> = {
  pytorch: 'PyTorch',
  tensorflow: 'TensorFlow'
};
const HOW_TO_DISTRIBUTE: Record<Framework, string> = {
  pytorch: "torch.distributed or Hugging Face's Trainer",
  tensorflow: 'tf.distribute.MultiWorkerMirroredStrategy'
};

/** Settle what the user left open, from the code. The kind is left to the target. */
export function toGang(
  training: Training,
  compute: Compute,
  code: TrainingCode
): { gang: Gang; notes: string[] } {
  const { kind, chief, parameterServers, evaluator } = training;
  const hasRoles = chief || parameterServers > 0 || evaluator;
  const framework =
    training.framework ??
    (kind === 'pytorchjob' ? 'pytorch' : kind === 'tfjob' || hasRoles ? 'tensorflow' : null) ??
    code.framework() ??
    refuse(
      'The code imports neither PyTorch nor TensorFlow; choose one under Framework in the Train form, or pass --framework pytorch or tensorflow.'
    );
  checkTraining(training, framework, hasRoles);
  const isTorch = framework === 'pytorch';
  const gpus = /^\d+$/.test(compute.gpus) ? Number(compute.gpus) : 0;
  const oneForEachGpu = Math.min(gpus || 1, MOST_PROCESSES);
  // On one node, code that does not distribute may use all GPUs from one process.
  const hasRanks = isTorch && (training.nodes > 1 || code.distributes(framework));
  const gang = {
    ...training,
    framework,
    processes: training.processes ?? (hasRanks ? oneForEachGpu : 1),
    chief: chief || parameterServers > 0,
    spawns: isTorch && code.spawns()
  };
  return { gang, notes: doubtsAbout(gang, gpus, code) };
}

export function describeGang(gang: Gang): string {
  const { framework, kind, nodes, processes, parameterServers, evaluator, spawns } = gang;
  return [
    `${FRAMEWORK_NAMES[framework]}${kind ? ` as ${kind}` : ''}`,
    spawns
      ? `${counted(nodes, 'node')}, where the code starts its own processes`
      : `${counted(nodes, 'node')} × ${processes} ${processes === 1 ? 'process' : 'processes'} = ${counted(nodes * processes, 'rank')}`,
    parameterServers > 0 && counted(parameterServers, 'parameter server'),
    evaluator && 'an evaluator'
  ]
    .filter(Boolean)
    .join(', ');
}

function doubtsAbout(gang: Gang, gpus: number, code: TrainingCode): string[] {
  const { framework, nodes, processes } = gang;
  if (nodes * processes > 1 && !code.distributes(framework)) {
    const copies = nodes > 1 ? `${nodes} nodes` : `${processes} processes`;
    return [
      `Nothing in the code distributes the work, so each of the ${copies} would train the same model on all the data; use ${HOW_TO_DISTRIBUTE[framework]}, or only one.`
    ];
  }
  return [
    ...(nodes > 1 && framework === 'pytorch' && code.meetsOnOneMachine()
      ? [
          `The code has its ranks meet on their own machine (localhost or --standalone), so the ${nodes} nodes would not find each other; keep the MASTER_ADDR that it is given, or use one node.`
        ]
      : []),
    ...(gpus > 0 && processes > gpus
      ? [
          `${processes} processes would share ${counted(gpus, 'GPU')} on each node, which NCCL refuses; use at most one for each GPU, or the gloo backend.`
        ]
      : [])
  ];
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
