import { randomUUID } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import type { PipelineRunDetail } from '../../src/contract/pipelines';
import { PLUGIN_ID } from '../../src/contract/settings';
import type { RunDetail } from '../../src/contract/runs';
import { KubernetesClient, tolerating } from '../../src/gateway/kubernetes/client';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { type CellSpec, notebook, parameters, step, writeFiles } from '../support/notebooks';
import { Project } from '../support/project';
import { User, WORKS_FOR_EVER } from '../support/user';
import { lookAtWorkflow, recordWorkflow } from '../support/workflows';

const { SLIPWAY_TEST_IMAGE: IMAGE, SLIPWAY_TEST_NODE_IMAGE: RELAY_IMAGE } = process.env;
if (!IMAGE || !RELAY_IMAGE) {
  throw new Error('Set SLIPWAY_TEST_IMAGE and SLIPWAY_TEST_NODE_IMAGE; see docs/contributing.md.');
}
const PATIENCE = { timeout: 500_000, interval: 1000 };
const AMBIENT =
  /^(KUBECONFIG|SLIPWAY_STORE|AWS_.*|KF_PIPELINES_.*|SLIPWAY_PIPELINES_.*|METADATA_GRPC_.*)$/;
const env = {
  KUBECONFIG: path.join(homedir(), '.kube', 'config'),
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => AMBIENT.test(name)))
};
const context = findContext(env);
const client = new KubernetesClient(env, context, context.namespace);
const project = new Project({}, env);
writeFiles(path.join(project.top, 'home/.jupyter/lab/user-settings'), {
  [`${PLUGIN_ID.replace(':', '/')}.jupyterlab-settings`]: {
    defaultImage: IMAGE,
    relayImage: RELAY_IMAGE
  }
});
const user = await User.connect(project, IMAGE);
const { jupyter } = user;
afterAll(() => jupyter.stop());

const TRAINS = { training: { framework: 'pytorch', nodes: 2 } };
const AWKWARD =
  '{{x}} {{workflow.name}} {{inputs.parameters.zz}} $(X) $(KFP_POD_NAME) $$ $é [[Index]] {{';

async function submit(cells: CellSpec[], request: object = {}) {
  const { id } = await jupyter.call('POST', 'runs', {
    path: 'flow.ipynb',
    notebook: notebook(cells),
    target: 'cluster',
    engine: 'pipelines',
    requestId: randomUUID(),
    ...request
  });
  return follow(id);
}

async function follow(id: string) {
  onTestFinished(() => jupyter.fetch('POST', `runs/${id}/cancel`).then(() => undefined));
  const { pipelineRun } = await user.run(id);
  const there = (): Promise<PipelineRunDetail> =>
    jupyter.call('GET', `pipelines/runs/${pipelineRun}`);
  return {
    id,
    pipelineRun: pipelineRun!,
    there,
    look: () => lookAtWorkflow(client, pipelineRun!),
    record: (scene: string, ...steps: string[]) =>
      recordWorkflow(client, pipelineRun!, scene, steps),
    says: (text: string) => expect.poll(() => user.log(id), PATIENCE).toContain(text),
    /** Both here and in Pipelines. */
    async endsAs(state: string): Promise<RunDetail> {
      const isOver = /succeeded|failed|cancelled/;
      await expect.poll(async () => (await user.run(id)).state, PATIENCE).toMatch(isOver);
      const run = await user.run(id);
      expect(run.state, run.reason ?? '').toBe(state);
      // Pipelines 2.5 can stay at "cancelling" for good.
      const stateThere = async () => {
        const seen = await there();
        return seen.reason === 'It is being stopped.' ? 'cancelled' : seen.state;
      };
      await expect.poll(stateThere, PATIENCE).toMatch(isOver);
      expect(await stateThere()).toBe(state);
      return run;
    }
  };
}

const states = ({ steps }: RunDetail) => steps.map(({ state }) => state);
const jobsOf = async (id: string) => {
  const query = { labelSelector: `slipway/run=${id}` };
  const kinds = ['jobs', 'pytorchjobs'] as const;
  return (
    await Promise.all(kinds.map(kind => tolerating([404], client.list<object>(kind, query))))
  ).flatMap(found => found ?? []);
};

const BRANCHING = [
  { source: 'import numpy as np', tags: ['imports'] },
  parameters('scale = 2.0\nlabel = "plain"'),
  step('load', 'data = np.arange(8.0) * scale', { outputs: { data: true } }),
  step(
    'train',
    `import os, time
from multiprocessing.connection import Client, Listener
rank, port = int(os.environ["RANK"]), int(os.environ["MASTER_PORT"])
total = float(data[rank::2].sum())
if rank == 0:
    with Listener(("0.0.0.0", port)) as server, server.accept() as peer:
        total += peer.recv()
    open("weights.pt", "w").write(str(total))
while rank:
    try:
        Client((os.environ["MASTER_ADDR"], port)).send(total)
        break
    except OSError:
        time.sleep(0.2)
print("total", total)`,
    TRAINS
  ),
  step('describe', 'mean = float(data.mean())\nprint("mean", mean)'),
  step('report', 'ratio = total / mean\nprint(label, ratio)\nratio'),
  { source: 'print(ratio)', tags: ['pipeline-metrics'] }
];

