// Runs one tier of tests, setting up what it needs: `default`, `cluster`, `kubeflow` or `long`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findBrowser } from './browser.mjs';
import { setUp } from './environment.mjs';
import { withTestbed } from './testbed.mjs';
import { ENV, main, run } from './tools.mjs';

/** Tests of the local and cluster tiers that are tagged `long` run with the long tier instead. */
const USUAL = { vitest: '--tags-filter=!long', playwright: '--grep-invert=@long' };
const LONG = { vitest: '--tags-filter=long', playwright: '--grep=@long' };
const playwright = (project, filter) => [
  'test',
  '--config=ui-tests',
  `--project=${project}`,
  filter.playwright
];

const TIERS = {
  default(options) {
    run('pytest', ['--quiet', 'tests/python'], options);
    run('vitest', ['run', '--project=unit', '--project=local', USUAL.vitest], options);
    run('playwright', playwright('local', USUAL), withBrowser(options));
  },
  cluster(options) {
    const inBrowser = withBrowser(options);
    withTestbed(inside => {
      // Much of their time goes into waiting for pods.
      inside('vitest', ['run', '--project=cluster', '--maxWorkers=3', USUAL.vitest], options);
      inside('vitest', ['run', '--project=cluster-alone', '--maxWorkers=1', USUAL.vitest], options);
      inside('playwright', playwright('cluster', USUAL), inBrowser);
    });
  },
  kubeflow(options) {
    run('vitest', ['run', '--project=kubeflow', '--maxWorkers=1'], options);
    run('playwright', playwright('kubeflow', USUAL), withBrowser(options));
  },
  long(options) {
    const inBrowser = withBrowser(options);
    run('vitest', ['run', '--project=unit'], { env: { ...options.env, PROPERTY_RUNS: '20000' } });
    run('vitest', ['run', '--project=local', 'generated'], {
      env: { ...options.env, GENERATED_NOTEBOOKS: '40' }
    });
    run('vitest', ['run', '--project=local', LONG.vitest], options);
    run('playwright', playwright('local', LONG), inBrowser);
    run('vitest', ['run', '--project=long', '--maxWorkers=1'], inBrowser);
    withTestbed(inside => {
      run('testbed/install-long.sh', []);
      inside('vitest', ['run', '--project=cluster', LONG.vitest], options);
      inside('playwright', playwright('cluster', LONG), inBrowser);
      inside('vitest', ['run', '--project=cluster-alone', '--maxWorkers=1', LONG.vitest], options);
    });
  }
};

function withBrowser({ env }) {
  return { env: { ...env, SLIPWAY_TEST_BROWSER: findBrowser() } };
}

await main(async () => {
  await setUp({ development: true });
  const TMPDIR = mkdtempSync(path.join(tmpdir(), 'slipway-'));
  try {
    TIERS[process.argv[2] ?? 'default']({ env: { ...ENV, TMPDIR } });
  } finally {
    rmSync(TMPDIR, { recursive: true, force: true, maxRetries: 3 });
  }
});
