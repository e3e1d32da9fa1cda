import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import type { WorkloadKind } from '../../src/contract/training';
import { KINDS } from '../../src/core/workloads/kinds';
import { KubernetesClient } from '../../src/gateway/kubernetes/client';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { Workloads } from '../../src/gateway/targets/cluster/workloads';
import type { CellSpec } from '../support/notebooks';
import { Project, REPOSITORY } from '../support/project';
import { Recorder } from '../support/recordings';
import { type ITraining, User, WORKS_FOR_EVER } from '../support/user';

const { SLIPWAY_TEST_IMAGE: IMAGE, SLIPWAY_TEST_QUEUE: QUEUE } = process.env;
if (!IMAGE) {
  throw new Error(
    'Set SLIPWAY_TEST_IMAGE to an image with PyTorch and TensorFlow; see docs/contributing.md.'
  );
}
const PATIENCE = { timeout: 500_000, interval: 1000 };
const env = {
  KUBECONFIG: path.join(homedir(), '.kube', 'config'),
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /^(KUBECONFIG|SLIPWAY_STORE|AWS_.*)$/.test(name))
  )
};
const context = findContext(env);
const client = new KubernetesClient(env, context, context.namespace);
const user = await User.connect(new Project({}, env), IMAGE);
afterAll(() => user.jupyter.stop());

const RANK = `import json, os, time
task = json.loads(os.environ.get("TF_CONFIG", "{}")).get("task", {})
rank = int(os.environ.get("RANK", task.get("index", 0)))`;
const SMALL = { cpu: '200m', memory: '2Gi', limits: [{ name: 'cpu', value: '2' }] };

function example(framework: string): CellSpec[] {
  const { cells } = JSON.parse(
    readFileSync(path.join(REPOSITORY, 'examples', `train-${framework}.ipynb`), 'utf8')
  );
  return cells.flatMap((cell: { cell_type: string; source: string[] }) =>
    cell.cell_type === 'code' ? [cell.source].flat().join('') : []
  );
}

describe.each([
  ['pytorchjob', 'pytorch'],
  ['tfjob', 'tensorflow'],
  ['trainjob', 'pytorch'],
  ['job', 'pytorch']
] as [WorkloadKind, string][])('a %s', (kind, framework) => {
  async function train(cells: CellSpec[], { training, compute }: ITraining = {}) {
    const id = await user.train(cells, {
      training: { kind, framework, ...training },
      compute: { ...SMALL, ...compute }
    });
    const recorder = new Recorder(client, id, {
      kind,
      owner: { gang: (await user.run(id)).training }
    });
    onTestFinished(async () => {
      await recorder.stop();
      await user.act(id, 'cancel');
      await client.delete(`${kind}s`, id);
    });
    const sight = () => new Workloads(client).sight({ kind, name: id });
    return {
      id,
      recorder,
      reaches: (state: string) =>
        expect.poll(async () => (await user.run(id)).state, PATIENCE).toBe(state),
      works: () => expect.poll(() => user.log(id, 1), PATIENCE).toContain('working'),
      /** The controller's own verdict. */
      endsAs: (type: RegExp) =>
        expect
          .poll(async () => KINDS[kind].state((await sight()).job!).end?.type ?? '', PATIENCE)
          .toMatch(type),
      holdsNothing: () =>
        expect
          .poll(
            async () =>
              (await sight()).pods.filter(pod => /Pending|Running/.test(pod.status!.phase!)),
            PATIENCE
          )
          .toEqual([])
    };
  }

  test('trains to success', async () => {
    const job = await train(example(framework));
    await job.endsAs(/./);
    expect(await user.run(job.id)).toMatchObject({
      state: 'succeeded',
      replicas: [{ state: 'succeeded' }, { state: 'succeeded' }]
    });
    await job.endsAs(/Succeeded|Complete/);
    await job.holdsNothing();
    const weights = async (rank: number) => /weights.*/i.exec(await user.log(job.id, rank))![0];
    expect(await weights(1)).toBe(await weights(0));
    await job.recorder.keep('succeeds');
  });

  test('fails with the rank that failed first, and frees its pods', async () => {
    const job = await train([RANK, 'if rank: raise ValueError("bad shard")\ntime.sleep(3600)']);
    await job.reaches('failed');
    expect((await user.run(job.id)).reason).toMatch(
      /^Rank 1 failed first: ValueError in cell 2.*bad shard/
    );
    await job.endsAs(/Failed/);
    await job.holdsNothing();
    await job.recorder.keep('fails');
  });

  test('is cancelled, with its files kept', async () => {
    const job = await train(['open("so-far.txt", "w").close()', WORKS_FOR_EVER]);
    await job.works();
    await job.recorder.look();
    await user.act(job.id, 'cancel');
    await job.reaches('cancelled');
    await job.holdsNothing();
    expect((await user.run(job.id)).artifacts).toMatchObject([{ name: 'so-far.txt' }]);
    await job.recorder.keep('is-cancelled');
  });

  test('goes on from its checkpoint after a suspension and after a lost pod', async () => {
    const counts = `os.makedirs("checkpoints", exist_ok=True)
starts = len([name for name in os.listdir("checkpoints") if name.startswith(f"{rank}-")]) + 1
open(f"checkpoints/{rank}-{starts}", "w").close()
print("working, start", starts)
time.sleep(3600 if starts < 3 else 0)`;
    const job = await train([RANK, counts]);
    await job.works();
    await job.recorder.look();
    await user.act(job.id, 'suspend');
    await job.reaches('paused');
    await job.holdsNothing();
    await job.recorder.look();
    await user.act(job.id, 'resume');
    for (const rank of [0, 1]) {
      await expect.poll(() => user.log(job.id, rank), PATIENCE).toContain('start 2');
    }
    await job.recorder.look();
    await client.delete('pods', (await user.run(job.id)).replicas[1].pod!);
    await job.endsAs(/./);
    expect(await user.run(job.id)).toMatchObject({ state: 'succeeded' });
    expect(await user.log(job.id, 1)).toContain('start 3');
    await job.recorder.keep('is-suspended');
  });

  test('says why it waits', async () => {
    const job = await train([RANK], {
      compute: { nodeSelector: [{ name: 'slipway/absent', value: 'yes' }] }
    });
    await expect
      .poll(async () => (await user.run(job.id)).reason ?? '', PATIENCE)
      .toContain('node selector');
    await job.recorder.keep('finds-no-node');
  });

  test.runIf(QUEUE)('waits in a queue until Kueue admits it', async () => {
    const compute = { queue: QUEUE, cpu: '300m' };
    const first = await train([WORKS_FOR_EVER], { compute });
    await first.works();
    const job = await train([RANK], { compute });
    await expect
      .poll(async () => (await user.run(job.id)).reason ?? '', PATIENCE)
      .toMatch(/waits in the queue.*quota/);
    await job.recorder.look();
    const gauges = () => user.jupyter.call('GET', 'resources');
    const { missing } = (await gauges()).queues;
    const counts = missing
      ? { pending: null }
      : { pending: 1, usage: expect.arrayContaining([{ resource: 'cpu', amount: 0.6 }]) };
    await expect.poll(gauges, PATIENCE).toMatchObject({
      queues: { queues: [{ name: QUEUE, held: [job.id], ...counts }] },
      waiting: {
        shares: expect.arrayContaining([{ quota: null, resource: 'requests.cpu', amount: 0.6 }])
      }
    });
    await user.act(first.id, 'cancel');
    await job.reaches('succeeded');
    await job.endsAs(/Succeeded|Complete/);
    await job.recorder.keep('is-queued');
  });

  if (kind === 'tfjob') {
    test('ends its parameter server and evaluator when the chief is done', async () => {
      const serves = 'print(task["type"])\nif task["type"] in ("ps", "worker"): time.sleep(3600)';
      const job = await train([RANK, serves], {
        training: { parameterServers: 1, evaluator: true }
      });
      await job.endsAs(/Succeeded/);
      await job.holdsNothing();
      const logs = await Promise.all([0, 1, 2, 3].map(rank => user.log(job.id, rank)));
      expect(logs.map(log => log.split('\n')[0])).toEqual(['chief', 'worker', 'ps', 'evaluator']);
      expect((await user.run(job.id)).state).toBe('succeeded');
      await job.recorder.keep('has-servers');
    });
  }
});

