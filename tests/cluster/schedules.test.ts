import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { type CellSpec, notebook, parameters, step } from '../support/notebooks';
import type { Project } from '../support/project';
import { Scheduler } from '../support/schedules';
import { LONG } from '../support/tiers';
import { User } from '../support/user';

let profile: Profile;
let project: Project;
let user: User;
let schedules: Scheduler;
beforeAll(async () => {
  profile = await Profile.create();
  project = profile.project({ 'data.txt': 'as bundled' });
  user = await User.connect(project, IMAGES.plain);
  schedules = new Scheduler(user.jupyter);
});
afterAll(async () => {
  await user.jupyter.stop();
  profile.remove();
});

function write(path: string, cells: CellSpec[], compute: object = {}): string {
  const slipway = { compute: { image: IMAGES.plain, ...compute } };
  project.write({ [path]: notebook(cells, { slipway }) });
  return path;
}

async function create(path: string, request: object = {}) {
  const schedule = await schedules.create(path, request);
  onTestFinished(() => schedules.remove(schedule.id));
  return schedule;
}

/** Makes the job that the CronJob would, without waiting for its time. */
function trigger(id: string, suffix: string): string {
  profile.kubectl('create', 'job', `${id}-${suffix}`, `--from=cronjob/${id}`);
  return `${id}-${suffix}`;
}

test('with no schedule, a review has nothing to say and asks for no other', async () => {
  expect(await schedules.review()).toEqual({ failures: [], againMs: null });
  expect(await schedules.list()).toEqual({ schedules: [], hasMore: false, problems: [] });
});

test('what a CronJob cannot run is refused with the fix, and leaves nothing', async () => {
  const before = profile.leftovers();
  const two = write('two.ipynb', [step('a', 'x = 1'), step('b', 'print(x)')]);
  const fix = 'this has 2; merge them into one, or use a cluster that has Kubeflow Pipelines.';
  expect(await schedules.preview(two)).toMatchObject({
    engine: null,
    refusal: expect.stringContaining(fix)
  });
  await expect(schedules.create(two)).rejects.toThrow(fix);
  const trains = write('trains.ipynb', [step('a', 'import torch', { training: { nodes: 2 } })]);
  await expect(schedules.create(trains)).rejects.toThrow('cannot run distributed training');
  for (const compute of [{ burst: 'rented' }, { overflow: ['rented'] }]) {
    await expect(schedules.create(write('away.ipynb', ['1'], compute))).rejects.toThrow(
      /A CronJob cannot burst the step \S+ to rented/
    );
  }

  const one = write('one.ipynb', ['1'], { secrets: [{ name: 'absent' }] });
  expect(await schedules.preview(one, { cron: '0 0 6 * * *' })).toMatchObject({
    engine: 'jobs',
    timingRefusal: expect.stringContaining('has six fields'),
    refusal: expect.stringContaining('has no Secret "absent"')
  });
  await expect(schedules.create(one, { zone: 'Berlin' })).rejects.toThrow('not a time zone');
  await expect(schedules.create(one)).rejects.toThrow('has no Secret "absent"');
  expect([profile.leftovers(), profile.names('cronjobs')]).toEqual([before, []]);
  expect((await schedules.review()).againMs).toBeNull();
});

