import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { ItemFilter } from '../src/contract/artifacts';
import { WHOLE } from '../src/core/lineage/walk';
import { currentAttempt } from '../src/core/runs/state';
import { indexKeysOf, keys } from '../src/core/store/layout';
import { listItems } from '../src/gateway/artifacts/list';
import { sha256 } from '../src/gateway/io/files';
import { openLibrary } from '../src/gateway/lineage/open';
import { StoredRun } from '../src/gateway/runs/stored-run';
import { LocalTarget } from '../src/gateway/targets/local';
import { S3 } from '../tests/support/cluster';
import { hostOf } from '../tests/support/host';
import { notebook, parameters, step } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { compare, type Side, timed } from './compare';

const SIZES = [100, 10_000];
/** With its table, its model and its executed notebook. */
const IN_SMALL_RUN = 10;
const PAGE = 50;
const FLOW = notebook([
  parameters('count = 0'),
  step('prepare', 'open("clean.csv", "w").write(open("raw.csv").read() * 2)'),
  step('fit', 'open("model.pt", "w").write(open("clean.csv").read()[::-1])'),
  'for n in range(count):\n    open(f"plot-{n}.txt", "w").write(str(n))'
]);

/** A store on S3 with one real run that made so many artifacts. */
async function storeWith(artifacts: number): Promise<Project> {
  const SLIPWAY_STORE = `s3://runs/bench/${sha256(String(Math.random())).slice(0, 8)}`;
  const project = new Project(
    { 'flow.ipynb': FLOW, 'raw.csv': 'x,y\n'.repeat(50) },
    { SLIPWAY_STORE, ...S3 }
  );
  await project.output('run', 'flow.ipynb', '--param', `count=${artifacts - 3}`);
  return project;
}

/** Write its run's records and index keys again under other ids, each a minute older. */
async function repeatRun(project: Project, times: number): Promise<void> {
  const [{ id }] = await project.json('runs');
  const run = (await StoredRun.open(new LocalTarget(hostOf(project)), id))!;
  const { store, record } = run;
  const read = async (key: string) => [key, (await buffer((await store.read(key))!)).toString()];
  const records = await Promise.all((await store.list(keys.runFolder(id))).map(read));
  const attempts = (await run.records()).steps.map(step => currentAttempt(step)!);
  await pLimit(8).map(Array(times).keys(), async nth => {
    const [other, earlier] = [`flow-${nth}`, (nth + 1) * 60_000];
    for (const [key, text] of records) {
      const dated = text.replace(/(?<="time": ?)\d+/, time => String(Number(time) - earlier));
      await store.write(key.replace(id, other), Buffer.from(dated.replaceAll(id, other)));
    }
    const entries = attempts.flatMap(({ attempt, step, result }) =>
      indexKeysOf({ ...attempt, run: other }, step, { ...result!, time: result!.time - earlier })
    );
    for (const key of [keys.runIndexEntry(other, record.time - earlier), ...entries]) {
      await store.write(key, Buffer.alloc(0));
    }
  });
}

async function measure(shape: string, projects: Project[]): Promise<void> {
  const hosts = projects.map(hostOf);
  const models: string[] = [];
  for (const project of projects) {
    models.push((await project.json('artifacts', '--kind', 'model', '--limit', '5')).at(-1).id);
  }
  const sides = (side: (at: number) => Side) =>
    Object.fromEntries(SIZES.map((size, at) => [`${size} artifacts`, side(at)]));
  // A new target knows nothing, and has no connection.
  const library = (at: number) => openLibrary([new LocalTarget(hosts[at])]);
  const wanted = { ...ItemFilter.parse({}), limit: PAGE };
  await compare(
    `${shape}: the first page, as a command`,
    9,
    2,
    sides(at => timed(() => projects[at].json('artifacts', '--limit', `${PAGE}`)))
  );
  await compare(
    `${shape}: a lineage, as a command`,
    9,
    2,
    sides(at => timed(() => projects[at].json('lineage', models[at])))
  );
  await compare(
    `${shape}: the first page, in a running gateway`,
    15,
    2,
    sides(at => timed(() => listItems(library(at), wanted)))
  );
  await compare(
    `${shape}: a lineage, in a running gateway`,
    15,
    2,
    sides(at => timed(() => library(at).lineage(models[at], WHOLE)))
  );
}

async function main(): Promise<void> {
  const [many, one] = [[] as Project[], [] as Project[]];
  for (const size of SIZES) {
    many.push(await storeWith(IN_SMALL_RUN));
    await repeatRun(many.at(-1)!, size / IN_SMALL_RUN - 1);
    one.push(await storeWith(size));
  }
  await measure(`Runs of ${IN_SMALL_RUN} artifacts`, many);
  await measure('One run', one);
}

void main();
