import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ActiveUsage, RunUsage } from '../../src/contract/run-usage';
import { Remote } from '../support/burst';
import { IMAGES, Profile, S3 } from '../support/cluster';
import { LONG } from '../support/tiers';
import { MEBIBYTE, uses } from '../support/usage';
import { User } from '../support/user';

let profile: Profile;
let user: User;
beforeAll(async () => {
  profile = await Profile.create();
  user = await User.connect(profile.project({}), IMAGES.oldest);
});
afterAll(async () => {
  await user.jupyter.stop();
  profile.remove();
});

const RANK = 'int(os.environ["RANK"])';
const within = (least: number, most: number) =>
  expect.toSatisfy(value => value > least && value < most, `from ${least} to ${most}`);
const usageOf = async (id: string) =>
  RunUsage.parse(await user.jupyter.call('GET', `runs/${id}/usage`));
const liveReplicas = async (id: string) =>
  ActiveUsage.parse(await user.jupyter.call('GET', 'usage/runs')).runs.find(run => run.id === id)
    ?.steps[0]?.replicas;
const untilState = (id: string, state: string) =>
  expect.poll(async () => (await user.run(id)).state).toBe(state);

test('each pod reports what it uses, against the limits of its container', async () => {
  const cells = [uses(`(100 + 200 * ${RANK})`, `1.5 * ${RANK}`), 'del held'];
  const id = await user.train(cells, { compute: { cpu: '750m', memory: '600Mi', gpus: 1 } });
  await untilState(id, 'succeeded');
  const { steps, gpuHours } = await usageOf(id);
  const [light, busy] = steps[0].replicas;
  const limits = { cpu: 0.75, memory: 600 * MEBIBYTE };
  expect([light, busy]).toMatchObject([
    { name: 'master-0', limits, peaks: { memory: within(100 * MEBIBYTE, 250 * MEBIBYTE) } },
    { name: 'worker-0', limits, peaks: { memory: within(300 * MEBIBYTE, 450 * MEBIBYTE) } }
  ]);
  expect(busy.cpuSeconds! - light.cpuSeconds!).toEqual(within(0.7, 3));
  expect(busy).toMatchObject({ means: { gpu: null }, gpusMissing: { why: 'absent' } });
  expect(gpuHours).toBeCloseTo((2 * (await user.run(id)).runningTime!) / 3_600_000, 9);
});

test("a burst's use comes home while it runs, and full memory is flagged", LONG, async () => {
  const remote = await Remote.create(S3.AWS_ENDPOINT_URL);
  onTestFinished(() => remote.remove());
  profile.apply(remote.secret('rented'));
  const fills = `import time
held = []
used = lambda: int(open("/proc/self/statm").read().split()[1]) * 4096
while used() < 930 << 20: held.append(b"x" * (1 << 20))
while True: pass`;
  const compute = { burst: 'rented', cpu: '250m', memory: '1000Mi' };
  const id = await user.train([fills], { compute, training: { nodes: 1 } });
  await expect
    .poll(() => liveReplicas(id))
    .toMatchObject([
      {
        state: 'live',
        latest: { cpu: within(0.2, 0.3) },
        flags: [{ kind: 'memory-near-limit', limit: 1000 * MEBIBYTE }]
      }
    ]);
  await user.act(id, 'cancel');
  await untilState(id, 'cancelled');
  expect((await usageOf(id)).steps).toMatchObject([
    { burst: 'rented', replicas: [{ state: 'ended', flags: [] }] }
  ]);
  expect(await remote.leftovers()).toEqual([]);
});

test('a step that asked for far more than it used gets a smaller size', LONG, async () => {
  const compute = { cpu: '1', memory: '2Gi' };
  const id = await user.train(['import time; time.sleep(65)'], { compute, training: { nodes: 1 } });
  await expect.poll(async () => (await user.run(id)).state, { timeout: 200_000 }).toBe('succeeded');
  expect((await usageOf(id)).steps[0].hints.at(-1)).toMatchObject({
    resource: 'memory',
    asked: 2048 * MEBIBYTE,
    suggested: '256Mi'
  });
});
