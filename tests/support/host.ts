import { execFileSync } from 'node:child_process';
import type { IHost } from '../../src/gateway/host/host';
import { bursts } from '../../src/gateway/host/read';
import { type Project, PYTHON } from './project';

const ASK =
  'from jupyterlab_slipway.launch import gateway_environment as e; print(e()["SLIPWAY_HOST"])';

/** What a gateway that was started in this project would know, for calling its code directly. */
export function hostOf({ folder, env, home }: Project): IHost {
  const described = execFileSync(PYTHON, ['-c', ASK], { cwd: folder, env, encoding: 'utf8' });
  return { ...JSON.parse(described), home, env, bursts };
}
