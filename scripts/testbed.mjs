import path from 'node:path';
import { builtWheel } from './environment.mjs';
import { ROOT, run } from './tools.mjs';

const HOME = '0';
/** Plain Kubernetes, to burst to. */
const REMOTE = '7';
const UPSTREAM = process.env.SLIPWAY_UPSTREAM ?? path.join(ROOT, '..', 'shared', 'upstream');

function cluster(action, number, args = [], options = {}) {
  return run('testbed/cluster.sh', [action, number, ...args], options);
}

/** Start fresh clusters, give `work` a way to run commands on home's network, and stop them again. */
export function withTestbed(work) {
  const both = action => [HOME, REMOTE].forEach(number => cluster(action, number));
  run('testbed/install.sh', []);
  both('down');
  try {
    both('up');
    run('testbed/kubeflow.sh', [HOME, UPSTREAM, builtWheel()]);
    run('testbed/rented.sh', [REMOTE]);
    const withRemote = ['testbed/rented.sh', REMOTE];
    return work((command, args, options) =>
      cluster('exec', HOME, [...withRemote, command, ...args], options)
    );
  } finally {
    both('down');
  }
}
