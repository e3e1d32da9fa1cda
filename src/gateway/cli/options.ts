import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Compute, Split } from '../../contract/notebook';
import { RunId } from '../../contract/records';
import { TargetName } from '../../contract/runs';
import type { IHost } from '../host/host';
import type { IDraft } from '../planning/draft';
import { Planner } from '../planning/planner';
import { StoredRun } from '../runs/stored-run';
import { targetAt } from '../targets/open';
import type { ITarget } from '../targets/target';

export interface ITargetOptions {
  target: string;
  context?: string;
  namespace?: string;
  json?: boolean;
}

export interface INotebookOptions
  extends ITargetOptions, Partial<Pick<Compute, 'image' | 'cpu' | 'memory' | 'gpus'>> {
  split: Split;
  param?: string[];
  include?: string[];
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

export async function draftFrom(
  host: IHost,
  notebook: string,
  options: INotebookOptions
): Promise<IDraft> {
  const { image, cpu, memory, gpus, param = [], include } = options;
  const given = Object.entries({ image, cpu, memory, gpus }).filter(
    ([, value]) => value !== undefined
  );
  const folder = await realpath(path.dirname(notebook)).catch(() => path.resolve(notebook, '..'));
  const planner = new Planner(host);
  try {
    return await planner.draft({
      file: path.join(folder, path.basename(notebook)),
      root: '/',
      split: options.split,
      parameters: Object.fromEntries(param.map(splitParameter)),
      remote: targetName(options) !== 'local',
      compute: Object.fromEntries(given),
      include
    });
  } finally {
    planner.dispose();
  }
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
