/** Katib's objects, as far as Slipway reads and writes them. Their CRDs have no schema. */

import type { IWorkload } from '../workloads/workload';

export const EXPERIMENT_LABEL = 'katib.kubeflow.org/experiment';
export const TRIAL_LABEL = 'katib.kubeflow.org/trial';
export const COLLECTOR = 'metrics-logger-and-collector';
export const FACTS_ANNOTATION = 'slipway/tuning';

export interface ISetting {
  name: string;
  value: string;
}

export interface IKatibParameter {
  name: string;
  parameterType: 'int' | 'double' | 'discrete' | 'categorical';
  feasibleSpace?: {
    min?: string;
    max?: string;
    step?: string;
    list?: string[];
    distribution?: string;
  };
}

export interface IObservation {
  metrics?: { name: string; min?: string; max?: string; latest?: string }[];
}

interface IAlgorithm {
  algorithmName?: string;
  algorithmSettings?: ISetting[];
}

export interface IExperimentSpec {
  objective?: {
    type?: string;
    goal?: number;
    objectiveMetricName?: string;
    metricStrategies?: ISetting[];
  };
  algorithm?: IAlgorithm;
  earlyStopping?: IAlgorithm;
  parameters?: IKatibParameter[];
  nasConfig?: {
    graphConfig?: { numLayers?: number; inputSizes?: number[]; outputSizes?: number[] };
    operations?: { operationType?: string; parameters?: IKatibParameter[] }[];
  };
  maxTrialCount?: number;
  parallelTrialCount?: number;
  maxFailedTrialCount?: number;
  metricsCollectorSpec?: { collector?: { kind?: string }; source?: object };
  trialTemplate?: { trialSpec?: IWorkload; [field: string]: unknown };
}

export type Experiment = IWorkload<
  IExperimentSpec,
  {
    currentOptimalTrial?: {
      bestTrialName?: string;
      parameterAssignments?: ISetting[];
      observation?: IObservation;
    };
    trials?: number;
    trialsPending?: number;
    trialsRunning?: number;
    trialsFailed?: number;
    trialMetricsUnavailable?: number;
  }
>;

export type KatibTrial = IWorkload<
  { parameterAssignments?: ISetting[] },
  { observation?: IObservation; completionTime?: string | null }
>;
