import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { PLUGIN_ID } from '../../src/contract/settings';
import type { Line } from '../../src/contract/usage';
import { windowOf } from '../../src/core/history/window';
import { equalTo } from '../../src/core/prometheus/promql';
import { flagsOf } from '../../src/core/usage/flags';
import { fromPrometheus } from '../../src/gateway/history/from-prometheus';
import type { IHost } from '../../src/gateway/host/host';
import { prometheusChecks } from '../../src/gateway/prometheus/check';
import { openPrometheus, type Prometheus } from '../../src/gateway/prometheus/client';
import { prometheusReadings } from '../../src/gateway/prometheus/pod-readings';
import { findLookback } from '../../src/gateway/prometheus/survey';
import { FilledPrometheus, PASSWORD } from '../support/filled-prometheus';
import { shippedDashboards } from '../support/grafana';
import { hostOf } from '../support/host';
import { writeSettings } from '../support/jupyter';
import { Project } from '../support/project';
import { AWKWARD, CROWD, madeUpSeries, MIB, MINUTE } from '../support/prometheus-series';

const project = new Project();
let now: number;
let server: FilledPrometheus;
let host: IHost;
let prometheus: Prometheus;
let whenEmpty: unknown;

function configure(settings: object = {}): void {
  const working = { prometheusUrl: ` ${server.url}/graph\n`, prometheusCa: server.ca };
  writeSettings(project, PLUGIN_ID, { ...working, ...settings });
}

beforeAll(async () => {
  server = await FilledPrometheus.start();
  host = hostOf(project);
  configure();
  prometheus = (await openPrometheus(host))!;
  whenEmpty = await prometheusChecks(host);
  now = Date.now();
  await server.write(madeUpSeries(now));
});
afterAll(() => server.stop());

const rounded = (value: number | null) => value && Number(value.toFixed(3));

async function read(metric: Line['metric'], namespace: string, seconds = 3600) {
  const lookback = await findLookback(prometheus, equalTo(namespace));
  return fromPrometheus(prometheus, metric, {
    namespace,
    window: windowOf(seconds, now),
    lookback
  });
}

/** Each line's values, in cores or MiB. */
async function lines(...given: Parameters<typeof read>) {
  const found = await read(...given);
  const unit = given[0] === 'cpu' ? 1 : MIB;
  return Object.fromEntries(
    ('lines' in found ? found.lines : []).map(({ of, values }) => [
      of,
      values.map(value => rounded(value && value / unit))
    ])
  );
}

describe('totals', () => {
  test.each([900, 86_400, 604_800])('nothing counts twice over %d s', async seconds => {
    const last = async (metric: Line['metric']) =>
      Object.values(await lines(metric, 'team', seconds)).map(values => values.at(-1));
    expect(await last('cpu')).toEqual([2.5, 4]);
    expect(await last('memory')).toEqual([1024, 2048]);
    // Each device holds another power of two.
    expect(await last('gpuMemory')).toEqual([127]);
  });

  test.each(['cpu', 'memory'] as const)('no pod and NaN are both gaps in %s', async metric => {
    const { namespace: values } = await lines(metric, 'gappy');
    const between = (from: number, to: number) => new Set(values.slice(from * 4, to * 4));
    const steady = new Set([metric === 'cpu' ? 1 : 100]);
    expect(between(3, 19)).toEqual(steady);
    expect(between(23, 49)).toEqual(new Set([null]));
    expect(between(53, 60)).toEqual(steady);
  });

  test('a long step is a mean, in which pods that took turns are not added up', async () => {
    const [cpu, memory] = [
      await lines('cpu', 'turns', 604_800),
      await lines('memory', 'turns', 604_800)
    ];
    expect(cpu.namespace.at(-1)).toBeCloseTo(24 / 30, 1);
    expect(memory.namespace.at(-1)).toBeGreaterThanOrEqual(100);
    expect(memory.namespace.at(-1)).toBeLessThan(150);
  });

  test('the range follows how often samples come', async () => {
    expect(await findLookback(prometheus, equalTo('team'))).toBe(2 * MINUTE);
    expect(await findLookback(prometheus, equalTo('nobody'))).toBe(3 * MINUTE);
  });

  test("a namespace's name stays text", async () => {
    expect((await lines('cpu', AWKWARD)).namespace.at(-1)).toBe(3);
    expect(await lines('cpu', 'te.m')).toEqual({});
  });

  test("the exporter's namespace holds no GPU", async () => {
    expect(await read('gpuMemory', 'gpu-operator')).toMatchObject({
      lines: [],
      missing: { why: 'absent', message: expect.stringContaining('no GPU that a pod') }
    });
  });
});

