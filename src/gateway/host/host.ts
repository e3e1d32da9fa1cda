import path from 'node:path';
import * as z from 'zod';
import type { IPerformer, ITarget } from '../targets/target';

export const Described = z.object({
  python: z.string(),
  bundled: z.string(),
  dataFolder: z.string(),
  kernelFolders: z.array(z.string()),
  userSettings: z.string(),
  appSettings: z.string()
});

/** The Jupyter installation that started this process. jupyterlab_slipway/launch.py describes it. */
export interface IHost extends z.infer<typeof Described> {
  /** The local state folder. */
  home: string;
  env: NodeJS.ProcessEnv;
  /** Makes what performs the steps that may burst. That is built on runs, so they cannot import it. */
  bursts(home: ITarget): Promise<IPerformer>;
}

/** The environment in which another gateway process finds the same host. */
export function hostEnvironment(host: IHost): NodeJS.ProcessEnv {
  return { ...host.env, SLIPWAY_HOST: JSON.stringify(Described.parse(host)) };
}

export function bundledFile(
  host: IHost,
  name: 'runner.pyz' | 'analysis.pyz' | 'ipython.zip' | 'gateway/main.cjs'
): string {
  return path.join(host.bundled, name);
}
