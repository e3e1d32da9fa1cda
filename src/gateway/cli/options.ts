import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { CONTEXT_PREFIX } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import { Compute, type Split } from '../../contract/notebook';
import { RunId } from '../../contract/records';
import { TargetName } from '../../contract/runs';
import type { TrainRequest } from '../../contract/train-request';
import type { IHost } from '../host/host';
import { memoize } from '../io/memo';
import { topOf } from '../io/paths';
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
const COMPUTE_FLAGS = [
  ...SIZE_FLAGS,
  'image',
  'burstImage',
  'overflow',
  'scratch',
  'queue',
  'priority',
  'modelCache',
  'packages'
] as const;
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
  copy?: string[];
  send?: string[];
  sendToBurst?: string[];
  podDefault?: string[];
  pullSecret?: string[];
  burst?: string[];
  step?: string;
  retries?: number;
  wait?: boolean;
}

/** The burst target that `--target` names, if it names one. */
export function burstTarget({ target }: ITargetOptions): string | undefined {
  return TargetName.safeParse(target).success ? undefined : target;
}

/** Where the target's runs have their records, with the place for a new one first. */
export async function openHomes(
  host: IHost,
  { target, context, namespace }: ITargetOptions
): Promise<{ name: string; homes: ITarget[] }> {
  const name = TargetName.safeParse(target).data;
  if (name) {
    return { name, homes: [await targetAt(host, { name, context, namespace })] };
  }
  const [{ homesOf }, { secretsCluster }] = await Promise.all([
    import('../burst/homes'),
    import('../burst/catalogue')
  ]);
  const local = await targetAt(host, { name: 'local' });
  return homesOf(target, local, secretsCluster(host, { context, namespace }));
}

export async function openTarget(host: IHost, options: ITargetOptions): Promise<ITarget> {
  return (await openHomes(host, options)).homes[0];
}

/** Undefined on the local target, which contacts no cluster. */
export function teamOf(host: IHost, options: ITargetOptions): Team | undefined {
  return options.target === 'local' || options.target.startsWith(CONTEXT_PREFIX)
    ? undefined
    : async () => (await openCluster(host, options)).client;
}

async function openCluster(host: IHost, options: ITargetOptions) {
  return new (await import('../targets/cluster/cluster')).ClusterTarget(host, options);
}

/** The path by which a run's records name this notebook. */
export async function sourceOf(notebook: string): Promise<string> {
  const folder = await realpath(path.dirname(notebook)).catch(() => path.resolve(notebook, '..'));
  return path.join(folder, path.basename(notebook));
}

export async function draftFrom(
  host: IHost,
  notebook: string,
  scriptArguments: string[],
  options: INotebookOptions,
  remote = options.target !== 'local'
): Promise<IDraft> {
  const { param = [], burst = [], context = '', namespace = '' } = options;
  const { include, copy, send, sendToBurst, podDefault, pullSecret } = options;
  const train = trainRequest(options);
  // The other steps of a pipeline are not to hold the training's GPUs.
  const forAll = COMPUTE_FLAGS.filter(
    flag => !train || options[flag] === '' || (flag !== 'gpus' && flag !== 'profile')
  );
  const file = await sourceOf(notebook);
  const planner = new Planner(host);
  try {
    return await planner.draft({
      file,
      root: topOf(file),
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
      include,
      copy,
      send,
      sendToBursts: sendToBurst,
      home: remote && !burstTarget(options) ? memoize(() => openCluster(host, options)) : undefined,
      burst: burstTarget(options),
      bursts: Object.fromEntries(burst.map(splitBurst)),
      secretsIn: { context, namespace }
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

export function trainRequest(options: INotebookOptions): TrainRequest | undefined {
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

/** A step's name may hold an equals sign, and a Secret's cannot. */
function splitBurst(text: string): [string, string] {
  const [, step, target] = /^(.+)=(.*)$/s.exec(text) ?? [];
  if (!step) {
    throw new SlipwayError(
      'invalid',
      `--burst "${text}" names no step; write it as STEP=TARGET, or burst all steps with --target.`
    );
  }
  return [step, target.trim()];
}

export async function openRun(
  host: IHost,
  id: string,
  options: ITargetOptions
): Promise<StoredRun> {
  const { homes } = await openHomes(host, options);
  let found: StoredRun | null = null;
  for (const home of RunId.safeParse(id).success ? homes : []) {
    await home.wake();
    found = (await StoredRun.open(home, id)) ?? found;
    if (found?.isOwn) {
      break;
    }
  }
  if (!found) {
    throw new SlipwayError(
      'not-found',
      `There is no run "${id}" on ${burstTarget(options) ?? homes[0].description}; list them with "jupyter slipway runs", and check --target.`
    );
  }
  return found;
}
