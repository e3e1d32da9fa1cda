import type { V1EnvVar } from '@kubernetes/client-node';
import { Compute } from '../../contract/notebook';
import type { Gang } from '../../contract/training';
import { asBurstPod } from '../burst/pod';
import { joinAffinities, together } from '../kubernetes/affinity';
import { attemptLabels, jobName } from '../kubernetes/names';
import { type IPodSetting, MOUNTS, type PodTemplate } from '../kubernetes/pod';
import { type IStoreAccess, stepLabels, stepPod } from '../kubernetes/step-pod';
import { layCompute } from '../plan/layers';
import type { IScalable } from '../room/demand';
import { addSecrets, type PodSecrets } from '../secrets/pod';
import type { IAttempt } from '../store/layout';
import { plainJob } from './indexed-job';
import { BUILDERS } from './kinds';
import { type IPodDefault, labelsFor, leaveToPodDefaults, withPodDefaults } from './pod-defaults';
import { type IBuilt, type ITrainerApi, QUEUE_LABEL } from './workload';

/** A bound that keeps a runaway training from filling its node. It reserves nothing. */
const DEFAULT_SCRATCH = '100Gi';

/** All that a step's manifests are made from. */
export interface IIngredients {
  attempt: IAttempt;
  compute: Compute;
  gang: Gang | null;
  setting: IPodSetting;
  store: IStoreAccess;
  /** A claim that it mounts serves only one node at a time. */
  needsOneNode: boolean;
  podDefaults: IPodDefault[];
  secrets?: PodSecrets;
  trainer: ITrainerApi | null;
}

/** `variables` count where the user sets none of their names. */
export function withVariables(compute: Compute, variables: Record<string, string>): Compute {
  const env = Object.entries(variables).map(([name, value]) => ({ name, value }));
  return layCompute(Compute.parse({ env }), compute);
}

export function buildStep(given: IIngredients): IBuilt {
  const { attempt, compute, gang, trainer } = given;
  const { queue, priority } = compute;
  const name = jobName(attempt);
  const labels = {
    ...stepLabels(attempt),
    ...(queue && { [QUEUE_LABEL]: queue }),
    ...(queue && priority && { 'kueue.x-k8s.io/priority-class': priority })
  };
  if (!gang) {
    return plainJob(name, labels, podOf(given, compute));
  }
  const pods = {
    trainer: memberPod(given, compute),
    server: memberPod(given, { ...compute, gpus: '' })
  };
  return BUILDERS[gang.kind!]({ name, labels, gang, pods, trainer });
}

/** `others` counts the objects that the step needs beside its job's own. */
export function toScalable(given: IIngredients, others: Record<string, number>): IScalable {
  const { compute, gang, podDefaults } = given;
  const size = { nodes: gang?.nodes ?? 1, gpus: Number(compute.gpus) };
  return {
    size,
    fewestNodes: gang?.parameterServers ? 2 : 1,
    at({ nodes, gpus }) {
      const { demand } = buildStep({
        ...given,
        compute: { ...compute, gpus: String(gpus) },
        gang: gang && { ...gang, nodes }
      });
      return {
        pods: demand.pods.map(pod => ({
          ...pod,
          template: withPodDefaults(pod.template, podDefaults)
        })),
        objects: { ...demand.objects, ...others }
      };
    }
  };
}

function podOf(
  { attempt, setting, store, podDefaults, secrets = {} }: IIngredients,
  compute: Compute
): PodTemplate {
  const pod = stepPod(attempt, compute, setting, store);
  addSecrets(pod, secrets);
  pod.metadata.labels = Object.assign({}, ...podDefaults.map(labelsFor), pod.metadata.labels);
  leaveToPodDefaults(pod, podDefaults);
  return setting.burst ? asBurstPod(pod, setting.burst) : pod;
}

function memberPod(given: IIngredients, compute: Compute): PodTemplate {
  const { attempt, gang, needsOneNode, setting } = given;
  const pod = podOf(given, compute);
  const [container] = pod.spec.containers;
  const env: V1EnvVar[] = [
    { name: 'SLIPWAY_RUNNER_KIND', value: gang!.kind! },
    { name: 'SLIPWAY_RUNNER_ADDRESS', valueFrom: { fieldRef: { fieldPath: 'status.podIP' } } }
  ];
  container.env!.push(...env);
  const scratch = container.volumeMounts!.find(({ mountPath }) => mountPath === MOUNTS.scratch)!;
  const volume = pod.spec.volumes!.find(({ name }) => name === scratch.name)!;
  volume.emptyDir = { sizeLimit: compute.scratch || DEFAULT_SCRATCH };
  if (needsOneNode && !setting.node) {
    pod.spec.affinity = joinAffinities(pod.spec.affinity, together(attemptLabels(attempt)));
  }
  return pod;
}
