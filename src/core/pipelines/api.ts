/** Replies of the v2beta1 API of Kubeflow Pipelines, which leaves out every empty field. */

export interface IKfpExperiment {
  experiment_id: string;
  display_name?: string;
  description?: string;
  created_at?: string;
  last_run_created_at?: string;
  storage_state?: string;
  namespace?: string;
}

export interface IKfpPipeline {
  pipeline_id: string;
  /** Only since 2.14. */
  name?: string;
  display_name?: string;
  description?: string;
  created_at?: string;
  namespace?: string;
}

export interface IKfpVersion extends IKfpPipeline {
  pipeline_version_id: string;
  pipeline_spec?: KfpSpec;
}

export interface IKfpRun {
  run_id: string;
  display_name?: string;
  description?: string;
  experiment_id?: string;
  recurring_run_id?: string;
  storage_state?: string;
  service_account?: string;
  state?: string;
  state_history?: { state?: string; update_time?: string; error?: { message?: string } }[];
  error?: { message?: string };
  created_at?: string;
  scheduled_at?: string;
  finished_at?: string;
  pipeline_spec?: KfpSpec;
  pipeline_version_reference?: { pipeline_id?: string; pipeline_version_id?: string };
  runtime_config?: { parameters?: Record<string, unknown>; pipeline_root?: string };
  /** Argo's nodes, drivers included. */
  run_details?: { task_details?: IKfpNode[] };
}

export interface IKfpNode {
  display_name?: string;
  state?: string;
  start_time?: string;
  end_time?: string;
}

/** The IR alone, or with its platform document beside it. */
export type KfpSpec = IKfpIr | { pipeline_spec: IKfpIr; platform_spec?: object };

export interface IKfpIr {
  pipelineInfo?: { name?: string };
  root?: IKfpComponent;
  components?: Record<string, IKfpComponent | undefined>;
  deploymentSpec?: { executors?: Record<string, { container?: { image?: string } } | undefined> };
}

export interface IKfpComponent {
  executorLabel?: string;
  inputDefinitions?: { parameters?: Record<string, IKfpParameter> };
  dag?: { tasks?: Record<string, IKfpTask> };
}

export interface IKfpParameter {
  parameterType?: string;
  defaultValue?: unknown;
  isOptional?: boolean;
  description?: string;
}

export interface IKfpTask {
  taskInfo?: { name?: string };
  componentRef?: { name?: string };
  dependentTasks?: string[];
  inputs?: {
    parameters?: Record<string, { taskOutputParameter?: { producerTask?: string } }>;
    artifacts?: Record<string, { taskOutputArtifact?: { producerTask?: string } }>;
  };
  parameterIterator?: object;
}

export function irOf(spec: KfpSpec | undefined): IKfpIr {
  return spec && 'pipeline_spec' in spec ? spec.pipeline_spec : (spec ?? {});
}

/** In milliseconds. An unset time is sent as the start of 1970. */
export function timeOf(text: string | undefined): number | null {
  const time = Date.parse(text ?? '');
  return time > 0 ? time : null;
}
