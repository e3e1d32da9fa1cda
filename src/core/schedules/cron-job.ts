import type { V1CronJob, V1Job } from '@kubernetes/client-node';
import type { ScheduleFacts } from '../../contract/schedules';
import { LABELS, ourLabels } from '../kubernetes/names';
import { formatCron, parseCron } from './cron';

export const SCHEDULE_LABEL = 'slipway/schedule';
export const FACTS_ANNOTATION = 'slipway/facts';
/** A time that was missed by more, such as while it was disabled, is not made up for. */
const LATEST_START_SECONDS = 120;

/** `job` is what a single run of the step would be given. */
export function toCronJob(id: string, facts: ScheduleFacts, job: V1Job, step: string): V1CronJob {
  // Each job's name is its run's id, and is not known yet.
  const labelled = (labels: Record<string, string> = {}) => ({
    ...Object.fromEntries(Object.entries(labels).filter(([key]) => key !== LABELS.run)),
    [SCHEDULE_LABEL]: id
  });
  const { metadata, spec } = job.spec!.template;
  const [container] = spec!.containers;
  const runId = {
    name: 'SLIPWAY_RUNNER_RUN',
    valueFrom: { fieldRef: { fieldPath: "metadata.labels['job-name']" } }
  };
  const args = ['scheduled', facts.template.sha256, step];
  const template = {
    metadata: { ...metadata, labels: labelled(metadata?.labels) },
    spec: { ...spec, containers: [{ ...container, args, env: [...container.env!, runId] }] }
  };
  return {
    apiVersion: 'batch/v1',
    kind: 'CronJob',
    metadata: {
      name: id,
      labels: { ...ourLabels('step'), [LABELS.component]: 'schedule', [SCHEDULE_LABEL]: id },
      annotations: { [FACTS_ANNOTATION]: JSON.stringify(facts) }
    },
    spec: {
      schedule: formatCron(parseCron(facts.cron)),
      timeZone: facts.zone,
      concurrencyPolicy: 'Forbid',
      startingDeadlineSeconds: LATEST_START_SECONDS,
      // In place of a time limit: a job that failed before it wrote a record must wait to be seen.
      successfulJobsHistoryLimit: 1,
      failedJobsHistoryLimit: 3,
      jobTemplate: {
        metadata: { labels: labelled(job.metadata?.labels) },
        spec: { backoffLimit: 0, template }
      }
    }
  };
}

/** The hash of the template that a CronJob's job runs. */
export function templateOf(job: V1Job): string | undefined {
  return job.spec?.template.spec?.containers[0]?.args?.[1];
}
