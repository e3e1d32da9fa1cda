import { randomBytes, randomUUID } from 'node:crypto';
import path from 'node:path';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import type {
  Component,
  Dashboard,
  Holder,
  Owner,
  QuotaRow,
  WorkKind
} from '../../src/contract/resources';
import { parseQuantity } from '../../src/core/kubernetes/quantity';
import type { IWorkflow } from '../../src/core/pipelines/sighting';
import { plainKindOf } from '../../src/core/resources/owners';
import type { Resource } from '../../src/gateway/kubernetes/client';
import { AMBIENT, KfpRuns } from '../support/kfp-runs';
import { notebook, step, temporaryFolder } from '../support/notebooks';
import { absenceOf, ADMIN_KUBECONFIG, asAdmin, client, type Controller } from '../support/platform';
import {
  experiment,
  notebookServer,
  servedModel,
  sleepingPipeline,
  trainingRuntime,
  trainJob
} from '../support/platform-work';
import { Project } from '../support/project';
import { User, WORKS_FOR_EVER } from '../support/user';

const { SLIPWAY_TEST_IMAGE: IMAGE } = process.env;
if (!IMAGE) {
  throw new Error('Set SLIPWAY_TEST_IMAGE to an image with Python; see docs/contributing.md.');
}
const PATIENCE = { timeout: 200_000, interval: 1000 };
const CPU = 0.05;
const project = new Project({}, AMBIENT);
const user = await User.connect(project, IMAGE);
const { jupyter } = user;
afterAll(() => jupyter.stop());

const { quota, requests } = await jupyter.call('GET', 'resources');
const gauge: QuotaRow = [...quota.rows, ...requests.rows].find(({ resource }: QuotaRow) =>
  /^(requests\.)?cpu$/.test(resource)
);
const NO_QUOTA = 'The namespace has no quota of CPU.';
/** More than the quota ever admits. */
const TOO_MUCH = Math.ceil(gauge.hard ?? 0) + 1;

const fresh = (prefix: string) => `${prefix}-${randomBytes(3).toString('hex')}`;
const eventually = <T>(read: () => Promise<T>) => expect.poll(read, PATIENCE);
const dashboard = (): Promise<Dashboard> => jupyter.call('GET', 'dashboard');
const recent = async (name: string) => (await dashboard()).recent.find(one => one.name === name);

async function activity(kind: WorkKind) {
  const { active, total, missing } = (await dashboard()).activity.find(one => one.kind === kind)!;
  expect(missing).toBeNull();
  return { active, total };
}

/** Gives how the counts have changed since this call. */
async function countingFromNow(kind: WorkKind) {
  const before = await activity(kind);
  return async () => {
    const { active, total } = await activity(kind);
    return { active: active - before.active, total: total - before.total };
  };
}

/** By the start of their names, so that a part that is listed beside its whole shows. */
async function holders(name: string): Promise<Holder[]> {
  const query = new URLSearchParams({
    resource: gauge.resource,
    ...(gauge.quota && { quota: gauge.quota })
  });
  const found = await jupyter.call('GET', `resources/holders?${query}`);
  return found.holders.filter((one: Holder) => one.name.startsWith(name));
}

/** Of the running pods with these labels, with whatever containers the platform has added. */
async function requestedBy(labelSelector: string) {
  const query = { labelSelector, fieldSelector: 'status.phase=Running' };
  const pods = await client.list<V1Pod>('pods', query);
  const each = (containers: V1Container[] = []) =>
    containers.map(({ resources }) => parseQuantity(resources?.requests?.cpu ?? '') ?? 0);
  const sum = (all: number[]) => all.reduce((a, b) => a + b, 0);
  const cpu = sum(
    pods.map(({ spec }) => Math.max(sum(each(spec!.containers)), ...each(spec!.initContainers)))
  );
  return { pods: pods.length, amount: expect.closeTo(cpu, 6) };
}

