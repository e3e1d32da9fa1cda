// Runs the named benchmarks, or all. docs/benchmarks.md says what each measures.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findBrowser } from '../scripts/browser.mjs';
import { setUp } from '../scripts/environment.mjs';
import { withTestbed } from '../scripts/testbed.mjs';
import { ENV, main, ROOT, run } from '../scripts/tools.mjs';

const here = (script, env) => run('node', [script], { env });
const onTestbed = (script, env) => withTestbed(inside => inside('node', [script], { env }));
const withBrowser = start => (script, env) =>
  start(script, { ...env, SLIPWAY_TEST_BROWSER: findBrowser() });

const BENCHMARKS = {
  'local-run': here,
  handover: here,
  transfer: here,
  planning: here,
  compile: here,
  preview: here,
  scaling: here,
  'lab-load': withBrowser(here),
  'graph-edit': withBrowser(here),
  'lineage-pan': withBrowser(here),
  'log-scroll': withBrowser(here),
  'first-line': onTestbed,
  'many-artifacts': onTestbed,
  resubmit: onTestbed,
  download: onTestbed,
  'gauge-delay': withBrowser(onTestbed),
  'idle-cost': withBrowser(onTestbed),
  'large-namespace': withBrowser(onTestbed),
  'kfp-step': onPipelines
};

/** It needs a cluster that this machine cannot start. */
function onPipelines(script, env) {
  if (env.KF_PIPELINES_ENDPOINT) {
    here(script, env);
  } else {
    console.log('\nkfp-step is skipped: set KF_PIPELINES_ENDPOINT to a Kubeflow Pipelines.');
  }
}

await main(async () => {
  const all = Object.keys(BENCHMARKS);
  const names = process.argv.length > 2 ? process.argv.slice(2) : all;
  const unknown = names.find(name => !all.includes(name));
  if (unknown) {
    throw new Error(`There is no benchmark "${unknown}"; choose from ${all.join(', ')}.`);
  }
  await setUp({ development: true });
  const { build } = await import('esbuild');
  const failed = [];
  for (const name of names) {
    const outfile = path.join(ROOT, '.cache', 'bench', `${name}.cjs`);
    const entryPoints = [path.join(ROOT, 'bench', `${name}.ts`)];
    const TMPDIR = mkdtempSync(path.join(tmpdir(), 'slipway-'));
    try {
      await build({ entryPoints, outfile, bundle: true, platform: 'node', packages: 'external' });
      BENCHMARKS[name](outfile, { ...ENV, TMPDIR });
    } catch (error) {
      console.error(error.message);
      failed.push(name);
    } finally {
      rmSync(TMPDIR, { recursive: true, force: true });
    }
  }
  if (failed.length) {
    throw new Error(`These did not run to their end: ${failed.join(', ')}.`);
  }
});
