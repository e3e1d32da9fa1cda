// Runs the named benchmarks, or all. docs/benchmarks.md says what each measures.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findBrowser } from '../scripts/browser.mjs';
import { setUp } from '../scripts/environment.mjs';
import { withTestbed } from '../scripts/testbed.mjs';
import { ENV, main, ROOT, run } from '../scripts/tools.mjs';

function withBrowserAndTestbed(script, env) {
  const options = { env: { ...env, SLIPWAY_TEST_BROWSER: findBrowser() } };
  withTestbed(inside => inside('node', [script], options));
}

const BENCHMARKS = {
  'local-run': (script, env) => run('node', [script], { env }),
  handover: (script, env) => run('node', [script], { env }),
  transfer: (script, env) => run('node', [script], { env }),
  planning: (script, env) => run('node', [script], { env }),
  compile: (script, env) => run('node', [script], { env }),
  preview: (script, env) => run('node', [script], { env }),
  'kfp-step': (script, env) => run('node', [script], { env }),
  'lab-load': (script, env) =>
    run('node', [script], { env: { ...env, SLIPWAY_TEST_BROWSER: findBrowser() } }),
  'graph-edit': (script, env) =>
    run('node', [script], { env: { ...env, SLIPWAY_TEST_BROWSER: findBrowser() } }),
  'first-line': (script, env) => withTestbed(inside => inside('node', [script], { env })),
  'many-artifacts': (script, env) => withTestbed(inside => inside('node', [script], { env })),
  resubmit: (script, env) => withTestbed(inside => inside('node', [script], { env })),
  download: (script, env) => withTestbed(inside => inside('node', [script], { env })),
  'lineage-pan': (script, env) =>
    run('node', [script], { env: { ...env, SLIPWAY_TEST_BROWSER: findBrowser() } }),
  scaling: (script, env) => run('node', [script], { env }),
  'log-scroll': (script, env) =>
    run('node', [script], { env: { ...env, SLIPWAY_TEST_BROWSER: findBrowser() } }),
  'gauge-delay': withBrowserAndTestbed,
  'idle-cost': withBrowserAndTestbed,
  'large-namespace': withBrowserAndTestbed
};

/** That one needs a cluster with Kubeflow Pipelines. */
const USUAL = Object.keys(BENCHMARKS).filter(name => name !== 'kfp-step');

await main(async () => {
  await setUp({ development: true });
  const { build } = await import('esbuild');
  const TMPDIR = mkdtempSync(path.join(tmpdir(), 'slipway-'));
  try {
    for (const name of process.argv.length > 2 ? process.argv.slice(2) : USUAL) {
      const outfile = path.join(ROOT, '.cache', 'bench', `${name}.cjs`);
      await build({
        entryPoints: [path.join(ROOT, 'bench', `${name}.ts`)],
        outfile,
        bundle: true,
        platform: 'node',
        packages: 'external'
      });
      BENCHMARKS[name](outfile, { ...ENV, TMPDIR });
    }
  } finally {
    rmSync(TMPDIR, { recursive: true, force: true });
  }
});
