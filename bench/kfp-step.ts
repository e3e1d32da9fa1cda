import { text } from 'node:stream/consumers';
import type { V1Pod } from '@kubernetes/client-node';
import { AMBIENT, KfpRuns } from '../tests/support/kfp-runs';
import { compileTo, compileWithSdk } from '../tests/support/kfp-sdk';
import { notebook, step } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';

const ROUNDS = 5;
const MOST_ADDED_MS = 1000;
const { SLIPWAY_TEST_IMAGE: IMAGE } = process.env;

const EMPTY = `
@dsl.container_component
def empty():
    return dsl.ContainerSpec(${JSON.stringify(IMAGE)}, ["true"])

@dsl.pipeline
def pipeline():
    first = empty().set_caching_options(False)
    empty().set_caching_options(False).after(first)
`;

const MEASURES = [
  'First step, main container',
  'First step, launcher',
  'Second step, main container',
  'Second step, launcher',
  'Whole run, for each step'
];
/** Pipelines' launcher starts the step's command and uploads its artifacts. */
const FROM_LAUNCHER = /^\S+ I\d{4} /;

/** A pod's status has only whole seconds, but Argo and the launcher log as they start and end. */
async function stepTimes({ target: { client } }: KfpRuns, run: string): Promise<number[]> {
  const pods = await client.list<V1Pod>('pods', { labelSelector: `pipeline/runid=${run}` });
  const names = pods.map(pod => pod.metadata!.name!).filter(name => name.includes('-impl-'));
  const query = { container: 'main', timestamps: 'true' };
  const logs = await Promise.all(
    names.map(async name =>
      text(await client.stream('GET', `${client.path('pods', name)}/log`, { query }))
    )
  );
  const span = (lines: string[]) => {
    const times = lines.map(line => Date.parse(line.split(' ')[0]));
    return Math.max(...times) - Math.min(...times);
  };
  // Each begins with its time, so this sorts them by their start.
  return logs.sort().flatMap(log => {
    const lines = log.trim().split('\n');
    return [span(lines), span(lines.filter(line => FROM_LAUNCHER.test(line)))];
  });
}

/** Milliseconds, in the order of MEASURES. */
async function measure(runs: KfpRuns, yaml: string): Promise<number[]> {
  const began = performance.now();
  const { id, state } = await runs.run(yaml);
  const times = [(performance.now() - began) / 2];
  times.unshift(...(await stepTimes(runs, id)));
  if (state !== 'SUCCEEDED' || times.length !== MEASURES.length) {
    throw new Error(`The run ${id} ended as ${state}, or its two pods' logs are gone.`);
  }
  await runs.client.deleteRun(id);
  return times;
}

function quartiles(times: number[]): number[] {
  const sorted = times.toSorted((a, b) => a - b);
  return [0.25, 0.5, 0.75].map(share => Math.round(sorted[Math.round((times.length - 1) * share)]));
}

async function main(): Promise<void> {
  if (!IMAGE) {
    throw new Error('Set SLIPWAY_TEST_IMAGE to an image with Python; see docs/benchmarks.md.');
  }
  const project = new Project(
    { 'n.ipynb': notebook([step('a', 'x = 1'), step('b', 'print(x)')]) },
    AMBIENT
  );
  await compileWithSdk(project, EMPTY);
  await compileTo(project, 'ours.yaml', 'n.ipynb', '--to', 'kfp', '--image', IMAGE);
  const runs = await KfpRuns.connect(project, 'Slipway benchmarks');
  const sides = ['hand-written.yaml', 'ours.yaml'].map(file => ({
    file,
    rounds: [] as number[][]
  }));
  for (let round = 0; round <= ROUNDS; round += 1) {
    for (const { file, rounds } of round % 2 ? sides : sides.toReversed()) {
      const times = await measure(runs, project.read(file));
      rounds.push(...(round ? [times] : []));
    }
  }
  console.log(
    `\nTwo steps on Kubeflow Pipelines (median and quartiles of ${ROUNDS}; target: at most ${MOST_ADDED_MS} ms more)`
  );
  console.log(`  ${''.padEnd(32)}${'Empty container'.padEnd(28)}Slipway`);
  MEASURES.forEach((title, at) => {
    const both = sides.map(({ rounds }) => quartiles(rounds.map(times => times[at])));
    const shown = both.map(([low, median, high]) => `${median} ms (${low} to ${high})`.padEnd(28));
    const added = both[1][1] - both[0][1];
    console.log(
      `  ${title.padEnd(32)}${shown.join('')}${added} ms more, ${added <= MOST_ADDED_MS ? 'met' : 'MISSED'}`
    );
  });
}

void main();