test('the dashboard finds the Training Operator healthy', async () => {
  expect(await user.jupyter.call('GET', 'dashboard/components')).toContainEqual(
    expect.objectContaining({ name: 'Training Operator', status: 'healthy' })
  );
});

test("somebody else's PyTorchJob is explained, and an MPIJob is listed", async () => {
  const replica = (container: string, script: string) => ({
    replicas: 1,
    restartPolicy: 'Never',
    template: {
      metadata: { labels: { 'sidecar.istio.io/inject': 'false' } },
      spec: {
        terminationGracePeriodSeconds: 1,
        containers: [{ name: container, image: IMAGE, command: ['sh', '-c', script] }]
      }
    }
  });
  const suffix = Date.now().toString(36);
  const name = `pytorchjob-${suffix}`;
  const submit = (kind: 'pytorchjob' | 'mpijob', spec: object) => {
    onTestFinished(() => client.delete(`${kind}s`, `${kind}-${suffix}`));
    return client.create(`${kind}s`, {
      apiVersion: 'kubeflow.org/v1',
      kind: KINDS[kind].title,
      metadata: { name: `${kind}-${suffix}` },
      spec
    });
  };
  await submit('pytorchjob', {
    pytorchReplicaSpecs: {
      Master: replica('pytorch', 'echo loss=0.5; sleep 600'),
      Worker: replica('pytorch', 'echo CUDA out of memory; exit 3')
    }
  });
  await submit('mpijob', {
    mpiReplicaSpecs: { Launcher: replica('mpi', 'sleep 600'), Worker: replica('mpi', 'sleep 600') }
  });
  const [torch, mpi] = (['pytorchjob', 'mpijob'] as const).map(
    kind => new Recorder(client, `${kind}-${suffix}`, { kind, owner: 'other' })
  );
  onTestFinished(async () => void (await Promise.all([torch.stop(), mpi.stop()])));

  await expect
    .poll(() => user.job('pytorchjob', name), PATIENCE)
    .toMatchObject({
      state: 'failed',
      reason: expect.stringMatching(/^worker-0: CUDA out of memory/)
    });
  expect((await user.jupyter.call('GET', `jobs/pytorchjob/${name}/log`)).lines).toMatchObject([
    { replica: 'master-0', text: 'loss=0.5' },
    { replica: 'worker-0', text: 'CUDA out of memory' }
  ]);
  await expect
    .poll(async () => (await user.job('mpijob', `mpijob-${suffix}`)).replicas, PATIENCE)
    .toMatchObject([{ name: 'launcher-0' }, { name: 'worker-0', state: 'running' }]);
  const { jobs } = await user.jupyter.call('GET', 'jobs');
  expect(jobs.filter((job: { name: string }) => job.name.endsWith(suffix))).toHaveLength(2);
  await torch.keep('is-theirs');
  await mpi.keep('is-theirs');
});
