import type { KubernetesObject, V1Pod, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { JobKind } from '../../contract/jobs';
import type { Gang } from '../../contract/training';
import type { PodTemplate } from '../kubernetes/pod';
import type { IDemand } from '../room/demand';
import type { IRuntime } from './runtimes';

export const QUEUE_LABEL = 'kueue.x-k8s.io/queue-name';
export const KEEP_FINISHED_SECONDS = 24 * 3600;
const BACKSTOP_SECONDS = 300;

export interface ICondition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string | Date;
}

/** A job of any kind, as the API server has it. */
export interface IWorkload<Spec = object, Status = object> extends KubernetesObject {
  spec?: Spec;
  status?: Status & { conditions?: ICondition[] };
}

export interface IWorkloadState {
  end: ICondition | null;
  succeeded: boolean;
  suspended: boolean;
  /** Its controller has written to it. */
  noticed: boolean;
}

export interface IExpectedPod {
  replica: string;
  template: V1PodTemplateSpec | undefined;
}

/** What differs between kinds of job, whoever submitted one. */
export interface IWorkloadKind<Job extends IWorkload = IWorkload> {
  id: JobKind;
  title: string;
  /** What an admin installs to make it run. */
  controller: string;
  state(job: Job): IWorkloadState;
  expectedPods(job: Job): IExpectedPod[];
  /** Its pods have each of these labels, with one of its values. The first holds its name. */
  podLabels(name: string): Record<string, string[]>;
  /** One of the names that `expectedPods` gives. */
  replicaOf(pod: V1Pod): string;
  /** The objects between it and its pods, which get some of its events. */
  between(name: string, job: Job | null): string[];
  suspension(suspend: boolean): object;
}

/** What a kind needs to make one of our trainings. */
export interface IJobRequest {
  name: string;
  labels: Record<string, string>;
  gang: Gang;
  /** For members that train, and for parameter servers. */
  pods: { trainer: PodTemplate; server: PodTemplate };
  trainer: ITrainerApi | null;
}

/** What a TrainJob needs to know of the cluster. */
export interface ITrainerApi {
  /** The field that customises pods: that of 2.1, or of 2.2 and later. */
  shape: 'podTemplateOverrides' | 'runtimePatches';
  /** From 2.3 on. */
  takesGracePeriod: boolean;
  runtime: IRuntime;
  /** The keys of each Secret that is wanted whole as variables. */
  secretKeys: Record<string, string[]>;
}

export interface IBuilt {
  job: IWorkload;
  /** Owned by the job once that exists. */
  service?: KubernetesObject;
  demand: IDemand;
}

/** Old conditions stay in the list, some as false. */
export function holding({ status }: IWorkload, ...types: string[]): ICondition | null {
  const found = types.map(type =>
    status?.conditions?.find(condition => condition.type === type && condition.status === 'True')
  );
  return found.find(Boolean) ?? null;
}

/** The runner keeps a training's files at its deadline. The cluster's own comes later, as a backstop. */
export function backstopSeconds({ deadline }: Gang): number | null {
  return deadline && deadline + BACKSTOP_SECONDS;
}

export function numbered<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
