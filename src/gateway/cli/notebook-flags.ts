import { type Command, InvalidArgumentError, Option } from 'commander';
import { MOST_RETRIES, Split } from '../../contract/notebook';
import { EngineChoice } from '../../contract/runs';
import {
  Framework,
  MOST_NODES,
  MOST_PROCESSES,
  MOST_RESTARTS,
  WorkloadKind
} from '../../contract/training';
import { parseDuration } from '../../core/plan/duration';

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

const count = (least: number, most: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) < least || Number(text) > most) {
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  }
  return Number(text);
};

function seconds(text: string): number {
  const parsed = parseDuration(text);
  if (parsed === null) {
    throw new InvalidArgumentError('Give a time such as 90s, 30m or 12h.');
  }
  return Math.ceil(parsed);
}

/** The options of every command that plans a file. */
export function withNotebook(command: Command): Command {
  return command
    .option('--param <name=value>', 'set a parameter; JSON for lists and dicts', repeated)
    .option('--include <path>', 'bundle this too; a relative path starts at the notebook', repeated)
    .addOption(
      new Option('--split <how>', 'where steps begin').choices(Split.options).default('tags')
    )

    .optionsGroup('What comes along:')
    .option('--copy <path>', 'send a copy of this, rather than mount its volume', repeated)
    .option('--model-cache <claim>', 'keep downloaded models on this claim between runs')
    .addOption(
      new Option('--packages <whose>', "whose versions to use (default: the kernel's)").choices([
        'kernel',
        'image'
      ])
    )
    .option('--send <name>', 'send this variable or token file as a Secret', repeated)
    .option('--send-to-burst <name>', 'send it to burst targets', repeated)

    .optionsGroup('Kubeflow Pipelines:')
    .addOption(
      new Option('--engine <engine>', 'what orders the steps on a cluster')
        .choices(EngineChoice.options)
        .default('auto')
    )
    .option('--experiment <name>', 'created if need be (default: Slipway)')

    .optionsGroup('Compute:')
    .option('--image <image>', "the image (default: the notebook server's own)")
    .option('--profile <name>', 'a size from "jupyter slipway profiles"')
    .option('--cpu <cores>', 'such as 2 or 500m')
    .option('--memory <bytes>', 'such as 4Gi')
    .option('--gpus <count>', 'the number of GPUs on each node')
    .option('--scratch <bytes>', 'the size of the working folder, such as 50Gi')
    .option('--queue <name>', 'wait in this Kueue queue')
    .option('--priority <class>', "Kueue's priority class, or without a queue the pods' own")
    .option('--pod-default <name>', 'apply this PodDefault', repeated)
    .option('--pull-secret <name>', 'pull the image with this Secret', repeated)
    .option('--wait', 'wait for room in the quota, rather than be refused')

    .optionsGroup('Bursting:')
    .option('--burst <step=target>', 'run this step on a burst target', repeated)
    .option('--overflow <target>', 'burst there when home is full; the first that fits', repeated)
    .option('--burst-image <image>', "the image on a burst target (default: the target's own)")

    .optionsGroup('Distributed training:')
    .addOption(
      new Option('--framework <name>', 'default: from the imports').choices(Framework.options)
    )
    .option('--nodes <count>', 'how many nodes train (default: 1)', count(1, MOST_NODES))
    .addOption(
      new Option('--kind <kind>', 'default: from what the cluster serves').choices(
        WorkloadKind.options
      )
    )
    .option('--step <name>', 'the step that trains, where there are several')
    .option(
      '--processes <count>',
      'ranks on each node (default: one for each GPU)',
      count(1, MOST_PROCESSES)
    )
    .option('--chief', "make TensorFlow's first node a chief")
    .option('--parameter-servers <count>', 'for TensorFlow', count(0, MOST_NODES))
    .option('--evaluator', 'add an evaluator, for TensorFlow')
    .option('--runtime <name>', 'for a TrainJob (default: torch-distributed)')
    .option(
      '--restarts <count>',
      'after a pod or process is lost (default: 2)',
      count(0, MOST_RESTARTS)
    )
    .option('--retries <count>', 'after the code fails (default: 0)', count(0, MOST_RETRIES))
    .option('--deadline <time>', 'stop the job after this long, such as 12h', seconds)
    .option('--checkpoints <folder>', 'kept across restarts (default: checkpoints)')
    .optionsGroup('Options:');
}
