import type { Step } from '../../contract/plan';
import type { Port } from '../../contract/template';
import { toYaml } from '../kubernetes/yaml';
import { type IExecutor, withoutEmpty } from './executor';
import type { IPipelineParameter } from './parameters';

/** The task input that holds the id of the run in Pipelines. runner/pipeline/task.py reads it. */
export const RUN_INPUT = 'slipway_pipeline_run';
/** Argo takes the last as a deadline for all tries together, so it is a year. */
const RETRY_PAUSE = { backoffDuration: '5s', backoffFactor: 1, backoffMaxDuration: '31536000s' };

export interface ITask {
  step: Step;
  /** What Pipelines shows. */
  title: string;
  executor: IExecutor;
  ports: Port[];
}

export interface IBlueprint {
  name: string;
  parameters: IPipelineParameter[];
  tasks: ITask[];
  /** Its ports are the pipeline's own. */
  isComponent: boolean;
  /** Only the first task gets the parameters, and the others wait for it to record them. */
  isLean: boolean;
}

export interface ISpec {
  pipeline_spec: {
    components: Record<string, object>;
    deploymentSpec: { executors: Record<string, object> };
    root: object;
    [field: string]: unknown;
  };
  platform_spec: object;
}

/** Pipelines adds a task `<key>-driver` beside each. A step's id never has two hyphens in a row. */
export function taskKey(step: string): string {
  return step.replace(/-driver$/, '--driver-step');
}

/** `template` is the hash of the run's template; `run` its id, where Slipway has recorded it. */
export function buildIr(blueprint: IBlueprint, template: string, run?: string): ISpec {
  const { name, parameters, tasks, isComponent, isLean } = blueprint;
  const each = (prefix: string, make: (task: ITask, position: number) => object) =>
    Object.fromEntries(tasks.map((task, at) => [prefix + taskKey(task.step.id), make(task, at)]));
  const parametersOf = (position: number) => (isLean && position > 0 ? [] : parameters);
  const own = isComponent ? tasks[0].ports : [];
  return {
    pipeline_spec: {
      pipelineInfo: { name: unlikeTasks(name, tasks) },
      schemaVersion: '2.1.0',
      root: withoutEmpty({
        inputDefinitions: inputDefinitions(parameters.map(withDefault), own),
        outputDefinitions: outputDefinitions(own),
        dag: withoutEmpty({
          tasks: each('', (task, at) => dagTask(task, parametersOf(at), waitsOf(blueprint, at))),
          outputs: dagOutputs(taskKey(tasks[0].step.id), own)
        })
      }),
      components: each('comp-', ({ step, ports }, at) =>
        withoutEmpty({
          executorLabel: `exec-${taskKey(step.id)}`,
          inputDefinitions: inputDefinitions(
            [{ name: RUN_INPUT, type: 'STRING' }, ...parametersOf(at)].map(withType),
            ports
          ),
          outputDefinitions: outputDefinitions(ports)
        })
      ),
      deploymentSpec: {
        executors: each('exec-', ({ step, executor }) => ({
          container: {
            ...executor.container,
            args: ['pipeline', template, step.id, run ?? '-', '{{$}}']
          }
        }))
      }
    },
    platform_spec: {
      platforms: {
        kubernetes: { deploymentSpec: { executors: each('exec-', task => task.executor.platform) } }
      }
    }
  };
}

export function irYaml(spec: { pipeline_spec: object; platform_spec: object }): string {
  return toYaml([spec.pipeline_spec, spec.platform_spec]);
}

/** The SDK takes a file for one container, and drops its platform spec, if a task has its name. */
function unlikeTasks(name: string, tasks: ITask[]): string {
  const isTaken = tasks.some(({ step }) => taskKey(step.id) === name);
  return isTaken ? unlikeTasks(`${name}-pipeline`, tasks) : name;
}

function waitsOf({ tasks, isLean }: IBlueprint, position: number): string[] {
  const { after } = tasks[position].step;
  return (isLean && position > 0 && !after.length ? [tasks[0].step.id] : after).map(taskKey);
}

function dagTask({ step, title, ports }: ITask, parameters: IPipelineParameter[], waits: string[]) {
  return withoutEmpty({
    taskInfo: { name: title },
    componentRef: { name: `comp-${taskKey(step.id)}` },
    dependentTasks: waits,
    inputs: withoutEmpty({
      parameters: {
        [RUN_INPUT]: { runtimeValue: { constant: '{{$.pipeline_job_uuid}}' } },
        ...byName(parameters, ({ name }) => ({ componentInputParameter: name }))
      },
      artifacts: byName(inputsAmong(ports), ({ name }) => ({ componentInputArtifact: name }))
    }),
    // A hit would skip the runner, and so leave no record.
    cachingOptions: { enableCache: false },
    // For a pod that is lost. The runner retries a failure itself, which a stock Argo would not.
    retryPolicy: step.retries ? { maxRetryCount: step.retries, ...RETRY_PAUSE } : undefined
  });
}

type Definition = [name: string, fields: object];

function withType({ name, type }: Pick<IPipelineParameter, 'name' | 'type'>): Definition {
  return [name, { parameterType: type }];
}

function withDefault({ name, type, value, help }: IPipelineParameter): Definition {
  const described = help ? { description: help } : {};
  return [name, { parameterType: type, defaultValue: value, isOptional: true, ...described }];
}

function inputDefinitions(parameters: Definition[], ports: Port[]): object {
  return withoutEmpty({
    parameters: Object.fromEntries(parameters),
    artifacts: byName(inputsAmong(ports), artifactType)
  });
}

function outputDefinitions(ports: Port[]): object {
  return withoutEmpty({
    parameters: Object.fromEntries(numbersAmong(ports).map(withType)),
    artifacts: byName(artifactsAmong(ports), artifactType)
  });
}

function dagOutputs(producerSubtask: string, ports: Port[]): object {
  return withoutEmpty({
    parameters: byName(numbersAmong(ports), ({ name }) => ({
      valueFromParameter: { producerSubtask, outputParameterKey: name }
    })),
    artifacts: byName(artifactsAmong(ports), ({ name }) => ({
      artifactSelectors: [{ producerSubtask, outputArtifactKey: name }]
    }))
  });
}

const inputsAmong = (ports: Port[]) => ports.filter(({ holds }) => holds === 'input');
const numbersAmong = (ports: Port[]) => ports.filter(({ holds }) => holds === 'metric');
const artifactsAmong = (ports: Port[]) =>
  ports.filter(({ holds }) => holds !== 'input' && holds !== 'metric');

function artifactType({ type }: Port): object {
  return { artifactType: { schemaTitle: type, schemaVersion: '0.0.1' } };
}

function byName<T extends { name: string }>(items: T[], make: (item: T) => object): object {
  return Object.fromEntries(items.map(item => [item.name, make(item)]));
}
