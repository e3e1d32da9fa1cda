import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { LONG } from '../support/tiers';
import { RANK } from '../support/training';
import { type ITraining, SAYS_ITS_RANK, User, WORKS_FOR_EVER } from '../support/user';

let profile: Profile;
let user: User;
beforeAll(async () => {
  profile = await Profile.create();
  const spec = { accessModes: ['ReadWriteMany'], resources: { requests: { storage: '1Gi' } } };
  profile.apply({ kind: 'PersistentVolumeClaim', metadata: { name: 'unbound' }, spec });
  user = await User.connect(profile.project({}), IMAGES.plain);
});
afterAll(async () => {
  await user.jupyter.stop();
  profile.remove();
});

const saying = (state: string, reason: RegExp) => ({
  state,
  reason: expect.stringMatching(reason)
});

const WAITS: Record<string, [ITraining, RegExp]> = {
  'no node is large enough': [
    { compute: { gpus: 64 } },
    /^No node can take it now: the nodes have too little free nvidia.com\/gpu; /
  ],
  'no node has its label': [
    { compute: { nodeSelector: [{ name: 'pool', value: 'a100' }] } },
    /^No node can take it now: .* do not match its node selector/
  ],
  'its image cannot be pulled': [
    { compute: { image: 'testbed.invalid/absent:1' } },
    /^The image testbed.invalid\/absent:1 cannot be pulled; /
  ],
  'its claim has no volume': [
    { compute: { volumes: [{ claim: 'unbound', path: '/data' }] } },
    /^The volume claim "unbound" has no volume yet; /
  ],
  'no controller acts on it': [
    { training: { kind: 'pytorchjob' } },
    /^No controller has picked up this PyTorchJob; .*Training Operator/
  ]
};

test('a training says why it waits, and a cancel leaves nothing', async () => {
  const waits = Object.values(WAITS).map(async ([choices, reason]) => {
    const id = await user.train([SAYS_ITS_RANK], choices);
    await expect
      .poll(() => user.run(id), { interval: 1000 })
      .toMatchObject(saying('pending', reason));
    expect((await user.run(id)).replicas).toMatchObject([
      { name: 'master-0', state: 'pending' },
      { name: 'worker-0', state: 'pending' }
    ]);
    await user.act(id, 'cancel');
    await expect.poll(async () => (await user.run(id)).state).toBe('cancelled');
    return id;
  });
  const ids = await Promise.all(waits);
  const left = () => profile.leftovers().filter(name => ids.some(id => name.startsWith(id)));
  await expect.poll(left, { interval: 1000 }).toEqual([]);
});

test.concurrent(
  'a rank that runs out of memory is named, and is not restarted',
  async ({ expect }) => {
    const hoard =
      'hoard = [b"x" * 10**7 + bytes([i % 256]) for i in range(200 * rank)]\ntime.sleep(600)';
    const id = await user.train([RANK, hoard], { compute: { memory: '300Mi' } });
    await expect
      .poll(() => user.run(id))
      .toMatchObject(saying('failed', /(Rank 1|worker-0).*out of memory/));
  }
);

test.concurrent(
  'the rank that ran out of GPU memory is named, and its pods end',
  async ({ expect }) => {
    const fails =
      'if rank: raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")\ntime.sleep(600)';
    const id = await user.train([RANK, fails]);
    await expect
      .poll(() => user.run(id))
      .toMatchObject(saying('failed', /^Rank 1 failed first: CUDA out of memory.*batch/));
    const running = [
      'get',
      'pods',
      `--selector=job-name=${id}`,
      '--field-selector=status.phase=Running',
      '--output=name'
    ];
    await expect.poll(() => profile.kubectl(...running), { interval: 1000 }).toBe('');
  }
);

