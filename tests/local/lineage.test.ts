import { execFileSync } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import type { Item, ItemPage, Lineage } from '../../src/contract/artifacts';
import { edgesOf } from '../support/graphs';
import { Jupyter } from '../support/jupyter';
import { notebook, parameters, step } from '../support/notebooks';
import { Project } from '../support/project';

const RAW = 'x,y\n'.padEnd(100, '1,2\n');
const project = new Project({ 'raw.csv': RAW, 'unread.csv': 'a', '../volume/rates.txt': '3' });
const FLOW = [
  parameters('scale = 2\nother = "unread.csv"'),
  step(
    'prepare',
    'rows = open("raw.csv").read()\ncount = len(rows)\nopen("clean.csv", "w").write(rows * 2)'
  ),
  step('fit', `rate = int(open("${project.top}/volume/rates.txt").read())`, {
    outputs: { weights: true }
  }),
  'weights = [len(open("clean.csv").read()) * scale * rate] * 40',
  step('score', 'accuracy = weights[0] / count\nopen("report.txt", "w").write(str(accuracy))'),
  { source: 'print(accuracy)', tags: ['pipeline-metrics'] }
];
const sha256 = (text: string) => createHash('sha256').update(text).digest('hex');
const git = (...args: string[]) =>
  execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@test.invalid', ...args], {
    cwd: project.folder,
    encoding: 'utf8'
  }).trim();

let jupyter: Jupyter;
/** By the order in which they ran. */
const runs: string[] = [];
const nameOf = ({ name, run }: Item) =>
  run ? `${name}@${runs.indexOf(run.id)}` : path.basename(name);
const list = (query = ''): Promise<ItemPage> => jupyter.call('GET', `artifacts?${query}`);
const find = async (name: string) =>
  (await list('limit=200')).items.find(one => nameOf(one) === name)!;
const lineage = async (name: string) =>
  edgesOf(await jupyter.call('GET', `artifacts/${(await find(name)).id}/lineage`), nameOf);

async function run(at: string, request: object = {}): Promise<void> {
  const { id } = await jupyter.call('POST', 'runs', {
    requestId: randomUUID(),
    path: at,
    ...request
  });
  runs.push(id);
  const state = async () => (await jupyter.call('GET', `runs/${id}`)).state;
  await vi.waitFor(async () => expect(await state()).toBe('succeeded'), {
    timeout: 60_000,
    interval: 200
  });
}

async function save({ id }: Item, folder: string): Promise<string> {
  const requestId = randomUUID();
  await jupyter.call('POST', `artifacts/${id}/save`, { folder, requestId });
  await expect
    .poll(async () => (await jupyter.call('GET', `savings/${requestId}`)).path)
    .not.toBeNull();
  return (await jupyter.call('GET', `savings/${requestId}`)).path;
}

/** Until the test ends. */
function spoil(file: string, content: string | null): void {
  const before = readFileSync(file);
  onTestFinished(() => writeFileSync(file, before));
  return content === null ? rmSync(file) : writeFileSync(file, content);
}

beforeAll(async () => {
  project.write({ 'flow.ipynb': notebook(FLOW) });
  git('init', '--quiet', '--initial-branch=work');
  git('add', '.');
  git('commit', '--quiet', '--message=first');
  jupyter = await Jupyter.start(project);
  await run('flow.ipynb');
  await run('flow.ipynb', { reuse: true, parameters: { scale: '5' } });
});
afterAll(() => jupyter.stop());

test('artifacts are listed by run, and filtered', async () => {
  const names = async (query: string) => (await list(query)).items.map(nameOf);
  expect(
    (await list(`run=${runs[0]}`)).items.map(({ name, kind, step }) => [name, kind, step])
  ).toEqual([
    ['metrics', 'metrics', 'score'],
    ['report.txt', 'file', 'score'],
    ['weights', 'value', 'fit'],
    ['clean.csv', 'dataset', 'prepare'],
    [`${runs[0]}.ipynb`, 'notebook', null]
  ]);
  expect(await names('kind=dataset')).toEqual(['clean.csv@1', 'clean.csv@0']);
  expect(await names(`search=ACCURACY ${runs[0]}`)).toEqual(['metrics@0']);
  expect(await names('notebook=flow.ipynb&kind=value')).toEqual(['weights@1', 'weights@0']);
  expect(await names('search=scale=5 report')).toEqual(['report.txt@1']);
  expect(await names('notebook=other.ipynb')).toEqual([]);
  expect(
    (await list(`kind=execution&run=${runs[1]}`)).items.map(({ name, state }) => [name, state])
  ).toEqual([
    ['score', 'succeeded'],
    ['fit', 'succeeded'],
    ['prepare', 'reused']
  ]);
  expect(await project.json('artifacts')).toEqual((await list()).items);
});

