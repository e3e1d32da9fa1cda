import type { V1PodTemplateSpec } from '@kubernetes/client-node';
import { CONTEXT_PREFIX } from '../../contract/burst';
import { Compute } from '../../contract/notebook';
import type { Step } from '../../contract/plan';
import type { Choices, Port } from '../../contract/template';
import { targetsOf } from '../../core/burst/steps';
import { choiceParameters } from '../../core/export/choices';
import { obstacleIn, type PipelinesVersion, toExecutor } from '../../core/pipelines/executor';
import type { IBlueprint, ITask } from '../../core/pipelines/ir';
import { withinLimits } from '../../core/pipelines/limits';
import { escaperFor, toPipelineParameters } from '../../core/pipelines/parameters';
import { NOTEBOOK_PORT, portsOf, withUniqueNames } from '../../core/pipelines/ports';
import { STAND_IN_IMAGE } from '../../core/workloads/sketch';
import type { IPlanned } from '../runs/planned';
import { toLaunch } from '../runs/stored-run';
import { runStem } from '../runs/template';
import type { ILaunch } from '../targets/target';

const RELAY_SIZE = {
  cpu: '100m',
  memory: '256Mi',
  limits: [
    { name: 'cpu', value: '500m' },
    { name: 'memory', value: '1Gi' }
  ]
};

/** Where the pipeline is to run. */
export interface IGround {
  version: PipelinesVersion;
  /** One that is known to have Node.js. */
  relayImage: string | null;
  podOf(launch: ILaunch): Promise<V1PodTemplateSpec>;
}

export interface ILayoutOptions {
  name?: string;
  /** Of its only step, which makes it a component. */
  ports?: Port[];
  choices?: Choices | null;
  /** Each step waits for the one before it in the notebook. */
  inOrder?: boolean;
}

export interface ILayout {
  blueprint: IBlueprint;
  /** The steps whose pod only starts and follows a job, and why. */
  relayed: { step: Step; why: string }[];
  choices: Choices | null;
}

/** Decide each step's pod and artifacts. It stores nothing, and refuses what would hit a limit. */
export async function layOut(
  planned: IPlanned,
  ground: IGround,
  options: ILayoutOptions = {}
): Promise<ILayout> {
  const { steps, parameters, values, source } = planned;
  const { cells } = await planned.readNotebook();
  const escape = escaperFor(steps);
  const pods = new Map<string, Promise<V1PodTemplateSpec>>();
  const podFor = (step: Step, compute: Compute, secrets?: Step['secrets']) => {
    const key = JSON.stringify([compute, secrets]);
    const plain = { ...step, compute, secrets, training: null, burst: undefined };
    const launch = toLaunch(planned, runStem(source), plain, 1);
    return pods.get(key) ?? pods.set(key, ground.podOf(launch)).get(key)!;
  };
  const ordered = steps.map((step, at) =>
    options.inOrder && at > 0 ? { ...step, after: [steps[at - 1].id] } : step
  );
  const awaited = new Set(ordered.flatMap(step => step.after));

  const laid = await Promise.all(
    ordered.map(async step => {
      const { compute, training, burst } = step;
      const does = step.deploy ? 'deploys' : training ? 'trains' : burst && 'bursts';
      const own = does || compute.queue ? null : await podFor(step, compute, step.secrets);
      const obstacle = own ? obstacleIn(own, ground.version) : 'a queue';
      const why = does ?? (obstacle && `has ${obstacle}, which Pipelines cannot set`);
      const pod = why ? await podFor(step, relayCompute(compute, ground)) : own!;
      const code = step.cells.map(index => cells[index].source).join('\n');
      // Whichever of the last steps ends last has the whole notebook.
      const notebook = awaited.has(step.id) ? [] : [NOTEBOOK_PORT];
      const ports = options.ports ?? withUniqueNames([...portsOf(step, code), ...notebook]);
      const task: ITask = { step, title: escape(step.name), executor: toExecutor(pod), ports };
      return { task, why };
    })
  );
  const { choices = null } = options;
  const blueprint = {
    name: options.name ?? runStem(source),
    parameters: [
      ...toPipelineParameters(parameters, values, escape),
      ...(choices ? choiceParameters(choices, steps[0], escape) : [])
    ],
    tasks: laid.map(({ task }) => task),
    isComponent: options.ports !== undefined,
    isLean: false
  };
  return {
    blueprint: withinLimits(blueprint, ground.version),
    relayed: laid.flatMap(({ task, why }) => (why ? { step: task.step, why } : [])),
    choices
  };
}

/** The image and pull secrets of a step that bursts are another cluster's. */
function relayCompute({ burst, image, pullSecrets }: Compute, { relayImage }: IGround): Compute {
  const own = burst ? { image: STAND_IN_IMAGE } : { image, pullSecrets };
  return Compute.parse({ ...RELAY_SIZE, ...own, image: relayImage ?? own.image });
}

/** Null where no step needs a relay, or each relay can do its work. */
export function relayProblem({ relayed }: ILayout, { relayImage }: IGround): string | null {
  for (const { step } of relayed) {
    const context = targetsOf(step.compute).find(name => name.startsWith(CONTEXT_PREFIX));
    if (context) {
      return `The step ${step.name} bursts to "${context}", and a pod of Pipelines has no kubeconfig; add that context as a burst target, which keeps it in a Secret.`;
    }
  }
  return relayed.length && !relayImage
    ? `The step ${relayed[0].step.name} ${relayed[0].why}, so on Pipelines a small pod with Node.js must ${relayed[0].step.deploy ? 'do that' : 'start its job'}, and no such image is known; set "Relay image" in Slipway's settings to a notebook image.`
    : null;
}