test.concurrent('an eviction is named where no restart is allowed', async ({ expect }) => {
  const id = await user.train([WORKS_FOR_EVER], { training: { restarts: 0 } });
  await expect.poll(() => user.log(id, 1)).toContain('working');
  const name = (await user.run(id)).replicas[1].pod;
  const input = JSON.stringify({ apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } });
  const path = `/api/v1/namespaces/${profile.name}/pods/${name}/eviction`;
  execFileSync('kubectl', ['create', '--raw', path, '--filename', '-'], { input });
  await expect.poll(() => user.run(id)).toMatchObject(saying('failed', /cluster evicted/));
});

test.concurrent(
  'a suspended training frees its pods, and goes on from its checkpoint',
  async ({ expect }) => {
    const cell = `if os.path.exists("checkpoints/seen"): raise SystemExit
os.makedirs("checkpoints")
open("checkpoints/seen", "w").close()`;
    const id = await user.train([RANK, cell, WORKS_FOR_EVER]);
    await expect.poll(() => user.log(id, 1)).toContain('working');
    await user.act(id, 'suspend');
    await expect.poll(async () => (await user.run(id)).state).toBe('paused');
    await user.act(id, 'resume');
    await expect.poll(async () => (await user.run(id)).state).toBe('succeeded');
  }
);

test.concurrent(
  'a training that overfills its scratch space is told its size',
  LONG,
  async ({ expect }) => {
    const fills = 'open("large", "wb").write(b"x" * 80_000_000 * rank)\ntime.sleep(600)';
    const id = await user.train([RANK, fills], { compute: { scratch: '40Mi' } });
    await expect
      .poll(() => user.run(id), { timeout: 170_000 })
      .toMatchObject(saying('failed', /^worker-0: .*more than its 40Mi of scratch space/));
  }
);

test.concurrent('a training that passes its deadline keeps its files', LONG, async ({ expect }) => {
  const id = await user.train(['open("so-far.txt", "w").close()', WORKS_FOR_EVER], {
    training: { deadline: 20 }
  });
  await expect
    .poll(() => user.run(id))
    .toMatchObject({ ...saying('failed', /deadline/), artifacts: [{ name: 'so-far.txt' }] });
});

test("a quota, a missing Secret and a missing claim are named in somebody else's job", async () => {
  const job = (name: string, container: object, volumes: object[] = []) => ({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name },
    spec: {
      completionMode: 'Indexed',
      completions: 2,
      parallelism: 2,
      template: {
        spec: {
          restartPolicy: 'Never',
          terminationGracePeriodSeconds: 0,
          volumes,
          containers: [
            { name: 'trainer', image: IMAGES.plain, command: ['sleep', '600'], ...container }
          ]
        }
      }
    }
  });
  const volumeMounts = [{ name: 'it', mountPath: '/it' }];
  profile.setQuota({ 'requests.ephemeral-storage': '1Gi' });
  profile.apply(
    job('half', { resources: { requests: { 'ephemeral-storage': '600Mi' } } }),
    job('variable', { envFrom: [{ secretRef: { name: 'token' } }] }),
    job('mounted', { volumeMounts }, [{ name: 'it', secret: { secretName: 'keys' } }]),
    job('claimed', { volumeMounts }, [{ name: 'it', persistentVolumeClaim: { claimName: 'gone' } }])
  );
  const reasons = async () => {
    const { jobs } = await user.jupyter.call('GET', 'jobs');
    return Object.fromEntries(
      jobs.map(({ name, reason }: Record<string, string>) => [name, reason])
    );
  };
  await expect.poll(reasons, { interval: 1000 }).toEqual({
    half: expect.stringMatching(
      /^Only 1 of 2 pods started\. The quota kf-resource-quota has no room/
    ),
    variable: expect.stringMatching(/^The Secret "token" does not exist; /),
    mounted: expect.stringMatching(/^The Secret "keys" does not exist; /),
    claimed: expect.stringMatching(/^The volume claim "gone" does not exist; /)
  });

  await user.jupyter.call('POST', 'jobs/job/half/suspend');
  await expect.poll(async () => (await user.job('job', 'half')).state).toBe('paused');
  await user.jupyter.call('DELETE', 'jobs/job/half');
  await expect(user.job('job', 'half')).rejects.toThrow('404');
});
