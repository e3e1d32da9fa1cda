import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import { Compute, type Split } from '../../contract/notebook';
import { RunId } from '../../contract/records';
import { TargetName } from '../../contract/runs';
import type { TrainRequest } from '../../contract/train-request';
import type { IHost } from '../host/host';
import type { IDraft } from '../planning/draft';
import { Planner } from '../planning/planner';
import type { Team } from '../profiles/team';
import { StoredRun } from '../runs/stored-run';
import { targetAt } from '../targets/open';
import type { ITarget } from '../targets/target';

export interface ITargetOptions {
  target: string;
  context?: string;
  namespace?: string;
  json?: boolean;
}

const SIZE_FLAGS = ['profile', 'cpu', 'memory', 'gpus'] as const;
const COMPUTE_FLAGS = [...SIZE_FLAGS, 'image', 'scratch', 'queue', 'priority'] as const;
const TRAINING_FLAGS = [
  'framework',
  'kind',
  'nodes',
  'processes',
  'chief',
  'parameterServers',
  'evaluator',
  'runtime',
  'restarts',
  'deadline',
  'checkpoints'
] as const;

export interface INotebookOptions
  extends
    ITargetOptions,
    Partial<Pick<Compute, (typeof COMPUTE_FLAGS)[number]>>,
    Partial<Record<(typeof TRAINING_FLAGS)[number], unknown>> {
  split: Split;
  param?: string[];
  include?: string[];
  podDefault?: string[];
  pullSecret?: string[];
  step?: string;
  retries?: number;
  wait?: boolean;
}

function targetName({ target }: ITargetOptions): TargetName {
  const name = TargetName.safeParse(target);
  if (!name.success) {
    throw new SlipwayError(
      'invalid',
      `There is no target "${target}"; use --target local or --target cluster.`
    );
  }
  return name.data;
}

export async function openTarget(host: IHost, options: ITargetOptions): Promise<ITarget> {
  const { context, namespace } = options;
  return targetAt(host, { name: targetName(options), context, namespace });
}

/** Undefined on the local target, which contacts no cluster. */
export function teamOf(host: IHost, options: ITargetOptions): Team | undefined {
  return targetName(options) === 'local'
    ? undefined
    : async () =>
        new (await import('../targets/cluster/cluster')).ClusterTarget(host, options).client;
}

export async function draftFrom(
  host: IHost,
  notebook: string,
  scriptArguments: string[],
  options: INotebookOptions,
  remote = targetName(options) !== 'local'
): Promise<IDraft> {
  const { param = [], include, podDefault, pullSecret } = options;
  const train = trainRequest(options);
  // The other steps of a pipeline are not to hold the training's GPUs.
  const forAll = COMPUTE_FLAGS.filter(
    flag => !train || options[flag] === '' || (flag !== 'gpus' && flag !== 'profile')
  );
  const folder = await realpath(path.dirname(notebook)).catch(() => path.resolve(notebook, '..'));
  const planner = new Planner(host);
  try {
    return await planner.draft({
      file: path.join(folder, path.basename(notebook)),
      root: '/',
      split: options.split,
      parameters: Object.fromEntries(param.map(splitParameter)),
      remote,
      team: teamOf(host, options),
      compute: {
        ...given(options, forAll),
        ...(podDefault && { podDefaults: podDefault }),
        ...(pullSecret && { pullSecrets: pullSecret })
      },
      arguments: scriptArguments,
      train,
      include
    });
  } finally {
    planner.dispose();
  }
}

function given<Flag extends keyof INotebookOptions>(
  options: INotebookOptions,
  flags: readonly Flag[]
): Partial<Pick<INotebookOptions, Flag>> {
  const present = flags.filter(flag => options[flag] !== undefined);
  return Object.fromEntries(present.map(flag => [flag, options[flag]])) as Pick<
    INotebookOptions,
    Flag
  >;
}

function trainRequest(options: INotebookOptions): TrainRequest | undefined {
  const { step, retries } = options;
  const training = given(options, TRAINING_FLAGS);
  return step !== undefined || retries !== undefined || Object.keys(training).length
    ? { step, retries, training, compute: Compute.parse(given(options, SIZE_FLAGS)) }
    : undefined;
}

function splitParameter(text: string): [string, string] {
  const equals = text.indexOf('=');
  if (equals < 1) {
    throw new SlipwayError(
      'invalid',
      `--param "${text}" has no name and value; write it as NAME=VALUE.`
    );
  }
  return [text.slice(0, equals).trim(), text.slice(equals + 1)];
}

export async function openRun(
  host: IHost,
  id: string,
  options: ITargetOptions
): Promise<StoredRun> {
  const target = await openTarget(host, options);
  await target.wake();
  const run = RunId.safeParse(id).success && (await StoredRun.open(target, id));
  if (!run) {
    throw new SlipwayError(
      'not-found',
      `There is no run "${id}" on ${target.description}; list them with "jupyter slipway runs", and check --target.`
    );
  }
  return run;
}
