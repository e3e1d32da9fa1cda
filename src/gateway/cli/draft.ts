import { SlipwayError } from '../../contract/errors';
import { Compute, type Split } from '../../contract/notebook';
import type { TrainRequest } from '../../contract/train-request';
import { counted, formatBytes } from '../../core/format';
import type { IHost } from '../host/host';
import { memoize } from '../io/memo';
import { topOf } from '../io/paths';
import type { IDraft } from '../planning/draft';
import { Planner } from '../planning/planner';
import { burstTarget, type ITargetOptions, openCluster, sourceOf, teamOf } from './options';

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

export function bundleSize(draft: IDraft): string {
  const { count, bytes } = draft.collected.files;
  return `${counted(count, 'file')}, ${formatBytes(bytes)}`;
}