async function holdsAlone(owner: Owner, label: string, pods = 1) {
  await eventually(() => requestedBy(label)).toMatchObject({ pods });
  await expect
    .poll(async () => {
      const { amount } = await requestedBy(label);
      expect(await holders(owner.name)).toEqual([{ ...owner, amount, pending: 0, waiting: 0 }]);
      return true;
    }, PATIENCE)
    .toBe(true);
}

async function create(resource: Resource, object: { metadata: { name: string } }) {
  const { name } = object.metadata;
  await client.create(resource, object);
  onTestFinished(async () => {
    await client.delete(resource, name);
    // The next test counts from what is left.
    await eventually(() => client.get(resource, name)).toBeNull();
    await eventually(() => holders(name)).toEqual([]);
  });
  return name;
}

function withController(controller: Controller, health: Partial<Component>, tests: () => void) {
  describe(controller, () => {
    beforeEach(async ({ skip }) => {
      const absence = await absenceOf(controller);
      skip(absence !== null, absence ?? '');
    });

    test('has its health on the dashboard', async () => {
      const components: Component[] = await jupyter.call('GET', 'dashboard/components');
      expect(components.find(({ name }) => name === controller)).toMatchObject(health);
    });

    tests();
  });
}
const ANSWERS: Partial<Component> = { status: 'healthy', detail: 'Its webhook answers.' };

withController(
  'Kubeflow Pipelines',
  { status: 'healthy', detail: expect.stringMatching(/^Its API answers; version 2\./) },
  () => {
    /** Other tests start runs too, so the count is held to Argo's own status. */
    async function miscounted(): Promise<number> {
      const workflows = await client.list<IWorkflow>('workflows');
      const active = workflows.filter(one => !/Succ|Failed|Error/.test(one.status?.phase ?? ''));
      return (await activity('pipeline-run')).active - active.length;
    }

    async function holdsUntil(name: string, label: string, stop: () => Promise<unknown>) {
      onTestFinished(async () => void (await stop().catch(() => undefined)));
      const main = async () =>
        (await client.list<V1Pod>('pods', { labelSelector: `pipeline/runid=${name}` })).find(pod =>
          pod.metadata!.name!.includes('impl')
        )?.status?.phase;
      await eventually(main).toBe('Running');
      await holdsAlone(
        { kind: 'pipeline-run', title: 'Pipeline run', name, label },
        `pipeline/runid=${name}`
      );
      await eventually(miscounted).toBe(0);
      expect(await recent(name)).toMatchObject({ label, state: 'running' });

      await stop();
      await eventually(() => holders(name)).toEqual([]);
      await eventually(() => recent(name)).toMatchObject({ state: 'cancelled' });
      await eventually(miscounted).toBe(0);
    }

    test("somebody else's run is active, holds quota, and is stopped", async () => {
      const kfp = (await KfpRuns.connect(project, 'Slipway tests')).client;
      const { run_id: id } = await kfp.json<{ run_id: string }>('POST', 'runs', {
        body: {
          display_name: 'Nightly refit',
          experiment_id: await kfp.experimentId('Slipway tests'),
          runtime_config: {},
          pipeline_spec: sleepingPipeline(IMAGE, CPU)
        }
      });
      await holdsUntil(id, 'Nightly refit', () =>
        jupyter.call('POST', `pipelines/runs/${id}/terminate`, {})
      );
    });

    test("one's own run holds quota under the id that its record has, and is stopped", async () => {
      const { id } = await jupyter.call('POST', 'runs', {
        path: 'flow.ipynb',
        notebook: notebook([
          step('wait', WORKS_FOR_EVER, { compute: { image: IMAGE, cpu: String(CPU) } })
        ]),
        target: 'cluster',
        engine: 'pipelines',
        requestId: randomUUID()
      });
      const { pipelineRun } = await user.run(id);
      await holdsUntil(pipelineRun!, expect.stringContaining('flow'), () => user.act(id, 'cancel'));
      expect((await user.run(id)).state).toBe('cancelled');
    });
  }
);