test('a branching pipeline with a training step gives the local result, and reuses it', async () => {
  project.write({ 'flow.ipynb': notebook(BRANCHING) });
  const flags = ['--param', 'scale=3', '--param', `label=${AWKWARD}`];
  const local = await project.output('run', 'flow.ipynb', ...flags);
  expect(local).toContain(`total 84.0\nmean 10.5\n${AWKWARD} 8.0\n`);
  const remote = await project.slipway('run', 'flow.ipynb', ...flags, '--target', 'cluster');
  expect(remote.stderr).toContain('with Kubeflow Pipelines');
  expect([remote.status, remote.stdout]).toEqual([0, local]);

  const first = await follow(/Run (\S+) on/.exec(remote.stderr)![1]);
  await first.endsAs('succeeded');
  const { steps, metrics } = await first.there();
  expect(metrics).toEqual({ ratio: 8 });
  const made = steps.flatMap(({ name, outputs }) =>
    outputs!.artifacts.flatMap(one =>
      one.name === 'executor-logs' ? [] : `${name} ${one.name} ${one.type}`
    )
  );
  expect(made.sort()).toEqual([
    'load data system.Dataset',
    'report executed_notebook system.Artifact',
    'report metrics system.Metrics',
    'train files system.Dataset',
    'train model system.Model'
  ]);

  const again = await submit(BRANCHING, { parameters: { scale: '3', label: 'new' }, reuse: true });
  const run = await again.endsAs('succeeded');
  expect(states(run)).toEqual(['reused', 'reused', 'reused', 'succeeded']);
  expect(await user.log(again.id)).toContain('total 84.0\n');
  expect(await jobsOf(again.id)).toEqual([]);
});

test('a failure is retried, names its cell, and can be resumed', async () => {
  const failing = await submit([
    step('prepare', 'size = 3'),
    step('fit', 'print("trying")\nraise ValueError(f"size {size} is odd")', { retries: 1 }),
    step('report', 'print(size)', undefined, 'prev:fit')
  ]);
  const run = await failing.endsAs('failed');
  expect(run.reason).toMatch(/^Step fit: ValueError in cell 2.*size 3 is odd/);
  expect(states(run)).toEqual(['succeeded', 'failed', 'skipped']);
  expect(run.steps[1].attempts).toBe(2);
  expect(await user.log(failing.id)).toMatch(/trying[^]*retry 1 of 1[^]*trying/);
  await failing.record('failed', 'prepare', 'fit', 'report');

  const resumed = await follow((await user.act(failing.id, 'resume')).id);
  await resumed.says('trying');
  expect(states(await user.run(resumed.id))[0]).toBe('reused');
});

test('a cancel keeps the files of a running step, and takes a training with it', async () => {
  const run = await submit([
    step('wait', `open("half.txt", "w").write("half")\n${WORKS_FOR_EVER}`),
    step('train', 'import time\nprint("training")\ntime.sleep(3600)', TRAINS)
  ]);
  await run.says('working');
  await user.act(run.id, 'cancel');
  const { artifacts } = await run.endsAs('cancelled');
  expect(artifacts.map(({ name }) => name)).toEqual(['half.txt']);
  await expect.poll(() => jobsOf(run.id), PATIENCE).toEqual([]);
  const isStill = async () => (await run.look()).pods.some(pod => pod.status?.phase === 'Running');
  await expect.poll(isStill, PATIENCE).toBe(false);
  await run.record('cancelled', 'wait', 'train');
});

test('a training outlives its relay, and goes when Pipelines itself ends the run', async () => {
  const { id, pipelineRun, there } = await submit([step('train', WORKS_FOR_EVER, TRAINS)]);
  const relay = async (not = '') => {
    const { pods } = await lookAtWorkflow(client, pipelineRun);
    const pod = pods.find(
      ({ metadata, status }) =>
        status?.phase === 'Running' && /impl/.test(metadata!.name!) && metadata!.uid !== not
    )?.metadata;
    const log = await client
      .stream('GET', `${client.path('pods', pod?.name ?? 'none')}/log`, {
        query: { container: 'main' }
      })
      .then(async chunks => {
        let text = '';
        for await (const chunk of chunks) {
          text += chunk;
        }
        return text;
      })
      .catch(() => '');
    return log.includes('working as 0') ? pod : undefined;
  };
  await expect.poll(() => relay(), PATIENCE).toBeDefined();
  const [first, jobs] = [(await relay())!, await jobsOf(id)];
  await client.delete('pods', first.name!);
  // Whether Argo retries it unasked depends on the install.
  const isRetried = async () =>
    Boolean(await relay(first.uid)) || (await there()).state === 'failed';
  await expect.poll(isRetried, PATIENCE).toBe(true);
  expect((await user.run(id)).state).toBe('running');
  if ((await there()).state === 'failed') {
    await jupyter.call('POST', `pipelines/runs/${pipelineRun}/retry`, {});
  }
  await expect.poll(() => relay(first.uid), PATIENCE).toBeDefined();
  const uids = (all: { metadata?: { uid?: string } }[]) => all.map(job => job.metadata?.uid);
  expect(uids(await jobsOf(id))).toEqual(uids(jobs));

  // From here on no gateway follows the run.
  await jupyter.call('DELETE', 'connection');
  const reconnect = () =>
    jupyter.call('POST', 'connection', { context: context.name, namespace: context.namespace });
  onTestFinished(reconnect);
  // What "Terminate" in Pipelines' own pages does.
  const { workflow } = await lookAtWorkflow(client, pipelineRun);
  await client.patch('workflows', workflow.metadata!.name!, { spec: { activeDeadlineSeconds: 0 } });
  await expect.poll(() => jobsOf(id), { ...PATIENCE, timeout: 60_000 }).toEqual([]);
  await reconnect();
  await expect.poll(async () => (await user.run(id)).state, PATIENCE).toBe('cancelled');
  expect((await user.run(id)).steps[0].attempts).toBe(1);
});

