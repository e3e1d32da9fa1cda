// Runs one tier of tests, setting up what it needs: `default`, `cluster`, `kubeflow` or `long`.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findBrowser } from './browser.mjs';
import { setUp } from './environment.mjs';
import { withTestbed } from './testbed.mjs';
import { ENV, main, run } from './tools.mjs';

const TIERS = {
  default(options) {
    run('pytest', ['--quiet', 'tests/python'], options);
    run('vitest', ['run', '--project=unit', '--project=local'], options);
    run('playwright', ['test', '--config=ui-tests', '--project=local'], withBrowser(options));
  },
  cluster(options) {
    const inBrowser = withBrowser(options);
    withTestbed(inside => {
      inside('vitest', ['run', '--project=cluster'], options);
      inside('vitest', ['run', '--project=cluster-alone', '--maxWorkers=1'], options);
      inside('playwright', ['test', '--config=ui-tests', '--project=cluster'], inBrowser);
    });
  },
  kubeflow(options) {
    run('vitest', ['run', '--project=kubeflow', '--maxWorkers=1'], options);
  },
  long(options) {
    run('vitest', ['run', '--project=unit'], { env: { ...options.env, PROPERTY_RUNS: '20000' } });
    run('vitest', ['run', '--project=local', 'generated'], {
      env: { ...options.env, GENERATED_NOTEBOOKS: '40' }
    });
    run('vitest', ['run', '--project=long', '--maxWorkers=1'], withBrowser(options));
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
