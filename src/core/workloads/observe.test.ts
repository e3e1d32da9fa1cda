import { describe, expect, test } from 'vitest';
import { type IRecording, readRecordings } from '../../../tests/support/recordings';
import type { Gang } from '../../contract/training';
import { membersOf } from '../training/members';
import { KINDS } from './kinds';
import { observeWorkload } from './observe';
import { describeJob, podFinder } from './other-jobs';

interface IScene {
  /** The phases in turn, without repeats. */
  phases: RegExp;
  /** How the job is listed at its last sight, to someone who did not submit it. */
  listed: string;
  says?: RegExp;
}

const SCENES: Record<string, IScene> = {
  succeeds: { phases: /^waiting running ended$/, listed: 'succeeded' },
  'has-servers': { phases: /^waiting running ended$/, listed: 'succeeded' },
  fails: { phases: /^waiting .*ended$/, listed: 'failed' },
  'is-cancelled': { phases: /^waiting running ended$/, listed: 'running', says: /was deleted/ },
  'is-suspended': {
    phases: /^waiting running suspended waiting running .*ended$/,
    listed: 'succeeded'
  },
  'finds-no-node': {
    phases: /^waiting$/,
    listed: 'pending',
    says: /do not match its node selector/
  },
  'is-queued': {
    phases: /^waiting (running )?ended$/,
    listed: 'succeeded',
    says: /^It waits in the queue "\S+" \(insufficient unused quota for cpu/
  }
};

const recordings = readRecordings();
const replay = ({ kind, owner, moments }: IRecording) =>
  moments.map(moment => observeWorkload(KINDS[kind], moment, owner, moment.time));
const find = (kind: string, scene: string) =>
  recordings.find(one => one.kind === kind && one.scene === scene)!;

test.each([
  ['training-operator-1.9', 'pytorchjob'],
  ['training-operator-1.9', 'tfjob'],
  ['trainer-2.1', 'trainjob'],
  ['trainer-2.3', 'trainjob']
])('%s was recorded with a %s that succeeds, fails and is cancelled', (controller, kind) => {
  const own = recordings.filter(one => one.controller.startsWith(controller) && one.kind === kind);
  expect(own.map(({ scene }) => scene)).toEqual(
    expect.arrayContaining(['succeeds', 'fails', 'is-cancelled'])
  );
});

describe.each(recordings.filter(({ owner }) => owner !== 'other'))(
  'under $controller, a $kind that $scene',
  recording => {
    const { phases, listed, says } = SCENES[recording.scene];
    const kind = KINDS[recording.kind];
    const seen = replay(recording);

    test('goes through its phases, and is never given up', () => {
      const changes = seen.filter(({ phase }, at) => phase !== seen[at - 1]?.phase);
      expect(changes.map(({ phase }) => phase).join(' ')).toMatch(phases);
      expect(seen.filter(({ hopeless }) => hopeless)).toEqual([]);
      const reasons = seen.flatMap(({ reason }) => reason ?? []);
      expect(reasons.join()).not.toContain('controller');
      expect(!says || reasons.some(reason => says.test(reason))).toBe(true);
    });

    test('has one replica for each member, with its pods', () => {
      const { gang } = recording.owner as Exclude<IRecording['owner'], 'other'>;
      const members = membersOf(gang!).map(({ name, ranks }) => ({ name, ranks }));
      recording.moments.forEach(({ job, pods }, at) => {
        if (job) {
          expect(seen[at].replicas).toMatchObject(members);
          expect(podFinder(pods)(kind, job)).toEqual(pods);
        }
      });
      expect(
        seen.some(({ replicas }) => replicas!.length && replicas!.every(({ pod }) => pod))
      ).toBe(true);
    });

    test(`is listed as ${listed} to others`, () => {
      const last = recording.moments.findLast(({ job }) => job)!;
      expect(describeJob(kind, last, last.time).summary).toMatchObject({ state: listed });
    });
  }
);

test("somebody else's failure names the replica that failed first", () => {
  expect(replay(find('pytorchjob', 'is-theirs')).at(-1)).toMatchObject({
    phase: 'ended',
    reason: expect.stringMatching(/^worker-0(: CUDA out of memory| failed first, with status 3)/)
  });
});

test("an MPIJob's launcher and workers are its replicas", () => {
  expect(replay(find('mpijob', 'is-theirs')).at(-1)!.replicas).toMatchObject([
    { name: 'launcher-0' },
    { name: 'worker-0', state: 'running' }
  ]);
});

test.each(['pytorchjob', 'tfjob', 'trainjob'])(
  'a %s that nothing has touched is explained, then given up',
  kind => {
    const { moments, owner } = find(kind, 'succeeds');
    const job = { ...moments[0].job, status: undefined };
    const after = (seconds: number) =>
      observeWorkload(
        KINDS[kind as 'tfjob'],
        { job, pods: [], events: [] },
        owner,
        Date.parse(String(job.metadata!.creationTimestamp)) + seconds * 1000
      );
    expect(after(5)).toMatchObject({ phase: 'waiting', reason: null });
    expect(after(60)).toMatchObject({
      reason: expect.stringMatching(/^No controller/),
      hopeless: false
    });
    expect(after(700).hopeless).toBe(true);
  }
);

test('a job that half started is given up in time, unless the user chose to wait', () => {
  const { moments, owner } = find('pytorchjob', 'finds-no-node');
  const { job, pods, time } = moments.at(-1)!;
  const running = find('pytorchjob', 'succeeds')
    .moments.flatMap(moment => moment.pods)
    .find(pod => pod.metadata!.name!.endsWith('master-0') && pod.status!.phase === 'Running')!;
  const sighting = {
    job,
    pods: [running, pods.find(pod => pod.metadata!.name!.endsWith('worker-0'))!],
    events: []
  };
  const after = (minutes: number, mayWait: boolean) =>
    observeWorkload(
      KINDS.pytorchjob,
      sighting,
      { ...(owner as { gang: Gang }), mayWait },
      time + minutes * 60_000
    );
  expect(after(1, false)).toMatchObject({
    hopeless: false,
    reason: expect.stringMatching(
      /^Only 1 of 2 pods started\. worker-0: No node .* given up after 10 minutes/
    )
  });
  expect(after(11, false).hopeless).toBe(true);
  expect(after(11, true).hopeless).toBeUndefined();
});
