import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Check } from '../../src/contract/connection';
import { History } from '../../src/contract/history';
import { PLUGIN_ID } from '../../src/contract/settings';
import { recordSample, samplesFolder } from '../../src/gateway/readings/sample-file';
import { API_SERVER, IMAGES, Profile, PROMETHEUS_URL } from '../support/cluster';
import { MONITORING, shippedDashboards } from '../support/grafana';
import { Jupyter, writeSettings } from '../support/jupyter';
import { Relay } from '../support/relay';

const MIB = 2 ** 20;
const CORES = 0.25;
let profile: Profile;
let jupyter: Jupyter;

beforeAll(async () => {
  profile = await Profile.create();
  // It starts first, since a rate takes two of cAdvisor's looks.
  const command = ['python3', '-c', `held = b"x" * ${64 * MIB}\nwhile True: pass`];
  const busy = {
    name: 'busy',
    image: IMAGES.plain,
    command,
    resources: { limits: { cpu: CORES } }
  };
  profile.apply({
    kind: 'Pod',
    metadata: { name: 'busy' },
    spec: { containers: [busy], terminationGracePeriodSeconds: 0 }
  });
  jupyter = await Jupyter.start(profile.project({}, { SLIPWAY_PROMETHEUS_URL: PROMETHEUS_URL }));
  await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
});
afterAll(async () => {
  profile.remove();
  await jupyter.stop();
});

const history = async (seconds = 900) =>
  History.parse(await jupyter.call('GET', `history?seconds=${seconds}`));
const use = (prometheusUrl: string) =>
  writeSettings(jupyter.project, PLUGIN_ID, { prometheusUrl, samplePods: 'none' });
const doctor = async () =>
  ((await jupyter.call('POST', 'doctor', {})) as Check[]).find(({ name }) => name === 'Prometheus');

test('the API server takes both dashboards as ConfigMaps', () => {
  profile.kubectl('create', '--validate=strict', '--filename', MONITORING);
  expect(profile.kubectl('get', 'configmaps', '-l', 'grafana_dashboard=1', '-o', 'name')).toBe(
    'configmap/slipway-components\nconfigmap/slipway-workloads\n'
  );
});

test('Prometheus accepts every query and variable of both dashboards', async () => {
  const now = Math.floor(Date.now() / 1000);
  const ask = async (route: string, fields: Record<string, string>) => {
    const form = new URLSearchParams({ ...fields, start: `${now - 3600}`, end: `${now}` });
    const answer = await (await fetch(`${PROMETHEUS_URL}/api/v1/${route}?${form}`)).json();
    expect(answer, JSON.stringify(fields)).toMatchObject({ status: 'success' });
  };
  const dashboards = [...shippedDashboards(), ...shippedDashboards([profile.name, 'kubeflow'])];
  expect(dashboards.map(({ variables }) => variables.length)).toEqual([1, 1, 1, 1]);
  for (const { queries, variables } of dashboards) {
    for (const { query } of queries) {
      expect(query).not.toMatch(/\$\D/);
      await ask('query_range', { query, step: '60' });
    }
    for (const { label, selector } of variables) {
      await ask(`label/${label}/values`, { 'match[]': selector });
    }
  }
});

test('tabs share one read, and a Prometheus that is away is named beside our own samples', async () => {
  const relay = await Relay.before(PROMETHEUS_URL);
  relay.cut();
  const place = { server: new URL(API_SERVER), namespace: profile.name };
  const sample = { time: Date.now() - 300_000, others: { cpu: 1.5 } };
  await recordSample(samplesFolder(jupyter.project.home, place), sample);
  use(relay.url.replace('//', '//reader:hunter2@'));
  const [first, ...others] = await Promise.all([history(), history(), history()]);
  expect(others).toEqual([first, first]);
  expect(relay.connections).toBe(1);

  const message = expect.stringContaining(`Prometheus at ${relay.url} cannot be reached`);
  const fallback = { why: 'unreachable', message };
  expect(first).toMatchObject({
    source: 'samples',
    prometheus: relay.url,
    metrics: [{ missing: null, fallback }, { fallback }, { missing: fallback, fallback }]
  });
  expect(first.metrics[0].lines.find(({ of }) => of === 'others')?.values).toContain(1.5);
  const check = await doctor();
  expect(check).toMatchObject({ status: 'failed', detail: message });
  expect(JSON.stringify([first, check])).not.toContain('hunter2');
  relay.close();
});

test('a period that is too short, too long or no number is refused', async () => {
  for (const seconds of ['899', '604801', 'week']) {
    const response = await jupyter.fetch('GET', `history?seconds=${seconds}`);
    expect(await response.json()).toMatchObject({
      code: 'invalid',
      message: expect.stringContaining('seconds')
    });
  }
});

test("a busy pod's CPU and memory come from Prometheus, with gaps before it began", async () => {
  use('');
  expect(await doctor()).toMatchObject({
    status: 'ok',
    detail: `${PROMETHEUS_URL} has cAdvisor's series, but not DCGM's.`
  });
  // Each period is a read of its own, so none of these waits for a shared one to end.
  let seconds = 900;
  const latest = async (at: number) =>
    (await history(seconds++)).metrics[at].lines.at(0)?.values.at(-1) ?? 0;
  await expect.poll(() => latest(0), { interval: 1000 }).toBeGreaterThan(CORES / 20);
  expect(await latest(0)).toBeLessThan(CORES * 1.5);
  expect(await latest(1)).toBeGreaterThan(64 * MIB);
  expect(await latest(1)).toBeLessThan(128 * MIB);

  const { source, metrics } = await history(seconds);
  expect(source).toBe('prometheus');
  expect(metrics[0].lines).toMatchObject([{ of: 'namespace' }]);
  expect(new Set(metrics[0].lines[0].values.slice(0, 20))).toEqual(new Set([null]));
  expect(metrics[2]).toMatchObject({
    source: 'samples',
    missing: { why: 'absent' },
    fallback: { why: 'absent', message: expect.stringContaining('DCGM_FI_DEV_FB_USED') }
  });
});
