import { writeFileSync } from 'node:fs';
import { afterAll, expect, test, vi } from 'vitest';
import { deleteRun } from '../../src/gateway/runs/catalogue';
import { describeRun } from '../../src/gateway/runs/detail';
import { StoredRun } from '../../src/gateway/runs/stored-run';
import { Tracker } from '../../src/gateway/runs/tracker';
import { LocalTarget } from '../../src/gateway/targets/local';
import { ActiveRuns } from '../../src/gateway/usage/runs-active';
import { runsLines } from '../../src/gateway/usage/runs-history';
import { describeUsage } from '../../src/gateway/usage/runs-usage';
import { hostOf } from '../support/host';
import { notebook, step, waitFor } from '../support/notebooks';
import { pathWithNvidiaSmi } from '../support/nvidia-smi';
import { Project } from '../support/project';
import { MEBIBYTE, NVIDIA_SMI, uses } from '../support/usage';

const project = new Project();
project.env.PATH = pathWithNvidiaSmi(NVIDIA_SMI, project.env.PATH);
const target = new LocalTarget(hostOf(project));
afterAll(() => project.write({ '../gate': '' }));

const records = () => project.stored().filter(file => file.includes('/v1/usage/'));

test("a run's usage is live, stays when it has ended, and goes with the run", async () => {
  const began = Date.now();
  const held = `${uses(300, 0.5)}\n${waitFor(`${project.top}/gate`)}\ndel held`;
  project.write({
    'n.ipynb': notebook([
      step('short', `${uses(150, 0)}\ndel held`),
      step('long', held, { compute: { gpus: 2 } })
    ])
  });
  const id = await project.detach('n.ipynb');
  const [tracker, activeRuns] = [new Tracker(target, () => undefined), new ActiveRuns()];
  const active = () => activeRuns.read([['local', tracker]]);
  const open = async () => (await StoredRun.open(target, id))!;
  const latest = async () =>
    (await active()).runs[0]?.steps.find(({ name }) => name === 'long')?.replicas[0]?.latest;
  await expect.poll(latest).toMatchObject({
    memory: expect.toSatisfy(bytes => bytes > 300 * MEBIBYTE && bytes < 500 * MEBIBYTE),
    gpus: [
      { id: 'GPU-aaa', utilisation: 0.87, memory: 1024 * MEBIBYTE, power: 250.5 },
      { id: 'GPU-bbb', utilisation: null, memory: null, temperature: 40 }
    ]
  });
  project.write({ '../gate': '' });
  await expect.poll(async () => (await active()).runs).toEqual([]);

  const { steps, series, gpuHours, cost } = await describeUsage(await open(), 'long', 0);
  const [[short], [long]] = steps.map(({ replicas }) => replicas);
  expect(short).toMatchObject({ state: 'ended', latest: { gpus: [] }, gpusMissing: null });
  expect(short.peaks.memory).toBeGreaterThan(150 * MEBIBYTE);
  expect(short.peaks.memory).toBeLessThan(300 * MEBIBYTE);
  expect(long.cpuSeconds).toBeGreaterThan(0.5);
  expect(series!.gpus[0].utilisation).toContainEqual(expect.closeTo(0.87));
  expect(new Set(series!.gpus[1].utilisation)).toEqual(new Set([null]));
  const { runningTime } = await describeRun(await open(), project.folder, 'long');
  expect([gpuHours, cost]).toEqual([expect.closeTo((2 * runningTime!) / 3_600_000, 9), null]);
  await expect(describeUsage(await open(), 'long', 1)).rejects.toThrow('has no replica 1');

  const store = await target.store();
  const length = Date.now() - began;
  const window = { start: began - length, step: length, count: 2 };
  const [cpu, memory, gpuMemory] = await runsLines(target, window);
  expect([cpu, memory, gpuMemory].map(({ values }) => values[0])).toEqual([null, null, null]);
  expect((cpu.values[1]! * length) / 1000).toBeGreaterThan(0.4);
  expect((cpu.values[1]! * length) / 1000).toBeLessThan(short.cpuSeconds! + long.cpuSeconds! + 0.1);
  const [read, list] = [vi.spyOn(store, 'read'), vi.spyOn(store, 'list')];
  await runsLines(target, window);
  expect([read.mock.calls, list.mock.calls]).toEqual([[], [['v1/index/runs/']]]);

  records().forEach(file => writeFileSync(file, '{"version": 1'));
  const unreadable = await describeUsage(await open(), undefined, 0);
  expect(unreadable.series).toBeNull();
  expect(unreadable.steps[0].replicas).toMatchObject([{ state: 'unsampled', cpuSeconds: null }]);
  await deleteRun(target, id);
  expect(records()).toEqual([]);
});

test('with no run active, a followed target is asked nothing', async () => {
  const tracker = new Tracker(target, () => undefined);
  tracker.follow();
  const store = vi.spyOn(target, 'store');
  const answer = new ActiveRuns().read([['local', tracker]]);
  tracker.rest();
  expect(await answer).toEqual({ runs: [], problems: [] });
  expect(store).not.toHaveBeenCalled();
});