// It has no webhook, and a stock account cannot read its Deployment.
withController('Notebooks', { status: 'installed' }, () => {
  const stop = (name: string) => jupyter.call('POST', 'resources/stop', { kind: 'notebook', name });

  test('a server is active, holds quota, is stopped and can be started again', async () => {
    const servers = await countingFromNow('notebook');
    const name = await create('notebooks', notebookServer(fresh('lab'), IMAGE, CPU));
    const owner = { kind: 'notebook', title: 'Notebook', name } as const;
    await holdsAlone(owner, `notebook-name=${name}`);
    await eventually(() => recent(name)).toMatchObject({ ...owner, state: 'running' });
    expect(await servers()).toEqual({ active: 1, total: 1 });

    await stop(name);
    await eventually(() => holders(name)).toEqual([]);
    expect(await servers()).toEqual({ active: 0, total: 1 });
    expect(await recent(name)).toMatchObject({ state: 'paused' });

    // What Kubeflow's Notebooks page does.
    const annotations = { 'kubeflow-resource-stopped': null };
    await client.patch('notebooks', name, { metadata: { annotations } });
    await holdsAlone(owner, `notebook-name=${name}`);
  });

  test('a server that the quota refuses waits until it is stopped', async ({ skip }) => {
    skip(!gauge.quota, NO_QUOTA);
    const name = await create('notebooks', notebookServer(fresh('big'), IMAGE, TOO_MUCH));
    await eventually(() => holders(name)).toEqual([
      { kind: 'notebook', title: 'Notebook', name, amount: 0, pending: 0, waiting: TOO_MUCH }
    ]);
    expect(await recent(name)).toMatchObject({ state: 'pending' });
    await stop(name);
    await eventually(() => holders(name)).toEqual([]);
  });
});

withController('Katib', ANSWERS, () => {
  const counts = async () => {
    const both = await Promise.all([countingFromNow('experiment'), countingFromNow('trial')]);
    return () => Promise.all(both.map(count => count()));
  };

  test('an experiment holds what its trials and its suggestion do, until it is stopped', async () => {
    const changes = await counts();
    const name = await create('experiments', experiment(fresh('tune'), IMAGE, CPU));
    const owner = { kind: 'other', title: 'Experiment', name } as const;
    await holdsAlone(owner, `katib.kubeflow.org/experiment=${name}`, 3);
    await eventually(() => recent(name)).toMatchObject({ ...owner, state: 'running' });
    expect(await changes()).toEqual([
      { active: 1, total: 1 },
      { active: 2, total: 2 }
    ]);
    await jupyter.call('POST', 'resources/stop', { kind: plainKindOf(owner), name });
    await eventually(() => holders(name)).toEqual([]);
  });

  test.for([
    // Katib's collector fails a trial that ends before it has started.
    ['succeeded', 'import time; time.sleep(15); print("loss=0.5")'],
    ['failed', 'raise SystemExit(1)']
  ])('an experiment that has %s is no longer active', async ([state, source]) => {
    const changes = await counts();
    const name = await create('experiments', experiment(fresh('tune'), IMAGE, CPU, source));
    await eventually(() => recent(name)).toMatchObject({ state });
    await eventually(changes).toEqual([
      { active: 0, total: 1 },
      { active: 0, total: 2 }
    ]);
  });

  test('trials that the quota refuses wait as their experiment', async ({ skip }) => {
    skip(!gauge.quota, NO_QUOTA);
    const name = await create('experiments', experiment(fresh('big'), IMAGE, TOO_MUCH));
    const waiting = async () => (await holders(name)).reduce((sum, one) => sum + one.waiting, 0);
    await eventually(waiting).toBe(2 * TOO_MUCH);
    expect(await holders(name)).toMatchObject([{ title: 'Experiment', name }]);
  });
});

