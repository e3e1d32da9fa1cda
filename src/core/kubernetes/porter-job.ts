import type { V1Job, V1PodSpec, V1ResourceRequirements } from '@kubernetes/client-node';
import { ourLabels } from './names';
import {
  claimMount,
  type IMount,
  type IPodSetting,
  literally,
  MOUNTS,
  type PodTemplate,
  runnerPod
} from './pod';

/** Its value is the name of the porter's Job. */
export const PORTER_LABEL = 'slipway/porter';
export const PORTER_PORT = 8642;
const IDLE_SECONDS = '300';
/** It also ends one that never started, and that nobody waits for any more. */
const LONGEST_SECONDS = 12 * 3600;

/** What a porter does: the runner's arguments, and what those need mounted. */
export interface IDuty {
  args: string[];
  mounts: IMount[];
}

export function servingClaim(claim: string): IDuty {
  return {
    args: ['porter', MOUNTS.store, String(PORTER_PORT), IDLE_SECONDS],
    mounts: [claimMount(claim, MOUNTS.store)]
  };
}

export function leadingTo(endpoints: string[]): IDuty {
  return {
    args: ['tunnel', String(PORTER_PORT), IDLE_SECONDS, ...endpoints.map(literally)],
    mounts: []
  };
}

/**
 * To be tried in this order. A porter must start while runs fill the quota, and must not keep
 * out a run that would, so it asks for nothing where a LimitRange lets it.
 */
export function porterSizes(quotaCountsLimits: boolean): V1ResourceRequirements[] {
  const nothing = { cpu: '0', memory: '0' };
  const limits = { cpu: '500m', memory: '256Mi' };
  return [
    { requests: nothing, limits: quotaCountsLimits ? nothing : limits },
    { requests: { cpu: '100m', memory: '128Mi' }, limits },
    { requests: limits, limits },
    {}
  ];
}

export function porterPod(
  name: string,
  { args, mounts }: IDuty,
  setting: IPodSetting,
  resources: V1ResourceRequirements
): PodTemplate {
  const { metadata, spec } = runnerPod(
    setting,
    { ...ourLabels('porter'), [PORTER_LABEL]: name },
    { args, resources, terminationMessagePolicy: 'FallbackToLogsOnError' },
    mounts
  );
  return {
    metadata,
    spec: { ...spec, automountServiceAccountToken: false, terminationGracePeriodSeconds: 1 }
  };
}

/** The same pod as the "restricted" standard of pod security wants it. */
export function restricted({ metadata, spec }: PodTemplate): PodTemplate {
  const securityContext: V1PodSpec['securityContext'] = {
    ...spec.securityContext,
    runAsNonRoot: true,
    runAsUser: 1000,
    seccompProfile: { type: 'RuntimeDefault' }
  };
  const containers = spec.containers.map(container => ({
    ...container,
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } }
  }));
  return { metadata, spec: { ...spec, securityContext, containers } };
}

/** As a Job, because Kubernetes removes that when it ends, even if the laptop is shut by then. */
export function porterJob(name: string, template: PodTemplate): V1Job {
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name, labels: ourLabels('porter') },
    spec: {
      backoffLimit: 0,
      activeDeadlineSeconds: LONGEST_SECONDS,
      // Long enough for whoever waits for it to read why it failed.
      ttlSecondsAfterFinished: 10,
      template
    }
  };
}
