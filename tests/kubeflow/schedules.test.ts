import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { irOf } from '../../src/core/pipelines/api';
import type { IRecurringRun } from '../../src/core/schedules/recurring';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { type CellSpec, notebook, parameters, step, writeFiles } from '../support/notebooks';
import { Project, REPOSITORY } from '../support/project';
import { Scheduler } from '../support/schedules';
import { User } from '../support/user';

const {
  SLIPWAY_TEST_IMAGE: IMAGE,
  KF_PIPELINES_ENDPOINT: ENDPOINT,
  KF_PIPELINES_SA_TOKEN_PATH: TOKEN_FILE
} = process.env;
if (!IMAGE || !ENDPOINT) {
  throw new Error('Set SLIPWAY_TEST_IMAGE and KF_PIPELINES_ENDPOINT; see docs/contributing.md.');
}
const PATIENCE = { timeout: 400_000, interval: 1000 };
const AMBIENT = /^(KUBECONFIG|SLIPWAY_STORE|AWS_.*|KF_PIPELINES_.*|SLIPWAY_PIPELINES_.*)$/;
const env = {
  KUBECONFIG: path.join(homedir(), '.kube', 'config'),
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => AMBIENT.test(name)))
};
const { namespace } = findContext(env);
const project = new Project({}, env);
const user = await User.connect(project, IMAGE);
const schedules = new Scheduler(user.jupyter);
afterAll(() => user.jupyter.stop());

/** Pipelines' own API, as its UI or its SDK would use it. */
async function kfp(method: string, route: string, body?: object) {
  const response = await fetch(`${ENDPOINT}/apis/v2beta1/${route}`, {
    method,
    headers: TOKEN_FILE
      ? { authorization: `Bearer ${readFileSync(TOKEN_FILE, 'utf8').trim()}` }
      : {},
    body: body && JSON.stringify(body)
  });
  const text = await response.text();
  expect(response.status, text).toBe(200);
  return JSON.parse(text);
}

async function partsOf(id: string): Promise<IRecurringRun[]> {
  const { recurringRuns = [] } = await kfp(
    'GET',
    `recurringruns?namespace=${namespace}&page_size=200`
  );
  return recurringRuns.filter((run: IRecurringRun) => run.display_name === id);
}

/** A request that makes the same recurring run once more. */
function copyOf(run: IRecurringRun, changes: object = {}): object {
  const { display_name, description, experiment_id, pipeline_spec, runtime_config, trigger } = run;
  const same = { display_name, description, experiment_id, pipeline_spec, runtime_config, trigger };
  return { ...same, max_concurrency: 1, no_catchup: true, mode: 'ENABLE', ...changes };
}

/** With SLIPWAY_RECORD, keeps replies for src/gateway/schedules/recorded.test.ts. */
function record(scene: string, replies: object): void {
  const trimmed = (key: string, value: unknown) =>
    key === 'pipeline_spec' ? { pipelineInfo: irOf(value as never).pipelineInfo } : value;
  if (process.env.SLIPWAY_RECORD) {
    const text = JSON.stringify(replies, trimmed).replaceAll(project.folder, '/home/jovyan');
    const folder = path.join(REPOSITORY, 'tests/recordings/schedules');
    writeFiles(folder, { [`${scene}.jsonl`]: `${text}\n` });
  }
}

function write(file: string, cells: CellSpec[], image = IMAGE): string {
  project.write({ [file]: notebook(cells, { slipway: { compute: { image } } }) });
  return file;
}

async function create(file: string, request: object) {
  const schedule = await schedules.create(file, request);
  onTestFinished(() => schedules.remove(schedule.id));
  return schedule;
}

const crons = (parts: IRecurringRun[]) => parts.map(p => p.trigger!.cron_schedule!.cron).sort();