test('a CronJob runs the frozen notebook as an ordinary run, until it is updated', async () => {
  const literal = '$(HOME) {{x}} $$';
  const cells = (word: string) => [
    parameters('label = "plain"\ngone = 1'),
    `import os\nprint("${word}", label, os.environ["NOTE"], open("data.txt").read())`
  ];
  const compute = { env: [{ name: 'NOTE', value: literal }] };
  const path = write('nightly.ipynb', cells('first'), compute);
  const timing = { cron: '30 2 29 feb *', zone: 'Europe/Berlin' };
  const request = { ...timing, parameters: { label: literal, gone: '2' }, requestId: 'once' };
  const made = await create(path, request);
  const { id } = made;
  expect(made).toMatchObject({ engine: 'jobs', enabled: true, lastRun: null, own: timing });
  expect(new Date(made.next[0]).toISOString()).toMatch(/-02-29T01:30/);
  expect(made.own!.inputs).toMatchObject({
    frozen: { files: { names: ['data.txt'] }, values: { label: literal, gone: '2' } },
    live: [{ kind: 'image', name: IMAGES.plain }]
  });
  expect((await schedules.create(path, request)).id).toBe(id);
  expect(profile.get('cronjobs').items).toMatchObject([
    { spec: { schedule: '30 2 29 2 *', timeZone: 'Europe/Berlin', concurrencyPolicy: 'Forbid' } }
  ]);

  project.write({ 'data.txt': 'changed' });
  write(path, [parameters('label = "plain"'), cells('second')[1]], compute);
  const first = trigger(id, '1');
  await expect.poll(() => schedules.runs(id)).toMatchObject([{ id: first, state: 'succeeded' }]);
  expect(await user.log(first)).toBe(`first ${literal} ${literal} as bundled\n`);
  expect(await schedules.act(id, 'disable')).toMatchObject({
    enabled: false,
    next: [],
    lastRun: { id: first, state: 'succeeded' },
    own: { isOutdated: true }
  });

  expect(await schedules.act(id, 'update')).toMatchObject({
    id,
    enabled: false,
    own: { ...timing, isOutdated: false, notes: [expect.stringContaining('no longer has gone')] }
  });
  expect((await schedules.act(id, 'enable')).next).toEqual(made.next);
  write(path, [step('a', 'x = 1'), step('b', 'print(x)')]);
  await expect(schedules.act(id, 'update')).rejects.toThrow('runs only one step');

  // A run that is under way outlives its schedule.
  const second = trigger(id, '2');
  await schedules.remove(id);
  await expect
    .poll(async () => (await schedules.runs(id)).map(({ state }) => state))
    .toEqual(['succeeded', 'succeeded']);
  expect(await user.log(second)).toBe(`second ${literal} ${literal} changed\n`);
  expect(profile.names('cronjobs')).toEqual([]);
  await expect(schedules.get(id)).rejects.toThrow('404 There is no schedule');
});

test('a run that fails, even before it has a pod that works, is announced once', async () => {
  const raises = await create(write('raises.ipynb', ['1 / 0']));
  const stuck = await create(write('stuck.ipynb', ['1'], { image: 'testbed.invalid/NO_NAME:1' }));
  const page = await schedules.list('limit=1');
  const rest = await schedules.list('limit=1&offset=1');
  expect([page.hasMore, rest.hasMore]).toEqual([true, false]);
  expect([...page.schedules, ...rest.schedules].map(({ name }) => name).sort()).toEqual([
    'raises',
    'stuck'
  ]);

  const began = Date.now() - 2000;
  const [raised, neverStarted] = [trigger(raises.id, '1'), trigger(stuck.id, '1')];
  const announced: Record<string, string | null>[] = [];
  await expect
    .poll(async () => {
      const { failures } = await schedules.review();
      return announced.push(...failures.map(({ id, reason }) => ({ [id!]: reason })));
    })
    .toBe(2);
  expect(Object.assign({}, ...announced)).toEqual({
    [raised]: expect.stringContaining('ZeroDivisionError'),
    [neverStarted]: expect.stringContaining('The image testbed.invalid/NO_NAME:1 cannot be pulled')
  });
  expect((await schedules.review()).failures).toEqual([]);
  expect(await user.run(neverStarted)).toMatchObject({ state: 'failed', schedule: stuck.id });
  // Its job would have kept all later runs from starting.
  await expect.poll(() => profile.names('jobs')).not.toContain(neverStarted);
  expect((await schedules.get(stuck.id)).lastRun).toMatchObject({ id: neverStarted });
  expect(await schedules.failures(began)).toHaveLength(2);
  expect(await schedules.failures(Date.now() + 1000)).toEqual([]);
});

test('Kubernetes starts it at the time that was shown, in its zone', LONG, async () => {
  const zone = 'Asia/Kathmandu';
  const due = Math.ceil((Date.now() + 20_000) / 60_000) * 60_000;
  const [hour, minute] = new Date(due).toLocaleTimeString('en-GB', { timeZone: zone }).split(':');
  const path = write('timed.ipynb', ['print("on time")']);
  const { id, next } = await create(path, { cron: `${minute} ${hour} * * *`, zone });
  expect(next[0]).toBe(due);
  expect((await schedules.review()).againMs).toBeLessThan(due - Date.now() + 10_000);
  await expect
    .poll(() => schedules.runs(id), { timeout: 200_000 })
    .toMatchObject([{ id: `${id}-${due / 60_000}`, state: 'succeeded' }]);
  expect(await user.log(`${id}-${due / 60_000}`)).toBe('on time\n');
});