test.each([1, 3, 5])('pages of %i give each artifact once', async limit => {
  const found: Item[] = [];
  for (let cursor: string | null = ''; cursor !== null;) {
    const page: ItemPage = await list(`limit=${limit}&cursor=${cursor}`);
    found.push(...page.items);
    cursor = page.next;
  }
  expect(found).toEqual((await list()).items);
});

test('lineage follows what each step really read', async () => {
  expect(await lineage('report.txt@0')).toEqual([
    'clean.csv@0 > fit@0',
    'fit@0 > weights@0',
    'prepare@0 =count> score@0',
    'prepare@0 > clean.csv@0',
    'rates.txt > fit@0',
    'raw.csv > prepare@0',
    'score@0 > report.txt@0',
    'weights@0 > score@0'
  ]);
  const { id, name } = await find('report.txt@0');
  const printed: Lineage = await project.json('lineage', id);
  expect(printed.nodes[0]).toMatchObject({ id, name });
  expect(printed).toEqual(await jupyter.call('GET', `artifacts/${id}/lineage`));
  expect(await project.output('lineage', id)).toMatch(
    /^report\.txt .*\nComes from:\n {2}score .*\n {4}prepare .* by count\n {6}raw\.csv /
  );
});

test('a reused step leads to its true producer, and back', async () => {
  expect(await lineage('weights@1')).toEqual(
    expect.arrayContaining([
      'raw.csv > prepare@0',
      'prepare@0 =reused> prepare@1',
      'clean.csv@1 > fit@1'
    ])
  );
  expect(await lineage('clean.csv@0')).toEqual(
    expect.arrayContaining(['clean.csv@0 =reused> clean.csv@1', 'score@1 > report.txt@1'])
  );
  const { origin } = await jupyter.call(
    'GET',
    `artifacts/${(await find('clean.csv@1')).id}/origin`
  );
  expect([nameOf(origin.execution), origin.parameters.scale]).toEqual(['prepare@0', '2']);
});

test('an origin has the cells, parameters, packages, input hashes and commit', async () => {
  const { origin } = await jupyter.call('GET', `artifacts/${(await find('weights@1')).id}/origin`);
  const pandas = execFileSync(
    'python',
    ['-c', 'import importlib.metadata as m; print(m.version("pandas"))'],
    { env: project.env }
  );
  expect(origin).toMatchObject({
    path: 'flow.ipynb',
    cell: 3,
    cells: [
      { index: 0, step: null },
      { index: 2, step: 'fit' },
      { index: 3, source: FLOW[3] }
    ],
    parameters: { scale: '5' },
    image: null,
    packages: { pandas: pandas.toString().trim() },
    git: { commit: git('rev-parse', 'HEAD'), branch: 'work', isChanged: false }
  });
  expect(origin.inputs).toContainEqual({
    name: 'clean.csv',
    from: 'prepare',
    hash: sha256(RAW + RAW)
  });
});