test('a recurring run fires, reuses nothing, is recorded, and can be updated', async () => {
  const literal = '{{x}} $(X) [[Index]]';
  const cells = (word: string) => [
    parameters('label = "plain"'),
    step('make', 'x = 21'),
    step('use', `print("${word}", label, x * 2)`)
  ];
  const file = write('nightly.ipynb', cells('first'));
  const values = { label: literal };
  // Its steps could be reused from this run.
  const submit = { path: file, target: 'cluster', engine: 'jobs', parameters: values };
  const earlier = await user.jupyter.call('POST', 'runs', { ...submit, requestId: randomUUID() });
  await expect.poll(() => user.run(earlier.id), PATIENCE).toMatchObject({ state: 'succeeded' });

  const timing = { cron: '* * * * *', zone: 'Asia/Kathmandu' };
  const { id, engine } = await create(file, { ...timing, parameters: values });
  expect(engine).toBe('pipelines');
  expect(await partsOf(id)).toMatchObject([{ max_concurrency: '1', no_catchup: true }]);
  // No review is asked for, so its own pod records it.
  await expect.poll(async () => (await schedules.runs(id)).length, PATIENCE).toBe(1);
  expect(await schedules.act(id, 'disable')).toMatchObject({ enabled: false, next: [] });
  const [first] = await schedules.runs(id);
  const { run_id } = await kfp('GET', `runs/${first.pipelineRun}`);
  record('run', { source: first.source, pipelineRun: run_id, id: first.id });

  // Its run goes on through the update.
  write(file, cells('second'));
  expect((await schedules.get(id)).own!.isOutdated).toBe(true);
  expect(await schedules.act(id, 'update')).toMatchObject({
    id,
    enabled: false,
    lastRun: { id: first.id },
    own: { ...timing, isOutdated: false }
  });
  await expect
    .poll(() => user.run(first.id), PATIENCE)
    .toMatchObject({
      state: 'succeeded',
      steps: [
        { state: 'succeeded', reusedFrom: null },
        { state: 'succeeded', reusedFrom: null }
      ]
    });
  expect(await user.log(first.id)).toBe(`first ${literal} 42\n`);
  await expect
    .poll(() => kfp('GET', `runs/${run_id}`), PATIENCE)
    .toMatchObject({ state: 'SUCCEEDED' });

  // The times that it missed meanwhile are not made up for.
  await expect
    .poll(async () => Date.now() - Date.parse((await partsOf(id))[0].created_at!), PATIENCE)
    .toBeGreaterThan(61_000);
  expect(await schedules.runs(id)).toHaveLength(1);
  const enabled = Date.now();
  await schedules.act(id, 'enable');
  await expect
    .poll(async () => (await schedules.review(), (await schedules.runs(id)).length), PATIENCE)
    .toBe(2);
  const [, second] = await schedules.runs(id);
  const { scheduled_at } = await kfp('GET', `runs/${second.pipelineRun}`);
  expect(Date.parse(scheduled_at)).toBeGreaterThan(enabled - 1000);
  await schedules.act(id, 'disable');
  await expect.poll(() => user.run(second.id), PATIENCE).toMatchObject({ state: 'succeeded' });
  expect(await user.log(second.id)).toBe(`second ${literal} 42\n`);
  expect(await schedules.get(id)).toMatchObject({ problem: null, lastRun: { id: second.id } });

  await expect
    .poll(() => kfp('GET', `runs/${second.pipelineRun}`), PATIENCE)
    .toMatchObject({ state: 'SUCCEEDED' });
  await schedules.remove(id);
  expect([await partsOf(id), (await schedules.runs(id)).length]).toEqual([[], 2]);
}, 1_200_000);

test('a run whose image is bad is given up, recorded and announced once', async () => {
  const file = write('stuck.ipynb', ['1'], 'testbed.invalid/NO_NAME:1');
  const { id } = await create(file, { cron: '* * * * *' });
  await expect
    .poll(async () => (await schedules.get(id)).lastRun, PATIENCE)
    .toMatchObject({ id: null });
  await schedules.act(id, 'disable');
  const announced: object[] = [];
  await expect
    .poll(async () => announced.push(...(await schedules.review()).failures), PATIENCE)
    .toBe(1);
  const [run] = await schedules.runs(id);
  const reason = expect.stringContaining('The image testbed.invalid/NO_NAME:1 cannot be pulled');
  expect(announced).toMatchObject([{ id: run.id, schedule: id, name: 'stuck', reason }]);
  expect((await schedules.review()).failures).toEqual([]);
  expect(await schedules.failures(0)).toMatchObject([{ id: run.id }]);
  // Until it ends there, it keeps all later runs from starting.
  await expect
    .poll(() => kfp('GET', `runs/${run.pipelineRun}`), PATIENCE)
    .toMatchObject({ state: 'FAILED' });
  expect(await user.run(run.id)).toMatchObject({ state: 'failed', reason });
});

