import { describe, expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import type { SampledGpu, UsageRecord } from '../../contract/records';
import { Gang } from '../../contract/training';
import type { IAttemptRecords } from '../runs/attempt';
import { newestUsage } from '../store/layout';
import { billOf } from './bill';
import { hintsFor } from './hints';
import { joinedFlags } from './joined-flags';
import { footprintOf, linesOf } from './lines';
import { type ISampled, replicaUsage } from './replicas';
import { seriesOf } from './series';

const [GIB, HOUR] = [2 ** 30, 3_600_000];
const COUNT = 60;
const END = COUNT * 10_000;
const all = <T>(value: T) => Array<T>(COUNT).fill(value);

const gpu = (id: string, utilisation: number | null): SampledGpu => ({
  ...{ id, name: 'A100', memoryTotal: 40 * GIB, temperature: 50, power: 90, powerLimit: 400 },
  ...{ utilisation: all(utilisation), utilisationPeak: utilisation },
  ...{ memory: all(GIB), memoryPeak: GIB }
});
const record = (fields: Partial<UsageRecord> = {}): UsageRecord => ({
  ...{ version: 1, since: 0, time: END, isLast: true, spans: all(10_000) },
  ...{ cpu: all(1), cpuSeconds: 600, cpuPeak: 1.1, cpuLimit: null },
  ...{ memory: all(GIB), memoryPeak: 2 * GIB, memoryLimit: null },
  ...{ gpus: [], gpuFault: null },
  ...fields
});
const members = (...records: UsageRecord[]): ISampled[] =>
  records.map((record, member) => ({ attempt: 1, member, record }));
const attempt = (compute: object, fields: object = {}, training?: object) =>
  ({
    attempt: { attempt: 1 },
    run: { place: { kind: 'cluster' } },
    step: {
      compute: Compute.parse(compute),
      training: training ? Gang.parse({ framework: 'tensorflow', processes: 1, ...training }) : null
    },
    result: { outcome: 'succeeded', time: 2 * HOUR },
    ...fields
  }) as IAttemptRecords;
const LOCAL = { run: { place: { kind: 'local' } } };

describe('a replica', () => {
  const step = attempt({ cpu: '500m', memory: '4Gi', gpus: 2 });
  const gpus = [gpu('a', 0), gpu('b', 0.9)];
  const busy = members(record({ isLast: false, memoryLimit: GIB, gpus }));

  test("is flagged while it is live, by its cgroup's limit", () => {
    expect(replicaUsage(step, busy, true, END + 5000)).toMatchObject([
      {
        state: 'live',
        requests: { cpu: 0.5, memory: 4 * GIB, gpus: 2 },
        limits: { cpu: 0.5, memory: GIB },
        means: { cpu: 1, gpu: expect.closeTo(0.45) },
        flags: [{ kind: 'idle-gpu', gpus: 1 }, { kind: 'memory-near-limit' }]
      }
    ]);
  });

  test('knows since when a GPU is idle, though that lies among thinned samples', () => {
    const idle = { ...gpu('a', 0), utilisation: [0.9, 0, ...all(0)] };
    const [spans, time] = [[HOUR, HOUR, ...all(10_000)], 2 * HOUR + END];
    const sampled = members(record({ isLast: false, spans, time, gpus: [gpu('b', 1), idle] }));
    expect(replicaUsage(step, sampled, true, time)[0].flags).toEqual([
      { kind: 'idle-gpu', gpus: 1, since: HOUR }
    ]);
  });

  test('that is silent, ended or never sampled says so, and has no flags', () => {
    const [[stale], [ended], [never]] = [
      replicaUsage(step, busy, true, END + 60_000),
      replicaUsage(step, busy, false, END),
      replicaUsage(step, [], false, END)
    ];
    expect([stale, ended]).toMatchObject([
      { state: 'stale', flags: [] },
      { state: 'ended', flags: [] }
    ]);
    expect(never).toMatchObject({ state: 'unsampled', cpuSeconds: null, peaks: { memory: null } });
  });

  test('adds up the pods that it has had, with a gap between them', () => {
    const records = [record(), record({ since: 2 * END, time: 3 * END, cpu: all(2) })];
    const sampled = records.map(record => ({ attempt: 1, member: 0, record }));
    expect(replicaUsage(step, sampled, false, 0)).toMatchObject([
      { cpuSeconds: 1200, means: { cpu: 1.5 } }
    ]);
    expect(seriesOf(records).cpu).toEqual([1, null, 2].flatMap(all));
  });

  test('flags are joined by kind', () => {
    const idle = (gpus: number, since: number) => ({ kind: 'idle-gpu', gpus, since }) as const;
    const full = (used: number) => ({ kind: 'memory-near-limit', used, limit: 100 }) as const;
    expect(joinedFlags([full(91), idle(1, 5), full(99), idle(2, 3)])).toEqual([
      idle(3, 5),
      full(99)
    ]);
  });
});

describe('a hint', () => {
  const LARGE = { cpu: 8, memory: '32Gi', gpus: 2 };
  const halfUsed = record({ gpus: [gpu('a', 0.9), gpu('b', 0)] });

  test('gives a size that would do for the busiest pod', () => {
    const sampled = members(halfUsed, { ...halfUsed, memoryPeak: 5 * GIB }, record());
    expect(hintsFor(attempt(LARGE, {}, { nodes: 2, parameterServers: 1 }), sampled)).toEqual([
      { resource: 'gpus', asked: 2, used: 1, suggested: '1' },
      { resource: 'cpu', asked: 8, used: 1.1, suggested: '1500m' },
      { resource: 'memory', asked: 32 * GIB, used: 5 * GIB, suggested: '7Gi' }
    ]);
  });

  test.each([
    ['a size that fits', attempt({ cpu: 2, memory: '4Gi' }), record()],
    ['a step that asked for nothing', attempt({}), record()],
    ['GPUs that tell nothing', attempt({ gpus: 1 }), record({ gpus: [gpu('a', null)] })],
    ['GPUs that were not seen', attempt({ gpus: 1 }), record()],
    ['a short step', attempt(LARGE), { ...halfUsed, time: 30_000 }],
    ['samples that broke off', attempt(LARGE), { ...halfUsed, isLast: false }],
    ['a failure', attempt(LARGE, { result: { outcome: 'failed' } }), halfUsed],
    ['a replica without samples', attempt(LARGE, {}, { nodes: 2 }), halfUsed],
    ['this machine', attempt(LARGE, LOCAL), halfUsed]
  ])('is not given for %s', (_, step, one) => {
    expect(hintsFor(step, members(one))).toEqual([]);
  });
});

describe('the bill', () => {
  const bill = (attempts: IAttemptRecords[], sampled: ISampled[] = []) =>
    billOf(attempts, sampled, () => ({ state: 'paused', reason: null }), 9 * HOUR);
  const PRICED = { gpus: 2, price: 3 };
  const start = { time: HOUR };

  test('has each attempt at the price of its place', () => {
    const launch = { burst: { compute: Compute.parse({ gpus: 1, price: 10 }), training: null } };
    expect(bill([attempt(PRICED, { start }), attempt(PRICED, { start, launch })])).toEqual({
      gpuHours: 3,
      cost: 13
    });
  });

  test('leaves out suspensions, and the GPUs that parameter servers do not have', () => {
    const rounds = [1, 5].map(hour => ({ began: hour * HOUR, end: { time: (hour + 1) * HOUR } }));
    const training = attempt(PRICED, { rounds }, { nodes: 2, parameterServers: 1 });
    expect(bill([training])).toEqual({ gpuHours: 8, cost: 18 });
  });

  test('is nothing for a reused step, and unknown without an end or a price', () => {
    expect(bill([attempt(PRICED)])).toEqual({ gpuHours: 0, cost: 0 });
    expect(bill([attempt(PRICED, { start, result: null })])).toEqual({
      gpuHours: null,
      cost: null
    });
    expect(bill([attempt({ gpus: 1 }, { start })])).toEqual({ gpuHours: 1, cost: null });
  });

  test('on this machine counts only the GPUs that there were', () => {
    const sampled = members(record({ gpus: [gpu('a', 1)] }));
    expect(bill([attempt(PRICED, { start, ...LOCAL })], sampled)).toEqual({
      gpuHours: 1,
      cost: null
    });
  });
});

test("the runs' lines are sums with gaps, and do not sag where a pod has yet to report", () => {
  const live = record({ since: 2 * END, time: 3 * END, isLast: false, gpus: [gpu('a', 1)] });
  const footprints = [record(), record({ cpu: all(0.5) }), live].map(footprintOf);
  const lines = linesOf(footprints, { start: 0, step: END, count: 5 }, 3 * END + 9000);
  expect(lines.map(({ metric, values }) => [metric, values])).toEqual([
    ['cpu', [1.5, null, 1, 1, null]],
    ['memory', [2 * GIB, null, GIB, GIB, null]],
    ['gpuMemory', [null, null, GIB, GIB, null]]
  ]);
});

test("only each runner's newest record is read", () => {
  const key = (member: number, since: number, until: number) =>
    `v1/usage/r/s/1/${member}.${1e12 + since}.${1e12 + until}.json`;
  const listed = [key(0, 5, 9), key(0, 1, 2), key(0, 1, 3), key(1, 2, 4), 'v1/usage/r/s/1/other'];
  expect(newestUsage(listed).map(one => one.key)).toEqual([listed[2], listed[3], listed[0]]);
});
