import type { V1EnvVar, V1PodTemplateSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import type { PodTemplate } from '../kubernetes/pod';
import { membersOf } from '../training/members';
import { COMPLETION_INDEX } from './indexed-job';
import { type IRuntime, NODE_CONTAINER } from './runtimes';
import {
  backstopSeconds,
  holding,
  type IBuilt,
  type IJobRequest,
  type ITrainerApi,
  type IWorkload,
  type IWorkloadKind,
  numbered,
  QUEUE_LABEL
} from './workload';

const JOBSET = 'jobset.sigs.k8s.io/';
export const JOBSET_NAME_LABEL = `${JOBSET}jobset-name`;

type TrainJob = IWorkload<
  { suspend?: boolean; trainer?: { numNodes?: number; resourcesPerNode?: V1ResourceRequirements } },
  { jobsStatus?: { name: string }[] }
>;

export const trainJob: IWorkloadKind<TrainJob> = {
  id: 'trainjob',
  title: 'TrainJob',
  controller: 'Kubeflow Trainer, with JobSet',
  state(job) {
    const end = holding(job, 'Failed', 'Complete');
    return {
      end,
      succeeded: end?.type === 'Complete',
      suspended: job.spec?.suspend === true,
      // It has no condition while it runs, and this list is JobSet's work.
      noticed: Boolean(end ?? job.status?.jobsStatus?.length)
    };
  },
  expectedPods({ spec }) {
    const containers = [{ name: NODE_CONTAINER, resources: spec?.trainer?.resourcesPerNode }];
    return numbered(spec?.trainer?.numNodes ?? 1, index => ({
      replica: `node-${index}`,
      template: { spec: { containers } }
    }));
  },
  podLabels: name => ({ [JOBSET_NAME_LABEL]: [name] }),
  replicaOf({ metadata: { labels = {}, annotations = {} } = {} }) {
    const step = labels[`${JOBSET}replicatedjob-name`] ?? '';
    const role = /initializer|launcher/.test(step) ? step : 'node';
    return `${role}-${annotations[COMPLETION_INDEX] ?? 0}`;
  },
  between: (name, job) =>
    (job?.status?.jobsStatus ?? [{ name: 'node' }]).map(step => `${name}-${step.name}-0`),
  suspension: suspend => ({ spec: { suspend } })
};

export function buildTrainJob({ name, labels, gang, pods, trainer }: IJobRequest): IBuilt {
  const { shape, runtime, secretKeys } = trainer!;
  const count = membersOf(gang).length;
  const {
    image,
    command,
    args,
    resources,
    env = [],
    envFrom = []
  } = pods.trainer.spec.containers[0];
  // A TrainJob has no `envFrom`. As there, a variable that is set outright wins.
  const fromSecrets = envFrom.flatMap(({ secretRef }) =>
    (secretKeys[secretRef!.name!] ?? []).map((key): V1EnvVar => ({
      name: key,
      valueFrom: { secretKeyRef: { name: secretRef!.name, key } }
    }))
  );
  const variables = new Map([...fromSecrets, ...env].map(variable => [variable.name, variable]));
  const hasSize = Object.keys(resources ?? {}).length > 0;
  return {
    job: {
      apiVersion: 'trainer.kubeflow.org/v1alpha1',
      kind: 'TrainJob',
      metadata: { name, labels },
      spec: {
        runtimeRef: { name: runtime.name, kind: runtime.kind },
        trainer: {
          image,
          command,
          args,
          env: [...variables.values()],
          numNodes: count,
          numProcPerNode: gang.processes,
          ...(hasSize && { resourcesPerNode: resources })
        },
        [shape]: [customisation(pods.trainer, trainer!, QUEUE_LABEL in labels)],
        ...(shape === 'runtimePatches' &&
          gang.deadline && { activeDeadlineSeconds: backstopSeconds(gang) })
      }
    },
    demand: {
      pods: [{ template: asRuntimeMakesIt(pods.trainer, runtime, hasSize), count }],
      objects: {
        'trainjobs.trainer.kubeflow.org': 1,
        'jobsets.jobset.x-k8s.io': 1,
        'jobs.batch': 1,
        services: 1
      }
    }
  };
}

function customisation(
  { metadata, spec }: PodTemplate,
  { shape, takesGracePeriod, runtime }: ITrainerApi,
  isQueued: boolean
): object {
  const { serviceAccountName, imagePullSecrets, nodeSelector, affinity, tolerations, volumes } =
    spec;
  const containers = [{ name: NODE_CONTAINER, volumeMounts: spec.containers[0].volumeMounts }];
  // The list replaces the runtime's.
  const tolerated = tolerations && [...(runtime.pod.spec?.tolerations ?? []), ...tolerations];
  const common = {
    serviceAccountName,
    imagePullSecrets,
    nodeSelector,
    affinity,
    tolerations: tolerated,
    volumes,
    containers
  };
  if (shape === 'podTemplateOverrides') {
    return { targetJobs: [{ name: runtime.job }], metadata, spec: common };
  }
  const { securityContext, terminationGracePeriodSeconds } = spec;
  // Kueue 0.19 drops this field as it admits the job, and JobSet then refuses to start it.
  const grace = takesGracePeriod && !isQueued && { terminationGracePeriodSeconds };
  return runtimePatch(runtime.job, { metadata, spec: { ...common, securityContext, ...grace } });
}

export function runtimePatch(job: string, pod: object): object {
  const replicatedJobs = [{ name: job, template: { spec: { template: pod } } }];
  return {
    manager: 'slipway.local/runner',
    trainingRuntimeSpec: { template: { spec: { replicatedJobs } } }
  };
}

/** The runtime may bring a size, other containers and placement rules. */
function asRuntimeMakesIt(
  ours: PodTemplate,
  { pod }: IRuntime,
  hasSize: boolean
): V1PodTemplateSpec {
  const theirs = pod.spec ?? { containers: [] };
  const node = theirs.containers.find(({ name }) => name === NODE_CONTAINER);
  const [own] = ours.spec.containers;
  const containers = [
    { ...own, name: NODE_CONTAINER, resources: hasSize ? own.resources : node?.resources },
    ...theirs.containers.filter(container => container !== node)
  ];
  return {
    metadata: ours.metadata,
    spec: {
      ...theirs,
      ...ours.spec,
      nodeSelector: { ...theirs.nodeSelector, ...ours.spec.nodeSelector },
      tolerations: [...(theirs.tolerations ?? []), ...(ours.spec.tolerations ?? [])],
      volumes: [...(theirs.volumes ?? []), ...(ours.spec.volumes ?? [])],
      containers
    }
  };
}
