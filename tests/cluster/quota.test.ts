import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import type { Room } from '../../src/contract/training';
import { findRoom } from '../../src/gateway/targets/cluster/room';
import { Profile } from '../support/cluster';
import { fc } from '../support/properties';
import { type IScenario, JOBS_IN_SCENARIO, OVERHEAD, scenarios } from '../support/quota-cases';
import { clientFor, Ground } from '../support/quota-ground';
import { jobOf } from '../support/room';

const { numRuns: CASES = 200, seed } = fc.readConfigureGlobal();
const SEED = Number(process.env.PROPERTY_SEED ?? seed);
const LANES = 2;
/** Admission and the quota controller read from caches. Only a fault of ours comes every time. */
const TRIES = 4;

let grounds: Ground[];
let className: string;
beforeAll(async () => {
  const profiles = await Promise.all(Array.from({ length: LANES * 2 }, () => Profile.create()));
  grounds = profiles.map(profile => new Ground(profile));
  className = profiles[0].name;
  const metadata = { name: className };
  profiles[0].apply(
    { apiVersion: 'scheduling.k8s.io/v1', kind: 'PriorityClass', metadata, value: 1 },
    {
      apiVersion: 'node.k8s.io/v1',
      kind: 'RuntimeClass',
      metadata,
      handler: 'runc',
      overhead: { podFixed: OVERHEAD }
    }
  );
});
afterAll(() => {
  grounds[0].profile.kubectl('delete', 'priorityclass,runtimeclass', className);
  grounds.forEach(({ profile }) => profile.remove());
});

/** `empty` has the same rules and no holders. What `used` accepts stays, and holds quota for the next. */
async function play(scenario: IScenario, used: Ground, empty: Ground): Promise<Room[]> {
  await Promise.all([used.arrange(scenario), empty.arrange({ ...scenario, holders: [] })]);
  const rooms: Room[] = [];
  for (const job of scenario.jobs) {
    const demand = job.at(job.size);
    const room = await findRoom(used.editor, job);
    const refusal = await used.attempt(demand, { keep: true });
    const verdict = !refusal ? 'fits' : (await empty.attempt(demand)) ? 'never' : 'busy';
    const story = JSON.stringify({ room, refusal, demand, ...scenario, jobs: undefined });
    expect(room.verdict, story).toBe(verdict);
    if (room.largest) {
      expect(await used.attempt(job.at(room.largest), { keep: true }), story).toBeNull();
    }
    rooms.push(room);
  }
  return rooms;
}

test('agrees with the API server on generated jobs', { timeout: CASES * 2000 }, async () => {
  const numRuns = Math.ceil(CASES / JOBS_IN_SCENARIO);
  const waiting = fc.sample(fc.noBias(scenarios(className)), { seed: SEED, numRuns });
  const rooms: Room[] = [];
  const lane = async (used: Ground, empty: Ground) => {
    for (let scenario; (scenario = waiting.shift());) {
      for (let tries = 1; ; tries += 1) {
        used.patienceMs = empty.patienceMs = 2000 * tries ** 2;
        try {
          rooms.push(...(await play(scenario, used, empty)));
          break;
        } catch (error) {
          if (tries === TRIES) {
            waiting.length = 0;
            throw error;
          }
        }
      }
    }
  };
  await Promise.all(
    Array.from({ length: LANES }, (_, n) => lane(grounds[2 * n], grounds[2 * n + 1]))
  );

  expect(rooms.length).toBeGreaterThanOrEqual(CASES);
  for (const verdict of ['fits', 'busy', 'never']) {
    expect(rooms.filter(room => room.verdict === verdict).length, verdict).toBeGreaterThan(
      CASES / 10
    );
  }
  expect(rooms.filter(room => room.largest).length).toBeGreaterThan(CASES / 20);
});

const gpuJob = (nodes: number, gpus: number, labels = {}) =>
  jobOf({ nodes, gpus }, { schedulerName: 'nobody' }, { labels });

test('names who holds the GPUs, and says what default-editor cannot see', async () => {
  const [ground] = grounds;
  await ground.arrange({ quotas: [{ hard: { 'requests.nvidia.com/gpu': '4' } }] });
  const holder = gpuJob(3, 1, { 'slipway/run': 'resnet-7' });
  expect(await ground.attempt(holder.at(holder.size), { keep: true })).toBeNull();
  expect(await findRoom(ground.editor, gpuJob(2, 2))).toEqual({
    verdict: 'busy',
    message:
      'Needs 4 GPUs; 1 of 4 is free; resnet-7 holds 3. The largest size that fits now is 1 node with 1 GPU.',
    largest: { nodes: 1, gpus: 1 },
    unchecked: ['the sizes, labels and taints of nodes']
  });
});

test('treats a quota that is not counted yet as Kubernetes does', async () => {
  const [ground] = grounds;
  const job = gpuJob(1, 1);
  const arrange = async (status: object) => {
    await ground.arrange({ quotas: [{ hard: { 'requests.nvidia.com/gpu': '4' } }] });
    const [{ metadata }] = await ground.quotas();
    await ground.patchStatus('resourcequotas', metadata!.name!, status);
  };
  const dryRun = () =>
    ground.editor.create(
      'pods',
      { ...job.at(job.size).pods[0].template, metadata: { name: 'probe' } },
      { dryRun: true }
    );
  // The controller may mend the status at any moment, and then the case is set up again.
  const eventually = (work: () => Promise<void>) => vi.waitFor(work, { timeout: 60_000 });

  await eventually(async () => {
    await arrange({ used: null });
    expect((await findRoom(ground.editor, job)).message).toContain('has not yet counted');
    await expect(dryRun()).rejects.toThrow('status unknown');
  });
  await eventually(async () => {
    await arrange({ hard: null, used: null });
    const room = await findRoom(ground.editor, job);
    expect(room.verdict).toBe('fits');
    expect(room.unchecked.join()).toContain('not counted yet');
    await dryRun();
  });
});

test('checks nothing, and says so, for an account that may read nothing', async () => {
  const { profile } = grounds[0];
  const kubeconfig = profile.kubeconfig({ user: { token: profile.token('default') } });
  expect(await findRoom(clientFor(kubeconfig, profile.name), gpuJob(8, 8))).toMatchObject({
    verdict: 'fits',
    unchecked: ['LimitRanges', 'quotas', 'the sizes, labels and taints of nodes']
  });
});
