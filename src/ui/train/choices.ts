import type { TranslationBundle } from '@jupyterlab/translation';
import * as z from 'zod';
import { Compute, MOST_RETRIES, type StepOptions } from '../../contract/notebook';
import {
  Framework,
  MOST_NODES,
  MOST_PROCESSES,
  MOST_RESTARTS,
  Training,
  WorkloadKind
} from '../../contract/training';
import { computeProblems } from '../../core/plan/compute';
import { parseDuration, typedDuration } from '../../core/plan/duration';
import { splitArguments } from '../../core/plan/script-arguments';

const Text = z.string().catch('');
const Flag = z.boolean().catch(false);
const Names = z.array(z.string()).catch([]);

const ComputeChoices = z.object({
  profile: Text,
  gpus: Text,
  image: Text,
  cpu: Text,
  memory: Text,
  queue: Text,
  priority: Text,
  scratch: Text,
  podDefaults: Names,
  pullSecrets: Names,
  burst: Text,
  overflow: Names,
  burstImage: Text
});

/** The form's fields as they are typed. An empty one is left to Slipway or to the notebook. */
export const Choices = ComputeChoices.extend({
  framework: Framework.or(z.literal('')).catch(''),
  kind: WorkloadKind.or(z.literal('')).catch(''),
  nodes: Text,
  processes: Text,
  runtime: Text,
  chief: Flag,
  parameterServers: Text,
  evaluator: Flag,
  deadline: Text,
  restarts: Text,
  retries: Text,
  checkpoints: Text,
  arguments: Text
});
export type Choices = z.infer<typeof Choices>;
export type Problems = Partial<Record<keyof Choices, string>>;

export const DEFAULTS = Training.parse({});

/** The part of a step's options that the form stands for. */
export interface IChosen {
  training: Training;
  compute: z.infer<typeof ComputeChoices>;
  retries: number;
}

export function choicesFrom({ training, compute, retries }: StepOptions): Choices {
  const set = Object.entries(ownTraining(training ?? DEFAULTS)).map(([field, value]) => [
    field,
    typeof value === 'number' ? String(value) : value
  ]);
  return Choices.parse({
    ...compute,
    ...Object.fromEntries(set),
    deadline: training?.deadline && typedDuration(training.deadline),
    retries: retries ? String(retries) : ''
  });
}

/** What is worth saving. `nodes` always is, since it marks the step as training. */
export function ownTraining(training: Training): Partial<Training> {
  return Object.fromEntries(
    Object.entries(training).filter(
      ([field, value]) => field === 'nodes' || value !== DEFAULTS[field as keyof Training]
    )
  );
}

/** A field with a problem counts as empty. */
export function readChoices(
  choices: Choices,
  trans: TranslationBundle
): IChosen & { arguments: string[]; problems: Problems } {
  const compute = ComputeChoices.parse(Compute.parse(choices));
  const problems: Problems = computeProblems(Compute.parse(compute));
  const read = <T>(field: keyof Choices, parse: (text: string) => T | null, problem: string) => {
    const text = String(choices[field]).trim();
    const value = text ? parse(text) : null;
    if (text && value === null) {
      problems[field] = problem;
    }
    return value;
  };
  const count = (field: keyof Choices, least: number, most: number) =>
    read(
      field,
      text =>
        /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : null,
      trans.__('Write a whole number from %1 to %2.', least, most)
    );
  const deadline = read('deadline', parseDuration, trans.__('Write it as 90s, 30m or 12h.'));
  return {
    training: {
      framework: choices.framework || null,
      kind: choices.kind || null,
      nodes: count('nodes', 1, MOST_NODES) ?? DEFAULTS.nodes,
      processes: count('processes', 1, MOST_PROCESSES),
      chief: choices.chief,
      parameterServers: count('parameterServers', 0, MOST_NODES) ?? 0,
      evaluator: choices.evaluator,
      runtime: choices.runtime.trim(),
      restarts: count('restarts', 0, MOST_RESTARTS) ?? DEFAULTS.restarts,
      deadline: deadline && Math.ceil(deadline),
      checkpoints: choices.checkpoints.trim() || DEFAULTS.checkpoints
    },
    compute,
    retries: count('retries', 0, MOST_RETRIES) ?? 0,
    arguments:
      read(
        'arguments',
        splitArguments,
        trans.__('A quote or a backslash is left open; close it.')
      ) ?? [],
    problems
  };
}

/** A change, with the fields emptied that it leaves without meaning. */
export function withChange(choices: Choices, change: Partial<Choices>): Choices {
  const changed = { ...choices, ...change };
  if (change.framework) {
    const isTorch = change.framework === 'pytorch';
    Object.assign(
      changed,
      isTorch ? { chief: false, parameterServers: '', evaluator: false } : { processes: '' },
      changed.kind === (isTorch ? 'tfjob' : 'pytorchjob') && { kind: '' }
    );
  }
  return change.kind && change.kind !== 'trainjob' ? { ...changed, runtime: '' } : changed;
}
