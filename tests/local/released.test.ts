import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { PLUGIN_ID } from '../../src/contract/settings';
import { writeFiles } from '../support/notebooks';
import { Project, REPOSITORY } from '../support/project';
import { currentSurface, NEEDS, type Surface } from '../support/surface';

const RELEASED = path.join(REPOSITORY, 'tests/recordings/released');
/** The name of a folder there, into which today's surface and a run are written. */
const RECORD = process.env.SLIPWAY_RECORD_RELEASE;

const read = (release: string, file: string) =>
  readFileSync(path.join(RELEASED, release, file), 'utf8');
const write = (file: string, value: object) =>
  writeFileSync(path.join(RELEASED, RECORD!, file), `${JSON.stringify(value, null, 2)}\n`);

/** With the notebook and the settings that were saved with that release. */
function projectOf(release: string): Project {
  const project = new Project({
    'saved.ipynb': read(release, 'saved.ipynb'),
    'prices.csv': 'price\n3\n4\n'
  });
  const settings = `.jupyter/lab/user-settings/${PLUGIN_ID.replace(':', '/')}.jupyterlab-settings`;
  writeFiles(project.env.HOME!, { [settings]: read(release, 'plugin.jupyterlab-settings') });
  return project;
}

/** All that the command line tells of the store's only run. Its folder is in the URIs. */
async function told(project: Project) {
  const runs = await project.json('runs');
  const artifacts = await project.json('artifacts', runs[0].id);
  const lineage = await project.json('lineage', artifacts.at(-1).id);
  const log = await project.output('logs', runs[0].id);
  return JSON.parse(JSON.stringify({ runs, log, artifacts, lineage }).replaceAll(project.home, ''));
}

test.runIf(RECORD)('a release is recorded', async () => {
  const project = projectOf(RECORD!);
  write('surface.json', await currentSurface(project));
  write('plan.json', await project.json('plan', 'saved.ipynb'));
  await project.output('run', 'saved.ipynb', '--param', 'factor=3');
  const store = path.join(project.home, 'store');
  const files = project
    .stored()
    .filter(file => file.startsWith(`${store}/`) && !file.includes('/cache/'));
  const contents = files.sort().map(file => {
    const bytes = readFileSync(file);
    const isRecord = file.endsWith('.json');
    const content = isRecord
      ? bytes.toString().replaceAll(`"${hostname()}"`, '"host"')
      : bytes.toString('base64');
    return [path.relative(store, file), content];
  });
  write('store.json', Object.fromEntries(contents));
  const all = await told(project);
  expect(all.runs).toMatchObject([{ state: 'succeeded' }]);
  write('told.json', all);
});

describe.skipIf(RECORD).each(readdirSync(RELEASED))('what release %s', release => {
  test('offered to programs is still there, and asks for nothing new', async () => {
    const before: Surface = JSON.parse(read(release, 'surface.json'));
    const now = await currentSurface(new Project());
    const lacking = (some: string, all = '') =>
      some.split(' ').filter(name => name && !all.split(' ').includes(name));
    const breaks = Object.entries(before).flatMap(([part, names]) => {
      if (!(part in now)) {
        return `${part}: gone`;
      }
      const changed = part.endsWith(NEEDS) ? lacking(now[part], names) : lacking(names, now[part]);
      return changed.map(name => `${part}: ${name}`);
    });
    expect(breaks).toEqual([]);
  });

  test('saved in a notebook and in the settings plans as it did', async () => {
    const { steps } = JSON.parse(read(release, 'plan.json'));
    expect((await projectOf(release).json('plan', 'saved.ipynb')).steps).toMatchObject(steps);
  });

  test('stored of a run opens whole, and its steps are reused or run again', async () => {
    const project = projectOf(release);
    const stored = Object.entries<string>(JSON.parse(read(release, 'store.json')));
    const files = stored.map(([key, text]) => [
      key,
      key.endsWith('.json') ? text : Buffer.from(text, 'base64')
    ]);
    writeFiles(path.join(project.home, 'store'), Object.fromEntries(files));
    const before = JSON.parse(read(release, 'told.json'));
    expect(await told(project)).toMatchObject(before);
    expect(await project.output('run', 'saved.ipynb', '--param', 'factor=3', '--reuse')).toBe(
      before.log
    );
  });
});
