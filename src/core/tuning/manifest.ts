import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import type { Gang } from '../../contract/training';
import type { Sweep, TuningFacts } from '../../contract/tuning';
import { LABELS } from '../kubernetes/names';
import { CONTAINER, MOUNTS, RUNNER_FILE } from '../kubernetes/pod';
import { COMPLETION_INDEX } from '../workloads/indexed-job';
import { NODE_CONTAINER } from '../workloads/runtimes';
import type { IWorkload } from '../workloads/workload';
import { type Experiment, FACTS_ANNOTATION } from './katib';
import type { ISearch } from './search';

/** No parameter has a hyphen in its name. */
const TRIAL_NAME = 'trial-name';
const RUNNER = `${MOUNTS.runner}/${RUNNER_FILE}`;
/** runner/trial/collector.py writes a time, the metric's name and its value. */
const METRICS = {
  collector: { kind: 'File' },
  source: {
    fileSystemPath: { path: '/var/log/katib/metrics.log', kind: 'File', format: 'TEXT' },
    filter: { metricsFormat: [String.raw`^\S+ (.+)=(\S+)$`] }
  }
};

const placeholder = (name: string) => `\${trialParameters.${name}}`;

export interface ITrialJob {
  /** What a single run of the step would be given. */
  job: IWorkload;
  step: string;
  gang: Gang | null;
  /** Whether finished jobs may stay for their day, with their pods' logs. */
  retain: boolean;
}

export function toExperiment(
  sweep: Sweep,
  search: ISearch,
  facts: TuningFacts,
  trial: ITrialJob
): Experiment {
  const { parameters, target, earlyStopping } = search;
  const metric = sweep.metric.trim();
  const names = parameters.map(({ name }) => name);
  const words = [facts.template.sha256, trial.step, placeholder(TRIAL_NAME)];
  const assignments = names.map(name => `${name}=${placeholder(name)}`);
  return {
    apiVersion: 'kubeflow.org/v1beta1',
    kind: 'Experiment',
    // Katib would copy labels to every pod, over those by which runs are found.
    metadata: { name: sweep.name, annotations: { [FACTS_ANNOTATION]: JSON.stringify(facts) } },
    spec: {
      objective: {
        type: sweep.goal,
        objectiveMetricName: metric,
        ...(target !== null && { goal: target }),
        ...(sweep.counts === 'last' && { metricStrategies: [{ name: metric, value: 'latest' }] })
      },
      algorithm: { algorithmName: sweep.algorithm },
      ...(earlyStopping && {
        earlyStopping: {
          algorithmName: 'medianstop',
          algorithmSettings: [
            { name: 'min_trials_required', value: String(earlyStopping.trials) },
            { name: 'start_step', value: String(earlyStopping.values) }
          ]
        }
      }),
      parameters,
      maxTrialCount: search.trials,
      parallelTrialCount: search.parallel,
      maxFailedTrialCount: search.failures,
      metricsCollectorSpec: METRICS,
      trialTemplate: {
        ...primaryOf(trial.gang),
        retain: trial.retain,
        trialParameters: [
          { name: TRIAL_NAME, reference: '${trialSpec.Name}' },
          ...names.map(name => ({ name, reference: name }))
        ],
        trialSpec: toTrialSpec(trial.job, [...words, ...assignments].join(' '))
      }
    }
  };
}

/** Where rank 0 is, whose output has the metric. */
function primaryOf(gang: Gang | null): object {
  const operator = (role: string) => ({
    'training.kubeflow.org/replica-type': role,
    'training.kubeflow.org/replica-index': '0'
  });
  const first = { [COMPLETION_INDEX]: '0' };
  switch (gang?.kind) {
    case 'pytorchjob':
      return { primaryContainerName: gang.framework, primaryPodLabels: operator('master') };
    case 'tfjob': {
      const primaryPodLabels = operator(gang.chief ? 'chief' : 'worker');
      return { primaryContainerName: gang.framework, primaryPodLabels };
    }
    case 'trainjob':
      return { primaryContainerName: NODE_CONTAINER };
    default:
      return { primaryContainerName: CONTAINER, ...(gang && { primaryPodLabels: first }) };
  }
}

function toTrialSpec(job: IWorkload, words: string): IWorkload {
  const text = JSON.stringify({ ...job, metadata: { labels: job.metadata?.labels } });
  if (text.includes('${trialParameters.')) {
    throw new SlipwayError(
      'invalid',
      'A variable or annotation of the step holds "${trialParameters.", which Katib would replace; change that text.'
    );
  }
  // Katib runs it under a shell, which would not pass on the signal to store the files and stop.
  const script = `python3 ${RUNNER} trial ${words} & trap 'kill $!; wait $!; exit $?' TERM; wait $!`;
  return JSON.parse(text, (key, value) => {
    if (key === LABELS.run) {
      return placeholder(TRIAL_NAME);
    }
    if ((value as V1Container | null)?.command?.includes?.(RUNNER)) {
      // Katib makes no Service for an Indexed Job, so its pods meet by their addresses.
      const env = (value as V1Container).env?.filter(
        one => one.name !== 'SLIPWAY_RUNNER_SUBDOMAIN'
      );
      return { ...value, command: ['sh', '-c'], args: [script], env };
    }
    return (value as V1PodSpec | null)?.containers ? { ...value, subdomain: undefined } : value;
  });
}
