import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Plan } from '../../src/contract/plan';
import { keys } from '../../src/core/store/layout';
import { pin, requireUnpinned, unpin } from '../../src/gateway/artifacts/pins';
import { clean } from '../../src/gateway/cleaning/clean';
import { survey } from '../../src/gateway/cleaning/survey';
import { openLibrary } from '../../src/gateway/lineage/open';
import { deleteRun } from '../../src/gateway/runs/catalogue';
import { StoredRun } from '../../src/gateway/runs/stored-run';
import { putTemplate } from '../../src/gateway/runs/template';
import { putBytes, putJson } from '../../src/gateway/stores/blobs';
import { FolderStore } from '../../src/gateway/stores/folder';
import { LocalTarget } from '../../src/gateway/targets/local';
import { hostOf } from '../support/host';
import { notebook, parameters, step, waitFor } from '../support/notebooks';
import { Project } from '../support/project';

const FILES = {
  'raw.txt': 'raw '.repeat(10_000),
  'flow.ipynb': notebook([
    parameters('word = "a"'),
    step('prepare', 'rows = open("raw.txt").read().upper()\nopen("clean.txt", "w").write(rows)'),
    step('fit', 'open("model.txt", "w").write(word * 1000 + rows[:9])')
  ]),
  'user.ipynb': notebook(['open("out.txt", "w").write(open("model.txt").read()[::-1])'])
};
const original = new Project(FILES);
const host = hostOf(original);
/** `second` reuses the first step of `first`, and `user` reads the model of `second`. */
const ids = { first: '', second: '', user: '' };

async function run(project: Project, ...args: string[]): Promise<string> {
  await project.output('run', ...args);
  return (await project.json('runs'))[0].id;
}

beforeAll(async () => {
  ids.first = await run(original, 'flow.ipynb');
  ids.second = await run(original, 'flow.ipynb', '--reuse', '--param', 'word=b');
  original.write({ 'model.txt': `${'b'.repeat(1000)}RAW RAW R` });
  ids.user = await run(original, 'user.ipynb');
});

/** A copy of that store, with all in it ten days old. */
class Ground {
  readonly project = new Project(FILES);
  readonly target = new LocalTarget({ ...host, home: this.project.home, env: this.project.env });
  readonly store = new FolderStore(path.join(this.project.home, 'store'));
  readonly library = () => openLibrary([this.target]);

  constructor() {
    cpSync(path.join(original.home, 'store'), this.store.uri, { recursive: true });
    this.age(10);
  }

  age(days: number, part = ''): void {
    const then = new Date(Date.now() - days * 24 * 3600_000);
    this.project
      .stored()
      .filter(file => file.includes(part))
      .forEach(file => utimesSync(file, then, then));
  }

  bytes(): number {
    return this.project.stored().reduce((sum, file) => sum + statSync(file).size, 0);
  }

  /** What goes is what was foretold. Returns the runs that are left. */
  async clean(days?: number): Promise<string[]> {
    const [{ space }, before] = [await survey(this.target, this.library(), days), this.bytes()];
    const { pinned, needed, kept, removable } = space;
    expect(pinned.bytes + needed.bytes + kept.bytes + removable.bytes).toBe(before);
    expect(await clean(this.target, this.library, days, () => undefined)).toMatchObject(removable);
    const left = Object.entries(ids).filter(([, id]) =>
      existsSync(path.join(this.store.uri, keys.run(id)))
    );
    return left.map(([name]) => name);
  }

  /** Whether every blob that the plan needs to run again is there. */
  async canRun({ notebook: code, bundle }: Plan): Promise<boolean> {
    const raw = await putBytes(
      new FolderStore(path.join(this.project.top, 'scratch')),
      Buffer.from(FILES['raw.txt'])
    );
    const found = await Promise.all(
      [code, bundle, raw].map(({ sha256 }) => this.store.exists(keys.blob(sha256)))
    );
    return found.every(Boolean);
  }

  async plan(): Promise<Plan> {
    return (await StoredRun.open(this.target, ids.first))!.plan;
  }
}

test('with every run kept, only what no run names goes, and the runs can still be reused', async () => {
  const ground = new Ground();
  const before = ground.bytes();
  const stray = await putBytes(ground.store, Buffer.from('left by a failed submit'));
  expect([await ground.clean(), ground.bytes()]).toEqual([
    ['first', 'second', 'user'],
    before + stray.size
  ]);
  ground.age(2);
  expect([await ground.clean(), ground.bytes()]).toEqual([['first', 'second', 'user'], before]);
  const { stderr } = await ground.project.slipway(
    'run',
    'flow.ipynb',
    '--reuse',
    '--param',
    'word=c'
  );
  expect(stderr).toMatch(/prepare.*reused|reused.*prepare/i);
  expect((await ground.project.json('runs'))[0].state).toBe('succeeded');
});

test('old runs go whole, and leave nothing', async () => {
  const ground = new Ground();
  expect(await ground.clean(30)).toEqual(['first', 'second', 'user']);
  expect(await ground.clean(7)).toEqual([]);
  expect(await ground.store.list(keys.all)).toEqual([]);
});

test('a pin keeps its artifact and all that it came from, until it is removed', async () => {
  const ground = new Ground();
  const id = `${ids.user}.user.1.0.0`;
  await pin(ground.library(), id);
  expect(await ground.clean(1)).toEqual(['first', 'second', 'user']);
  expect(await ground.project.json('artifacts', '--pinned')).toMatchObject([
    { id, name: 'out.txt', isPinned: true }
  ]);
  for (const behind of Object.values(ids)) {
    await expect(requireUnpinned(ground.library(), behind)).rejects.toThrow(
      `The pinned artifact out.txt of ${ids.user} came from`
    );
  }
  await unpin(ground.library(), id);
  await pin(ground.library(), `${ids.first}.fit.1.0.0`);
  expect(await ground.clean(1)).toEqual(['first']);
});

