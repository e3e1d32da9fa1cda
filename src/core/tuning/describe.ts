import type { Managed } from '../../contract/managed';
import type { Trial, Tuning, TuningDetail } from '../../contract/tuning';
import { counted } from '../format';
import { clause } from '../kubernetes/clause';
import { createdAt } from '../kubernetes/objects';
import { type ISeen, summarise } from '../managed/kind';
import { explainStart } from '../managed/start';
import { CONTROLLER_IS_LATE_MS } from '../workloads/observe';
import { holding, type IWorkload } from '../workloads/workload';
import type { Experiment } from './katib';
import { EXPERIMENT } from './kind';
import { byName, factsOf, listOf, Readings } from './readings';

const SUGGESTION_LABEL = 'katib.kubeflow.org/suggestion';
/** Katib's first calls fail, before the pod's Service leads to it. */
const ALGORITHM_IS_LATE_MS = 120_000;

const countOf = (value: unknown) => (Number.isInteger(value) ? (value as number) : null);

/** `suggestion` is Katib's object of the same name, which stands for the algorithm. */
export function describeTuning(
  seen: ISeen<Experiment>,
  trials: Trial[],
  suggestion: IWorkload | undefined,
  now: number
): Tuning {
  const { object } = seen;
  const { spec, status } = object;
  const readings = new Readings(object);
  const { bestTrialName, parameterAssignments, observation } = status?.currentOptimalTrial ?? {};
  return {
    ...summarise(object, stateOf(seen, trials, suggestion, now)),
    metric: readings.metric,
    goal: String(spec?.objective?.type ?? ''),
    algorithm: String(spec?.algorithm?.algorithmName ?? ''),
    isArchitectureSearch: Boolean(spec?.nasConfig),
    source: factsOf(object)?.source ?? null,
    ended: (status?.trials ?? 0) - (status?.trialsPending ?? 0) - (status?.trialsRunning ?? 0),
    failed: failedCount(object),
    most: countOf(spec?.maxTrialCount),
    best: bestTrialName
      ? {
          trial: bestTrialName,
          objective: readings.observed(observation).objective,
          values: readings.values(parameterAssignments)
        }
      : null
  };
}

export function describeSetup(
  experiment: Experiment
): Omit<TuningDetail, keyof Tuning | 'path' | 'trials' | 'trialsProblem'> {
  const { spec = {} } = experiment;
  const { objective, earlyStopping, nasConfig } = spec;
  const readings = new Readings(experiment);
  return {
    dimensions: readings.dimensions(spec.parameters),
    target: typeof objective?.goal === 'number' ? objective.goal : null,
    strategy: readings.strategy(),
    parallel: countOf(spec.parallelTrialCount),
    mostFailed: countOf(spec.maxFailedTrialCount),
    settings: byName(spec.algorithm?.algorithmSettings),
    earlyStopping: earlyStopping?.algorithmName
      ? {
          algorithm: earlyStopping.algorithmName,
          settings: byName(earlyStopping.algorithmSettings)
        }
      : null,
    jobKind: spec.trialTemplate?.trialSpec?.kind ?? null,
    collector: spec.metricsCollectorSpec?.collector?.kind ?? 'StdOut',
    architecture: nasConfig
      ? {
          layers: countOf(nasConfig.graphConfig?.numLayers),
          inputs: listOf(nasConfig.graphConfig?.inputSizes),
          outputs: listOf(nasConfig.graphConfig?.outputSizes),
          operations: listOf(nasConfig.operations).map(({ operationType = '', parameters }) => ({
            type: operationType,
            dimensions: readings.dimensions(parameters)
          }))
        }
      : null
  };
}

function failedCount({ status }: Experiment): number {
  return (status?.trialsFailed ?? 0) + (status?.trialMetricsUnavailable ?? 0);
}

function stateOf(
  seen: ISeen<Experiment>,
  trials: Trial[],
  suggestion: IWorkload | undefined,
  now: number
): Pick<Managed, 'phase' | 'reason'> {
  const { object } = seen;
  const end = holding(object, 'Failed', 'Succeeded');
  if (end?.type === 'Succeeded') {
    const isEarly = end.reason === 'ExperimentGoalReached';
    return { phase: 'succeeded', reason: isEarly ? 'A trial has reached the goal.' : null };
  }
  if (end) {
    const { message = '' } = (suggestion && holding(suggestion, 'Failed')) ?? end;
    return { phase: 'failed', reason: explainFailure(object, message, trials) };
  }
  if (!object.status?.conditions?.length) {
    const isLate = now - createdAt(object) > CONTROLLER_IS_LATE_MS;
    const absent = 'No controller has picked it up; ask an admin whether Katib is running.';
    return { phase: 'starting', reason: isLate ? absent : null };
  }
  const open = trials.filter(({ finished }) => finished === null);
  const waiting = open.find(({ reason }) => reason);
  const reason = open.length
    ? waiting && `Trial ${waiting.name} waits. ${waiting.reason}`
    : explainAlgorithm(seen, trials, now);
  return { phase: object.status.trials ? 'running' : 'starting', reason: reason ?? null };
}

function explainFailure(experiment: Experiment, message: string, trials: Trial[]): string {
  if (!message.includes('max failed count')) {
    return `Katib has given up (${causeIn(message)}); change that, and start another experiment.`;
  }
  const last = trials.findLast(({ state }) => state === 'failed' || state === 'unmeasured');
  const count = `Katib has given up after ${counted(failedCount(experiment), 'failed trial')}.`;
  return last ? `${count} The last was ${last.name}: ${last.reason}` : count;
}

/** Why the pod that proposes values does not, while no trial is under way. */
function explainAlgorithm(
  { object, pods, events }: ISeen<Experiment>,
  trials: Trial[],
  now: number
): string | null {
  const own = {
    object,
    pods: pods.filter(({ metadata }) => metadata?.labels?.[SUGGESTION_LABEL]),
    events: events.filter(({ aboutKind }) => !/Job$|^Trial$/.test(aboutKind ?? ''))
  };
  const { reason } = explainStart(EXPERIMENT, own, now);
  const since = Math.max(createdAt(object), ...trials.map(({ finished }) => finished ?? 0));
  const fault = own.events.findLast(
    ({ warning, aboutKind, time }) => warning && aboutKind === 'Suggestion' && time >= since
  );
  const isLasting = fault && now - since > ALGORITHM_IS_LATE_MS;
  return reason
    ? `The algorithm's pod, whose image and size an admin sets, is not ready. ${reason}`
    : isLasting
      ? `The algorithm proposes no values (${causeIn(fault.message)}); see its pod's log.`
      : null;
}

/** Without the preamble of gRPC or of Katib. */
function causeIn(message: string): string {
  return clause(message.replace(/^.*(\bdesc =|Settings Error:) /s, ''));
}
