import path from 'node:path';
import { Described, type IHost } from './host';

/** Loaded on demand: a local run should not wait for the Kubernetes client. */
export const bursts: IHost['bursts'] = async home =>
  new (await import('../burst/performer')).Bursts(home);

export function readHost(): IHost {
  const { SLIPWAY_HOST = 'null', ...env } = process.env;
  const described = Described.parse(JSON.parse(SLIPWAY_HOST));
  const home = path.resolve(env.SLIPWAY_HOME || path.join(described.dataFolder, 'slipway'));
  return { ...described, home, env, bursts };
}
