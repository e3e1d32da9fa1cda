import { realpath } from 'node:fs/promises';
import path from 'node:path';
import { CONTEXT_PREFIX } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import { RunId } from '../../contract/records';
import { TargetName } from '../../contract/runs';
import type { IHost } from '../host/host';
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

export async function openCluster(host: IHost, options: ITargetOptions) {
  return new (await import('../targets/cluster/cluster')).ClusterTarget(host, options);
}

/** The path by which a run's records name this notebook. */
export async function sourceOf(notebook: string): Promise<string> {
  const folder = await realpath(path.dirname(notebook)).catch(() => path.resolve(notebook, '..'));
  return path.join(folder, path.basename(notebook));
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
