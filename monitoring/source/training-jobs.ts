import type { Match } from '../../src/core/prometheus/promql';

/**
 * The Training Operator's counts, by legend. A counter first appears with the value 1, which
 * `increase` would miss, so they are shown as they stand.
 */
export function trainingJobs(by: string, namespace: Match): Record<string, string> {
  return Object.fromEntries(
    ['created', 'successful', 'failed'].map(event => [
      `{{${by}}} ${event}`,
      `sum by (${by}) (max by (job_namespace, framework) (training_operator_jobs_${event}_total{job_namespace${namespace}}))`
    ])
  );
}