test('several recurring runs are one schedule, which can be mended and realigned', async () => {
  const file = write('rare.ipynb', ['1']);
  const timing = { cron: '0 0,12 10 jul *', zone: 'Asia/Kolkata' };
  const request = { ...timing, requestId: randomUUID() };
  const { id, next } = await create(file, request);
  expect((await schedules.create(file, request)).id).toBe(id);
  const made = await partsOf(id);
  expect(crons(made)).toEqual(['0 30 18 9 7 *', '0 30 6 10 7 *']);
  await expect(schedules.create(file, { ...timing, cron: '0 0 1 * *' })).rejects.toThrow(
    'choose a time from 05:30 on'
  );

  await schedules.act(id, 'update');
  const updated = await partsOf(id);
  record('revisions', { made, updated });
  expect(crons(updated)).toEqual(crons(made));
  // As if the update had been interrupted before the old ones were gone.
  await kfp('POST', 'recurringruns', copyOf(made[0]));
  expect((await schedules.get(id)).problem).toContain('may run twice');
  await schedules.review();
  expect(await partsOf(id)).toHaveLength(2);

  await kfp('DELETE', `recurringruns/${updated[0].recurring_run_id}`);
  expect((await schedules.get(id)).problem).toContain('skips some of its times');
  await schedules.act(id, 'disable');
  expect(await schedules.act(id, 'enable')).toMatchObject({ problem: null, next });

  // As if it had been made when the zone's clocks were an hour behind.
  for (const part of await partsOf(id)) {
    const earlier = JSON.stringify(copyOf(part))
      .replace('\\"offset\\":330', '\\"offset\\":270')
      .replace(/"0 30 (\d+) /, (_, hour) => `"0 30 ${Number(hour) + 1} `);
    await kfp('DELETE', `recurringruns/${part.recurring_run_id}`);
    await kfp('POST', 'recurringruns', JSON.parse(earlier));
  }
  expect(await schedules.get(id)).toMatchObject({ drift: 60, next: next.map(t => t + 3_600_000) });
  expect(await schedules.act(id, 'realign')).toMatchObject({ drift: 0, next, enabled: true });
  expect(crons(await partsOf(id))).toEqual(crons(made));
});

test("another tool's recurring run is listed, and can be disabled and deleted", async () => {
  const { id: own } = await create(write('model.ipynb', ['1']), {});
  const start_time = '2099-01-01T00:00:00Z';
  const trigger = { periodic_schedule: { interval_second: 3600, start_time } };
  const clone = copyOf((await partsOf(own))[0], { display_name: `Clone of ${own}`, trigger });
  const { recurring_run_id: id } = await kfp('POST', 'recurringruns', clone);
  onTestFinished(() => schedules.remove(id));

  const pages = [await schedules.list('limit=1'), await schedules.list('limit=1&offset=1')];
  expect(pages[0].hasMore).toBe(true);
  expect(pages.map(page => page.schedules[0].id).sort()).toEqual([id, own].sort());
  const theirs = await schedules.get(id);
  expect(theirs).toMatchObject({ own: null, enabled: true, expressions: ['@every 3600s'] });
  expect(theirs.next[0]).toBe(Date.parse(start_time) + 3_600_000);
  await expect(schedules.act(id, 'update')).rejects.toThrow('knows no notebook');
  await schedules.act(id, 'disable');
  expect(await kfp('GET', `recurringruns/${id}`)).toMatchObject({ status: 'DISABLED' });
  await schedules.remove(id);
  await expect(schedules.get(id)).rejects.toThrow('404');
});
