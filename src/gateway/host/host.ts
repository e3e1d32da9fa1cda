import path from 'node:path';
import * as z from 'zod';

const Described = z.object({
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
}

export function readHost(): IHost {
  const { SLIPWAY_HOST = 'null', ...env } = process.env;
  const described = Described.parse(JSON.parse(SLIPWAY_HOST));
  const home = path.resolve(env.SLIPWAY_HOME || path.join(described.dataFolder, 'slipway'));
  return { ...described, home, env };
}

/** The environment in which another gateway process finds the same host. */
export function hostEnvironment(host: IHost): NodeJS.ProcessEnv {
  return { ...host.env, SLIPWAY_HOST: JSON.stringify(Described.parse(host)) };
}

export function bundledFile(
  host: IHost,
  name: 'runner.pyz' | 'analysis.pyz' | 'ipython.zip'
): string {
  return path.join(host.bundled, name);
}
