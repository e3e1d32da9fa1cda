import { SECRET_PREFIX } from '../../contract/burst';
import type { Step } from '../../contract/plan';
import type { Choices } from '../../contract/template';
import { targetsOf } from '../burst/steps';
import type { IPipelineParameter } from '../pipelines/parameters';
import { namer } from './ports';

const USUAL: Choices = { parameters: 'train_parameters', target: 'cluster_configuration_secret' };

/** Null for a step that neither trains nor bursts. `taken` are the names of its other inputs. */
export function choicesFor({ training, compute }: Step, taken: string[]): Choices | null {
  const name = namer(taken);
  return training || targetsOf(compute).length
    ? { parameters: name(USUAL.parameters), target: name(USUAL.target) }
    : null;
}

export function describeRenamed(choices: Choices): string[] {
  const does = { parameters: 'overrides parameters', target: 'chooses the cluster' };
  return (['parameters', 'target'] as const)
    .filter(role => choices[role] !== USUAL[role])
    .map(
      role =>
        `The step has an input ${USUAL[role]} of its own, so the input that ${does[role]} is named ${choices[role]}.`
    );
}

export function choiceParameters(
  choices: Choices,
  step: Step,
  escape: (text: string) => string
): IPipelineParameter[] {
  return [
    {
      name: choices.parameters,
      type: 'STRUCT',
      value: {},
      help: "Values for the notebook's parameters, by name. They override the single inputs."
    },
    {
      name: choices.target,
      type: 'STRING',
      value: escape(exportedSecret(step)),
      help: 'The Secret of the burst target to run on, in this namespace. Empty for this cluster.'
    }
  ];
}

export function exportedSecret({ compute: { burst = '' } }: Step): string {
  return burst.startsWith(SECRET_PREFIX) ? burst.slice(SECRET_PREFIX.length) : burst;
}
