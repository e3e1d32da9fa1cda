import { Algorithm } from '../../contract/tuning';
import type { IManagedKind } from '../managed/kind';
import { slimMetadata } from '../resources/slim';
import { escapePattern } from '../text/pattern';
import {
  COLLECTOR,
  type Experiment,
  EXPERIMENT_LABEL,
  FACTS_ANNOTATION,
  type KatibTrial
} from './katib';

const ALGORITHMS = [...Algorithm.options, 'hyperband', 'pbt', 'enas', 'darts'].join('|');

export const EXPERIMENT: IManagedKind = {
  id: 'experiment',
  title: 'Experiment',
  noun: 'Katib experiment',
  controller: 'Katib',
  podLabel: EXPERIMENT_LABEL,
  hasPod: (name, pod) => pod.metadata?.labels?.[EXPERIMENT_LABEL] === name,
  between(name) {
    const own = escapePattern(name);
    const ofTrials = `(Trial|\\w*Job)/${own}-[a-z0-9]{8}`;
    const ofAlgorithm = `Suggestion/${own}|(Deployment|ReplicaSet)/${own}-(${ALGORITHMS})(-\\w+)?`;
    return new RegExp(`^(${ofTrials}|${ofAlgorithm})$`);
  },
  // To collect from the output, Katib sends that to a file, which its own container repeats.
  logContainer: ({ spec }) =>
    spec?.containers.some(({ args }) => args?.some(text => text.includes(' 1>/var/log/katib/')))
      ? COLLECTOR
      : undefined,
  slim: ({ metadata, spec, status }: Experiment) => ({
    metadata: slimMetadata(metadata, [FACTS_ANNOTATION]),
    spec: { ...spec, trialTemplate: { trialSpec: { kind: spec?.trialTemplate?.trialSpec?.kind } } },
    status
  })
};

export function slimTrial({ metadata, spec, status }: KatibTrial): KatibTrial {
  const { parameterAssignments } = spec ?? {};
  return { metadata: slimMetadata(metadata), spec: { parameterAssignments }, status };
}