withController('Trainer', ANSWERS, () => {
  /** As changes from now on. The Jobs below a TrainJob are not jobs of their own. */
  async function tallies() {
    const read = async () => (await dashboard()).jobs;
    const before = await read();
    return async () => {
      const changes = (await read()).flatMap(({ kind, tally }, at) =>
        Object.entries(tally).map(([key, count]) => [
          `${kind} ${key}`,
          count - before[at].tally[key as keyof typeof tally]
        ])
      );
      return Object.fromEntries(changes.filter(([, change]) => change));
    };
  }

  test('a TrainJob runs, holds quota, and is stopped', async () => {
    const changes = await tallies();
    const name = await create('trainjobs', trainJob(fresh('llm'), IMAGE, CPU));
    const owner = { kind: 'trainjob', title: 'TrainJob', name } as const;
    await holdsAlone(owner, `jobset.sigs.k8s.io/jobset-name=${name}`, 2);
    await eventually(changes).toEqual({ 'trainjob created': 1, 'trainjob running': 1 });
    expect(await recent(name)).toMatchObject({ ...owner, state: 'running' });

    await jupyter.call('DELETE', `jobs/trainjob/${name}`);
    await eventually(() => holders(name)).toEqual([]);
    await eventually(changes).toEqual({});
  });

  test.for([
    ['completed', 'true'],
    ['failed', 'false']
  ])('a TrainJob that has %s is tallied so', async ([end, command]) => {
    const changes = await tallies();
    const name = await create('trainjobs', trainJob(fresh('llm'), IMAGE, CPU, [command]));
    await eventually(changes).toEqual({ 'trainjob created': 1, [`trainjob ${end}`]: 1 });
    await eventually(() => holders(name)).toEqual([]);
  });

  test('a TrainJob that the quota refuses waits, once for each node', async ({ skip }) => {
    skip(!gauge.quota, NO_QUOTA);
    const changes = await tallies();
    const name = await create('trainjobs', trainJob(fresh('big'), IMAGE, TOO_MUCH));
    const labelSelector = `jobset.sigs.k8s.io/jobset-name=${name}`;
    await eventually(() => client.names('jobs', { labelSelector })).toHaveLength(1);
    expect(await holders(name)).toEqual([
      { kind: 'trainjob', title: 'TrainJob', name, amount: 0, pending: 0, waiting: 2 * TOO_MUCH }
    ]);
    expect(await changes()).toEqual({ 'trainjob created': 1, 'trainjob waiting': 1 });
  });

  test('a TrainJob waits for the size that its runtime gives it', async ({ skip }) => {
    skip(!gauge.quota, NO_QUOTA);
    skip(!ADMIN_KUBECONFIG, 'Only an admin can create a runtime.');
    const name = fresh('big');
    const runtime = trainingRuntime(name, IMAGE, TOO_MUCH);
    const file = path.join(temporaryFolder({ 'runtime.json': runtime }), 'runtime.json');
    asAdmin('create', '-n', client.namespace, '-f', file);
    onTestFinished(
      () => void asAdmin('delete', '-n', client.namespace, '-f', file, '--wait=false')
    );
    const job = { ...trainJob(name, IMAGE, 0), spec: { runtimeRef: { name, kind: runtime.kind } } };
    await create('trainjobs', job);
    await eventually(() => holders(name)).toMatchObject([{ name, waiting: 3 * TOO_MUCH }]);
  });
});

withController('KServe', ANSWERS, () => {
  const owner = (name: string) => ({ kind: 'other', title: 'InferenceService', name }) as const;

  test('a served model holds quota, until it is stopped', async () => {
    const name = await create('inferenceservices', servedModel(fresh('iris'), IMAGE, CPU));
    await holdsAlone(owner(name), `serving.kserve.io/inferenceservice=${name}`);
    await jupyter.call('POST', 'resources/stop', { kind: plainKindOf(owner(name)), name });
    await eventually(() => holders(name)).toEqual([]);
    expect(await client.get('inferenceservices', name)).not.toBeNull();
  });

  test('a served model that the quota refuses waits', async ({ skip }) => {
    skip(!gauge.quota, NO_QUOTA);
    const name = await create('inferenceservices', servedModel(fresh('big'), IMAGE, TOO_MUCH));
    await eventually(() => holders(name)).toEqual([
      { ...owner(name), amount: 0, pending: 0, waiting: TOO_MUCH }
    ]);
  });
});