test('saving replaces nothing, makes no second copy, and stays under the root', async () => {
  const [first, second] = await Promise.all(['report.txt@0', 'report.txt@1'].map(find));
  expect([await save(first, 'a b'), await save(second, 'a b'), await save(first, 'a b')]).toEqual([
    'a b/report.txt',
    'a b/report-2.txt',
    'a b/report.txt'
  ]);
  expect([project.read('a b/report.txt'), project.read('a b/report-2.txt')]).toEqual([
    '12.0',
    '30.0'
  ]);
  expect(JSON.parse(project.read(await save(await find('metrics@0'), 'a b')))).toEqual({
    accuracy: 12
  });
  await expect(save(first, '../out')).rejects.toThrow(/403.*outside the Jupyter server's root/);
  await expect(save(first, 'raw.csv')).rejects.toThrow(/400 It cannot be saved in \/raw.csv/);
  const download = await jupyter.fetch('GET', `artifacts/${first.id}/content`);
  expect([download.headers.get('content-disposition'), await download.text()]).toEqual([
    "attachment; filename*=UTF-8''report.txt",
    '12.0'
  ]);
});

test('a missing or damaged object spoils only itself, and leaves no half file', async () => {
  const [report, clean] = await Promise.all(['report.txt@0', 'clean.csv@0'].map(find));
  spoil(fileURLToPath(report.uri!), null);
  spoil(fileURLToPath(clean.uri!), 'x'.repeat(clean.size!));
  await expect(jupyter.call('GET', `artifacts/${report.id}/preview`)).rejects.toThrow(
    /404.*is missing from the store/
  );
  await expect(jupyter.call('GET', `artifacts/${clean.id}/preview`)).rejects.toThrow(
    /400.*is damaged/
  );
  await expect(save(clean, 'broken')).rejects.toThrow(/400.*is damaged/);
  expect(readdirSync(path.join(project.folder, 'broken'))).toEqual([]);
  expect(await lineage('report.txt@0')).toHaveLength(8);
});

test.each([
  ['steps/fit/1/0/result.json', '{"version": 2}', 'from a newer version', 'fit', 9],
  ['run.json', '{', 'is damaged', null, 5]
])('a bad %s spoils only its own row', async (key, content, message, spoilt, sound) => {
  spoil(path.join(project.home, 'store/v1/runs', runs[0], key), content);
  const items: Item[] = await project.json('artifacts');
  expect(items.filter(({ problem }) => problem)).toMatchObject([
    { step: spoilt, run: { id: runs[0] }, problem: expect.stringContaining(message) }
  ]);
  expect(items.filter(({ problem }) => !problem)).toHaveLength(sound);
  const { nodes }: Lineage = await project.json('lineage', items[0].id);
  expect(nodes.map(({ name }) => name)).toContain('raw.csv');
});

test.each([
  [['lineage', 'flow-none.a.1.0.0'], 'There is no artifact flow-none.a.1.0.0'],
  [['lineage', '../x'], 'There is no artifact ../x'],
  [['lineage', 'flow-none'], 'can only be the id of a run'],
  [['artifacts', 'flow-none'], 'There is no run flow-none'],
  [['artifacts', '--limit', 'many'], 'give a whole number']
])('%j is refused', async (args, message) => {
  expect(await project.slipway(...args)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(message)
  });
});

test("a run that reads another's artifact is linked to it, both ways", async () => {
  const saved = await save(await find('clean.csv@0'), 'got');
  project.write({
    // Copied by hand, under another name; and a file so small that its likeness means nothing.
    'mine.pkl': readFileSync(fileURLToPath((await find('weights@1')).uri!)),
    'level.txt': '12.0',
    'user.ipynb': notebook([
      `import shutil\nsizes = [len(open(name, "rb").read()) for name in ("${saved}", "mine.pkl", "level.txt")]`,
      'shutil.copy("raw.csv", "again.csv")'
    ])
  });
  await run('user.ipynb');
  const upstream = await lineage('again.csv@2');
  expect(upstream.filter(edge => edge.endsWith('user@2'))).toEqual([
    'clean.csv@0 =got/clean.csv> user@2',
    'level.txt > user@2',
    'raw.csv > user@2',
    'weights@1 =mine.pkl> user@2'
  ]);
  expect(upstream).toContain('raw.csv > prepare@0');
  expect(await lineage('weights@1')).toContain('user@2 > again.csv@2');
  expect(await lineage('weights@0')).not.toContain('user@2 > again.csv@2');

  // A run that only copied the raw data is not where that came from.
  await run('user.ipynb');
  const { nodes }: Lineage = await project.json('lineage', (await find('again.csv@3')).id);
  const raw = nodes.find(({ name }) => name === 'raw.csv')!;
  expect(nodes.map(nameOf)).not.toContain('again.csv@2');
  expect(
    edgesOf(await jupyter.call('GET', `artifacts/${raw.id}/lineage?expand=downstream`), nameOf)
  ).toEqual(['raw.csv > prepare@0', 'raw.csv > user@2', 'raw.csv > user@3']);
});

test('what a failed step made says so, and a pin keeps its run from being deleted', async () => {
  project.write({ 'fails.ipynb': notebook(['open("half.txt", "w").write("x")', '1 / 0']) });
  await project.slipway('run', 'fails.ipynb');
  const [half] = (await list('search=failed half')).items;
  expect(half).toMatchObject({ name: 'half.txt', state: 'failed' });
  await jupyter.call('POST', `artifacts/${half.id}/pin`);
  await expect(jupyter.call('DELETE', `runs/${half.run!.id}`)).rejects.toThrow(
    /409 The pinned artifact half.txt/
  );
  await jupyter.call('DELETE', `artifacts/${half.id}/pin`);
  await jupyter.call('DELETE', `runs/${half.run!.id}`);
  expect((await list('search=half')).items).toEqual([]);
});
