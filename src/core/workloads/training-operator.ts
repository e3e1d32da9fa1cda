import type { V1Container, V1PodTemplateSpec } from '@kubernetes/client-node';
import type { JobKind } from '../../contract/jobs';
import { membersOf, type Role, rolesOf } from '../training/members';
import {
  backstopSeconds,
  holding,
  type IBuilt,
  type IJobRequest,
  type IWorkload,
  type IWorkloadKind,
  KEEP_FINISHED_SECONDS,
  numbered
} from './workload';

const LABEL = 'training.kubeflow.org/';
const REPLICA_TYPES: Record<Role, string> = {
  master: 'Master',
  chief: 'Chief',
  worker: 'Worker',
  ps: 'PS',
  evaluator: 'Evaluator'
};
/** What the operator puts before each PyTorch worker, and quota charges for. */
const WAITS_FOR_MASTER: V1Container = {
  name: 'init-pytorch',
  image: 'alpine:3.10',
  resources: { requests: { cpu: '50m', memory: '10Mi' }, limits: { cpu: '100m', memory: '20Mi' } }
};

type ReplicaSpecs = Record<string, { replicas?: number; template?: V1PodTemplateSpec }>;
type OperatorJob = IWorkload<
  { runPolicy?: { suspend?: boolean } } & { [field: `${string}ReplicaSpecs`]: ReplicaSpecs }
>;

function operatorKind(id: JobKind, title: string, prefix: string): IWorkloadKind<OperatorJob> {
  return {
    id,
    title,
    controller: "Kubeflow's Training Operator",
    state(job) {
      const end = holding(job, 'Failed', 'Succeeded');
      return {
        end,
        succeeded: end?.type === 'Succeeded',
        suspended: job.spec?.runPolicy?.suspend === true,
        noticed: Boolean(job.status?.conditions?.length)
      };
    },
    expectedPods: ({ spec }) =>
      Object.entries(spec?.[`${prefix}ReplicaSpecs`] ?? {}).flatMap(
        ([type, { replicas, template }]) =>
          numbered(replicas ?? 1, index => ({
            replica: `${type.toLowerCase()}-${index}`,
            template
          }))
      ),
    podLabels: name => ({
      [`${LABEL}job-name`]: [name],
      [`${LABEL}operator-name`]: [`${id}-controller`, `${prefix}-operator`]
    }),
    replicaOf({ metadata: { labels = {}, name = '' } = {} }) {
      const type = labels[`${LABEL}replica-type`] ?? labels[`${LABEL}job-role`];
      // Not every MPI controller labels its workers with their numbers.
      const index = labels[`${LABEL}replica-index`] ?? /-worker-(\d+)$/.exec(name)?.[1] ?? 0;
      return `${type}-${index}`;
    },
    between: () => [],
    suspension: suspend => ({ spec: { runPolicy: { suspend } } })
  };
}

export const pytorchJob = operatorKind('pytorchjob', 'PyTorchJob', 'pytorch');
export const tfJob = operatorKind('tfjob', 'TFJob', 'tf');
export const mpiJob = operatorKind('mpijob', 'MPIJob', 'mpi');

export function buildOperatorJob({ name, labels, gang, pods }: IJobRequest): IBuilt {
  const isTorch = gang.framework === 'pytorch';
  const count = membersOf(gang).length;
  // `ExitCode` has no bound, and deletes the pod whose status would explain the failure.
  const restartPolicy = gang.restarts ? 'OnFailure' : 'Never';
  const groups = rolesOf(gang).map(([role, replicas]) => {
    const { metadata, spec } = role === 'ps' ? pods.server : pods.trainer;
    // The operator finds the container by its framework's name.
    const containers = [{ ...spec.containers[0], name: gang.framework }];
    return {
      role,
      replicas,
      template: { metadata, spec: { ...spec, restartPolicy: undefined, containers } }
    };
  });
  const replicaSpecs = Object.fromEntries(
    groups.map(({ role, replicas, template }) => [
      REPLICA_TYPES[role],
      { replicas, restartPolicy, template }
    ])
  );
  const runPolicy = {
    cleanPodPolicy: 'Running',
    // The job fails when its pods' restarts together reach this.
    backoffLimit: gang.restarts && gang.restarts * count + 1,
    ...(gang.deadline && { activeDeadlineSeconds: backstopSeconds(gang) }),
    ttlSecondsAfterFinished: KEEP_FINISHED_SECONDS
  };
  const kind = isTorch ? pytorchJob : tfJob;
  return {
    job: {
      apiVersion: 'kubeflow.org/v1',
      kind: kind.title,
      metadata: { name, labels },
      spec: isTorch
        ? { nprocPerNode: String(gang.processes), runPolicy, pytorchReplicaSpecs: replicaSpecs }
        : // Without dynamic workers, a TFJob fails as soon as one of its pods is evicted.
          { enableDynamicWorker: gang.restarts > 0, runPolicy, tfReplicaSpecs: replicaSpecs }
    },
    demand: {
      pods: groups.map(({ role, replicas, template }) => {
        const initContainers = isTorch && role === 'worker' ? [WAITS_FOR_MASTER] : [];
        return {
          count: replicas,
          template: { ...template, spec: { ...template.spec, initContainers } }
        };
      }),
      objects: { [`${kind.id}s.kubeflow.org`]: 1, services: count }
    }
  };
}
