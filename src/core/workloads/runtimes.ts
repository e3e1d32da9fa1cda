import type {
  KubernetesObject,
  V1JobTemplateSpec,
  V1PodTemplateSpec
} from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import { listed } from '../format';

export const NODE_CONTAINER = 'node';

export interface IRuntimeObject extends KubernetesObject {
  spec?: {
    mlPolicy?: { mpi?: object };
    template?: { spec?: { replicatedJobs?: { name: string; template: V1JobTemplateSpec }[] } };
  };
}

/** A TrainingRuntime or ClusterTrainingRuntime, as far as a TrainJob of ours depends on it. */
export interface IRuntime {
  name: string;
  kind: 'TrainingRuntime' | 'ClusterTrainingRuntime';
  framework: string | null;
  /** The replicated job that trains. */
  job: string;
  pod: V1PodTemplateSpec;
  /** Why it cannot start the runner on every node. */
  obstacle: string | null;
}

/** The one that Trainer installs, for when no cluster can be asked. */
const STOCK_RUNTIME: IRuntime = {
  name: 'torch-distributed',
  kind: 'ClusterTrainingRuntime',
  framework: 'torch',
  job: 'node',
  pod: {},
  obstacle: null
};

export function readRuntime({ metadata, spec }: IRuntimeObject): IRuntime {
  const jobs = spec?.template?.spec?.replicatedJobs ?? [];
  const trains = jobs.find(
    ({ template }) =>
      template.metadata?.labels?.['trainer.kubeflow.org/trainjob-ancestor-step'] === 'trainer'
  );
  const pod = trains?.template.spec?.template ?? {};
  const obstacles = [
    spec?.mlPolicy?.mpi && 'starts its nodes through MPI',
    !pod.spec?.containers.some(({ name }) => name === NODE_CONTAINER) && 'has no trainer container',
    jobs.length > 1 && 'runs other jobs beside the training'
  ];
  return {
    name: metadata?.name ?? '',
    kind: metadata?.namespace ? 'TrainingRuntime' : 'ClusterTrainingRuntime',
    framework: metadata?.labels?.['trainer.kubeflow.org/framework'] ?? null,
    job: trains?.name ?? '',
    pod,
    obstacle: obstacles.find(obstacle => typeof obstacle === 'string') ?? null
  };
}

/** The named runtime, or else the plainest. The namespace's own come first in `all`. */
export function chooseRuntime(all: IRuntime[], name: string): IRuntime {
  const usable = all.filter(runtime => !runtime.obstacle);
  const chosen = name
    ? all.find(runtime => runtime.name === name)
    : (usable.find(runtime => runtime.name === STOCK_RUNTIME.name) ??
      usable.find(runtime => runtime.framework === 'torch') ??
      usable.at(0));
  if (chosen && !chosen.obstacle) {
    return chosen;
  }
  const cause = chosen
    ? `The runtime ${name} ${chosen.obstacle}, which Slipway's runner cannot work with`
    : name
      ? `The cluster has no training runtime "${name}"`
      : 'The cluster has no training runtime that Slipway can use';
  const fix = usable.length
    ? `choose one of ${listed(
        usable.map(runtime => runtime.name),
        10
      )}`
    : `ask an admin to install ${STOCK_RUNTIME.name}, or choose the kind job (Indexed Job)`;
  throw new SlipwayError('invalid', `${cause}; ${fix}.`);
}

/** For a manifest that is only printed, whose runtime may be installed later. */
export function runtimeOrStock(all: IRuntime[], name: string): IRuntime {
  try {
    return chooseRuntime(all, name);
  } catch {
    return { ...STOCK_RUNTIME, name: name || STOCK_RUNTIME.name };
  }
}