describe('readings', () => {
  test('each GPU and MIG slice is under its holder, however that is spelled', async () => {
    const pods = (await prometheusReadings(host, 'team'))!;
    const gpus = [...pods].flatMap(([pod, readings]) =>
      readings
        .at(-1)!
        .gpus.map(gpu => [pod, gpu.id, gpu.name, gpu.utilisation, gpu.memory! / MIB].join(', '))
    );
    expect(gpus.sort()).toEqual([
      'legacy, GPU-c, A100, 0.3, 4',
      'legacy, GPU-d, A100, 0.4, 8',
      'mixed, GPU-f, A100, 0.7, 64',
      'renamed, GPU-b, A100, 0.2, 2',
      'sharing, GPU-b, A100, 0.2, 2',
      'sliced, GPU-e/1, A100 MIG 1g.10gb, 0.5, 16',
      'sliced, GPU-e/2, A100 MIG 1g.10gb, 0.6, 32',
      'train, GPU-a, A100, 0.1, 1'
    ]);
    expect(pods.get('train')!.at(-1)).toMatchObject({
      cpu: expect.closeTo(2.5),
      memory: 1024 * MIB,
      gpus: [{ memoryTotal: 10_000 * MIB }]
    });
  });

  test(`of ${CROWD} pods it reads the largest, and finds the small one's idle GPU`, async () => {
    const pods = (await prometheusReadings(host, 'crowd'))!;
    const sizes = [...pods.values()].flatMap(readings => readings.at(-1)!.memory ?? []);
    expect([sizes.length, Math.min(...sizes)]).toEqual([200, CROWD - 200]);
    expect(flagsOf(pods.get('small')!, null)).toMatchObject([{ kind: 'idle-gpu', gpus: 1 }]);
  });
});

test('each Grafana panel shows what its series say', async () => {
  const shown: Record<string, Record<string, number | null>> = {};
  for (const { uid, queries } of shippedDashboards(['team', 'kubeflow'])) {
    for (const { title, legendFormat, query } of queries) {
      const panel = (shown[`${uid.replace('slipway-', '')}: ${title}`] ??= {});
      for (const { labels, value } of await prometheus.instant(query)) {
        panel[legendFormat.replace(/{{(\w+)}}/g, (_, name) => labels[name] ?? '')] = rounded(value);
      }
    }
  }
  expect(shown).toEqual({
    'components: Available replicas': { 'ml-pipeline': 2 },
    'components: Up': { 'katib-controller': 1, 'workflow-controller': 0 },
    'components: Restarts in the last hour': { 'katib-controller': 3 },
    'components: CPU': { 'katib-controller': 0.25 },
    'components: Memory': { 'katib-controller': 50 * MIB },
    'components: Reconcile errors per minute': { trial: 2 },
    'components: Work queues': { trial: 5, 'Argo workflow_queue': 6 },
    'components: Pipelines': { Running: 7, 'runs requested in the last hour': 8 },
    'components: Training jobs': {
      'pytorch created': 9,
      'pytorch successful': 6,
      'pytorch failed': 2
    },
    'components: Notebooks': { running: 3, 'failed to be created': 1 },
    'components: Katib trials': { Running: 4 },
    'components: Kueue workloads': { 'gpus pending': 3, 'gpus admitted': 5 },
    'workloads: CPU': {
      'team used': 2.5,
      'team requested': 4,
      'team quota': 16,
      'kubeflow used': 1.25
    },
    'workloads: Memory': {
      'team used': 1024 * MIB,
      'team requested': 2048 * MIB,
      'team quota': 4096 * MIB,
      'kubeflow used': 51 * MIB
    },
    'workloads: Share of quota taken': { 'team requests.cpu': 0.25 },
    'workloads: GPUs': { 'team requested': 1, 'team quota': 8 },
    'workloads: GPU utilisation': { team: 0.4 },
    'workloads: GPU memory': { team: 127 * MIB },
    'workloads: Pods': { 'team Running': 1, 'team Succeeded': 1 },
    'workloads: Jobs': { 'team running': 1, 'team completed': 1, 'team failed': 1 },
    'workloads: Training jobs': { 'team created': 9, 'team successful': 6, 'team failed': 2 }
  });
});

describe('the Doctor', () => {
  test('says what Prometheus collects', async () => {
    expect(whenEmpty).toMatchObject([
      { status: 'warning', fix: expect.stringContaining('cadvisor') }
    ]);
    expect(await prometheusChecks(host)).toMatchObject([
      { status: 'ok', detail: `${server.address} has cAdvisor's series and DCGM's.`, fix: null }
    ]);
  });

  test.each<[string, () => object, RegExp]>([
    ['no CA', () => ({ prometheusCa: '' }), /certificate .* is not trusted/],
    ['no password', () => ({ prometheusUrl: server.address }), /without credentials \(HTTP 401\)/],
    [
      'a wrong user',
      () => ({ prometheusUrl: server.url.replace('reader', 'r') }),
      /refused the cred/
    ],
    [
      'a wrong prefix',
      () => ({ prometheusUrl: `${server.url}x` }),
      /not answer as Prometheus.*404/
    ],
    [
      'a wrong scheme',
      () => ({ prometheusUrl: server.url.replace('https', 'http') }),
      /HTTP 400|reset/
    ]
  ])('names %s, and never the password', async (_, settings, detail) => {
    configure(settings());
    const checks = await prometheusChecks(host);
    expect(checks).toMatchObject([{ status: 'failed', detail: expect.stringMatching(detail) }]);
    expect(decodeURIComponent(JSON.stringify(checks))).not.toContain(PASSWORD);
  });

  test('asks nothing where none is configured', async () => {
    configure({ prometheusUrl: '' });
    expect(await prometheusChecks(host)).toEqual([]);
    expect(await prometheusReadings(host, 'team')).toBeNull();
  });
});