test('a kept run keeps the run whose step it reused', async () => {
  const ground = new Ground();
  ground.age(3, `/${ids.second}/`);
  expect(await ground.clean(7)).toEqual(['first', 'second']);
});

test('a running run keeps what it needs, however old that is', async () => {
  const ground = new Ground();
  const gate = path.join(ground.project.top, 'gate');
  onTestFinished(() => writeFileSync(gate, ''));
  ground.project.write({
    'slow.ipynb': notebook([
      step('first', 'text = "x" * 99999'),
      step('wait', `${waitFor(gate)}\nlen(text)`),
      step('last', 'print(len(text + open("raw.txt").read()))', {}, 'prev:wait')
    ])
  });
  const id = await ground.project.detach('slow.ipynb');
  await expect
    .poll(() => ground.store.exists(keys.start({ run: id, step: 'wait', attempt: 1 })))
    .toBe(true);
  ground.age(10);
  await clean(ground.target, ground.library, 1, () => undefined);
  expect((await ground.project.json('runs')).map((one: { id: string }) => one.id)).toEqual([id]);
  writeFileSync(gate, '');
  expect(await ground.project.output('logs', id, '--follow')).toContain('139999');
});

test('a blob that was reused within a day stays, though no record names it', async () => {
  const ground = new Ground();
  await ground.clean(1);
  const [reused, other] = await Promise.all(
    ['a', 'b'].map(letter => putBytes(ground.store, Buffer.alloc(50_000, letter)))
  );
  ground.age(10);
  await putBytes(ground.store, Buffer.alloc(50_000, 'a'));
  await ground.clean();
  expect(
    await Promise.all([reused, other].map(({ sha256 }) => ground.store.exists(keys.blob(sha256))))
  ).toEqual([true, false]);
  ground.age(2);
  await ground.clean();
  expect(await ground.store.list(keys.all)).toEqual([]);
});

test('what a run reused today stays, though that run was deleted', async () => {
  const ground = new Ground();
  const [{ sha256 }] = await ground.project.json('artifacts', ids.second);
  ground.age(0, `/${ids.second}/`);
  await deleteRun(ground.target, ids.second);
  expect([await ground.clean(1), await ground.store.exists(keys.blob(sha256))]).toEqual([[], true]);
  ground.age(2);
  await ground.clean();
  expect(await ground.store.list(keys.all)).toEqual([]);
});

test.each([
  ['a schedule', { schedule: 'nightly' }, true],
  ['an exported pipeline', {}, true],
  ['a deleted schedule', { schedule: 'gone' }, false],
  ['a Katib experiment', { tuning: { id: 'live', name: 'a', metric: 'loss' } }, true],
  ['a deleted experiment', { tuning: { id: 'gone', name: 'a', metric: 'loss' } }, false],
  ['a deleted run on Pipelines', { run: 'gone-1' }, false]
])('what %s needs', async (_, fields, stays) => {
  const ground = new Ground();
  const plan = { ...(await ground.plan()), warnings: [randomUUID()] };
  const template = await putTemplate(
    ground.store,
    { source: '/flow.ipynb', values: {} },
    plan,
    { kind: 'local' },
    fields
  );
  await ground.store.write(keys.scheduleIndexEntry('nightly'), Buffer.alloc(0));
  await ground.store.write(`${keys.tuningIndex}live`, Buffer.alloc(0));
  ground.age(10);
  expect(await ground.clean(1)).toEqual([]);
  expect([
    await ground.store.exists(keys.blob(template.sha256)),
    await ground.canRun(plan)
  ]).toEqual([stays, stays]);
});

test('a template of a newer version stays, with what it names', async () => {
  const ground = new Ground();
  const { record, plan } = (await StoredRun.open(ground.target, ids.first))!;
  const template = await putJson(ground.store, { version: 2, plan: record.plan });
  ground.age(10);
  expect(await ground.clean(1)).toEqual([]);
  expect([
    await ground.store.exists(keys.blob(template.sha256)),
    await ground.canRun(plan)
  ]).toEqual([true, true]);
});

test('a run whose job was only printed stays until that has started', async () => {
  const ground = new Ground();
  const file = path.join(ground.store.uri, keys.run(ids.user));
  writeFileSync(
    file,
    JSON.stringify({ ...JSON.parse(ground.project.read(file)), staged: true, time: 1 })
  );
  await ground.store.remove(keys.stepFolder(ids.user, 'user'));
  ground.age(10);
  expect(await ground.clean(1)).toEqual(['user']);
});

test('no blob goes while the records of one run cannot be read', async () => {
  const ground = new Ground();
  writeFileSync(
    path.join(ground.store.uri, keys.result({ run: ids.user, step: 'user', attempt: 1 })),
    '{"version": 2}'
  );
  ground.age(10);
  const blobs = await ground.store.list(keys.blobs);
  expect([await ground.clean(1), await ground.store.list(keys.blobs)]).toEqual([['user'], blobs]);
  expect((await survey(ground.target, ground.library())).space.notes).toEqual([
    expect.stringContaining('from a newer version')
  ]);
});

test("another target's runs in the same store stay", async () => {
  const ground = new Ground();
  const file = path.join(ground.store.uri, keys.run(ids.first));
  const place = { kind: 'cluster', namespace: 'team', uid: null };
  writeFileSync(file, JSON.stringify({ ...JSON.parse(ground.project.read(file)), place }));
  ground.age(10);
  expect(await ground.clean(1)).toEqual(['first']);
  expect(await ground.canRun(await ground.plan())).toBe(true);
});
