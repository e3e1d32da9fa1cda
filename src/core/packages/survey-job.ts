import type { V1Job } from '@kubernetes/client-node';
import { LABELS, ourLabels } from '../kubernetes/names';
import { literally } from '../kubernetes/pod';

const SIZE = { cpu: '500m', memory: '256Mi' };
export const SURVEY_SECONDS = 240;

/**
 * A moment's job that runs `script` where a step's would run: with its image, account, labels and
 * choice of nodes, but with none of its size, volumes or Secrets.
 */
export function surveyJob(ofStep: V1Job, script: string, variables: Record<string, string>): V1Job {
  const { metadata, spec } = ofStep.spec!.template;
  const [{ name, image, securityContext, env = [] }] = spec!.containers;
  const ours: string[] = Object.values(LABELS);
  const labels = Object.entries(metadata?.labels ?? {}).filter(([key]) => !ours.includes(key));
  const container = {
    name,
    image,
    securityContext,
    command: ['python3', '-c', literally(script)],
    env: [
      ...env.filter(one => !one.valueFrom && /^(PIP_|PYTHON|(HTTPS?|NO)_PROXY$)/i.test(one.name)),
      ...Object.entries(variables).map(([key, value]) => ({ name: key, value: literally(value) }))
    ],
    resources: { requests: SIZE, limits: SIZE }
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { generateName: 'slipway-survey-', labels: ourLabels('survey') },
    spec: {
      backoffLimit: 0,
      // So that it goes even if whoever asked is killed.
      activeDeadlineSeconds: SURVEY_SECONDS,
      ttlSecondsAfterFinished: 60,
      template: {
        metadata: {
          ...metadata,
          labels: { ...Object.fromEntries(labels), ...ourLabels('survey') }
        },
        spec: { ...spec, containers: [container], volumes: [], terminationGracePeriodSeconds: 1 }
      }
    }
  };
}
