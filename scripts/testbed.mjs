import path from 'node:path';
import { builtWheel } from './environment.mjs';
import { ROOT, run } from './tools.mjs';

const CLUSTER = '0';
const UPSTREAM = process.env.SLIPWAY_UPSTREAM ?? path.join(ROOT, '..', 'shared', 'upstream');

/** Start a fresh cluster, give `work` a way to run commands on its network, and stop it again. */
export function withTestbed(work) {
  const cluster = (action, args = [], options = {}) =>
    run('testbed/cluster.sh', [action, CLUSTER, ...args], options);
  run('testbed/install.sh', []);
  cluster('down');
  try {
    cluster('up');
    run('testbed/kubeflow.sh', [CLUSTER, UPSTREAM, builtWheel()]);
    return work((command, args, options) => cluster('exec', [command, ...args], options));
  } finally {
    cluster('down');
  }
}