test("a step's compute takes effect, as does a clone's other parameter", async () => {
  const secret = `test-${randomUUID()}`;
  await client.create('secrets', { metadata: { name: secret }, stringData: { A: 'a', B: 'b' } });
  onTestFinished(() => client.delete('secrets', secret));
  const compute = {
    cpu: '150m',
    memory: '600Mi',
    sharedMemory: '96Mi',
    env: [{ name: 'TEXT', value: AWKWARD }],
    secrets: [{ name: secret }, { name: secret, key: 'A', variable: 'ONE' }],
    nodeSelector: [{ name: 'kubernetes.io/os', value: 'linux' }],
    tolerations: [{ key: 'spot', operator: 'Equal', value: 'yes', effect: 'NoSchedule' }]
  };
  const source = `import os
print(os.environ["TEXT"], os.environ["B"], os.environ["ONE"], "SLIPWAY_RUNNER_SECRET_KEY" in os.environ)
print(repr(count), repr(words), repr(limit))`;
  const run = await submit([
    parameters(`count = 1\nwords = ${JSON.stringify([AWKWARD])}\nlimit = None`),
    step('show', source, { compute })
  ]);
  await run.endsAs('succeeded');
  expect(await user.log(run.id)).toContain(`${AWKWARD} b a False\n1 ['${AWKWARD}'] None`);
  const { spec } = (await run.look()).pods.find(pod => /impl/.test(pod.metadata!.name!))!;
  const main = spec!.containers.find(({ name }) => name === 'main')!;
  expect(main.resources?.requests).toEqual({ cpu: '150m', memory: '600Mi' });
  expect(spec!.nodeSelector).toEqual({ 'kubernetes.io/os': 'linux' });
  expect(spec!.tolerations).toContainEqual(compute.tolerations[0]);
  const shm = main.volumeMounts!.find(({ mountPath }) => mountPath === '/dev/shm')!;
  expect(spec!.volumes!.find(({ name }) => name === shm.name)!.emptyDir).toEqual({
    medium: 'Memory',
    sizeLimit: '96Mi'
  });

  const clone = await jupyter.call('POST', `pipelines/runs/${run.pipelineRun}/again`, {
    parameters: { count: '5', limit: '0.5' },
    requestId: randomUUID()
  });
  const recorded = async () =>
    (await jupyter.call('GET', 'runs')).runs.find((one: RunDetail) => one.pipelineRun === clone.id);
  await expect.poll(recorded, PATIENCE).toBeDefined();
  const cloned = await follow((await recorded()).id);
  expect(cloned.id).not.toBe(run.id);
  await cloned.endsAs('succeeded');
  expect(await user.log(cloned.id)).toContain(`5 ['${AWKWARD}'] 0.5`);
});

test('a step whose image cannot be pulled says so, and is given up if it never can', async () => {
  const withImage = (image: string) =>
    submit([step('first', 'x = 1', { compute: { image } }), step('second', 'print(x)')]);
  const [waits, lost] = await Promise.all(
    ['testbed.invalid/nothing:1', 'testbed.invalid/NOTHING:1'].map(withImage)
  );
  const reason = /^Step first: The image testbed.invalid\/nothing:1 cannot be pulled/i;
  await expect.poll(async () => (await user.run(waits.id)).reason ?? '', PATIENCE).toMatch(reason);
  await waits.record('no-image', 'first', 'second');
  await user.act(waits.id, 'cancel');
  await waits.endsAs('cancelled');

  await expect.poll(async () => (await user.run(lost.id)).state, PATIENCE).toBe('failed');
  const run = await user.run(lost.id);
  expect([run.reason, states(run)]).toEqual([expect.stringMatching(reason), ['failed', 'skipped']]);
  await jupyter.call('DELETE', `runs/${lost.id}`);
  await expect(lost.there()).rejects.toThrow();
});
