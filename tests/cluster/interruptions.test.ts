import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { SlipwayError } from '../../src/contract/errors';
import { PLUGIN_ID } from '../../src/contract/settings';
import { LAUNCH_MS } from '../../src/core/runs/attempt';
import { conduct } from '../../src/gateway/conductor/conductor';
import { readIndex } from '../../src/gateway/runs/catalogue';
import { StoredRun } from '../../src/gateway/runs/stored-run';
import { Session } from '../../src/gateway/server/session';
import type { S3Store } from '../../src/gateway/stores/s3';
import { Tunnel } from '../../src/gateway/targets/cluster/tunnel';
import { API_SERVER, IMAGES, Profile } from '../support/cluster';
import { hostOf } from '../support/host';
import { freePort, writeSettings } from '../support/jupyter';
import { notebook, step, temporaryFolder, waitFor } from '../support/notebooks';
import { killAll, processesOf } from '../support/processes';
import { Project } from '../support/project';
import { Relay } from '../support/relay';
import { SmallDisk } from '../support/small-disk';
import { settledState, submitIn } from '../support/submitting';
import { LONG } from '../support/tiers';

let profile: Profile;
let link: Relay;
beforeEach(
  async () =>
    void ([profile, link] = await Promise.all([Profile.create(), Relay.before(API_SERVER)]))
);
afterEach(() => {
  vi.useRealTimers();
  link.close();
  profile.remove();
});

async function connect() {
  const tokenFile = path.join(temporaryFolder({ token: profile.token() }), 'token');
  const project = profile.project(
    {
      'one.ipynb': notebook(['print("done")']),
      'two.ipynb': notebook([step('a', 'n = 1'), step('b', 'print(n)')])
    },
    { KUBECONFIG: profile.kubeconfig({ server: link.url, user: { tokenFile } }) }
  );
  writeSettings(project, PLUGIN_ID, { defaultImage: IMAGES.plain });
  const session = new Session(hostOf(project), project.folder);
  await session.cluster.connect({ context: 'testbed', namespace: profile.name });
  const target = session.cluster.require();
  return {
    target,
    tokenFile,
    submit: (file: string) => submitIn(session, file, 'cluster'),
    /** The link is cut just before or after the Job is created, and mended when the submit has failed. */
    async submitCutOff(when: 'before' | 'after'): Promise<StoredRun> {
      const create = target.client.create.bind(target.client);
      const spy = vi.spyOn(target.client, 'create').mockImplementation(async (kind, body, how) => {
        const created = await create(kind, body, how);
        if (kind === (when === 'before' ? 'secrets' : 'jobs') && !how?.dryRun) {
          link.cut();
        }
        return created;
      });
      await expect(submitIn(session, 'one.ipynb', 'cluster')).rejects.toThrow('cannot be reached');
      spy.mockRestore();
      link.mend();
      const [{ id }] = await readIndex(target);
      return (await StoredRun.open(target, id))!;
    }
  };
}

test('a submit that was cut off after its Job is finished by whoever follows the run', async () => {
  const run = await (await connect()).submitCutOff('after');
  await expect.poll(() => settledState(run)).toBe('succeeded');
  expect(profile.get('secrets').items).toMatchObject([
    { metadata: { ownerReferences: [{ kind: 'Job', name: run.record.id }] } }
  ]);
});

test('one that was cut off before its Job fails in the end, and leaves no keys', async () => {
  const run = await (await connect()).submitCutOff('before');
  expect([await settledState(run), profile.names('secrets').length]).toEqual(['pending', 1]);
  vi.setSystemTime(Date.now() + LAUNCH_MS);
  expect((await run.settle()).summary).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('submit was interrupted')
  });
  expect(profile.names('jobs,secrets')).toEqual([]);
});

test('the way through a pod is left again after an outage of the direct one', async () => {
  const { target } = await connect();
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const tunnel = new Tunnel(target.host, target.namespace, {
    location: { ...((await target.store()) as S3Store).location, endpoint },
    endpoints: [endpoint],
    evenIfRefused: true,
    explain: fault => new SlipwayError('unreachable', fault)
  });
  expect(await tunnel.way()).not.toBeNull();
  const direct = createServer().listen(port, '127.0.0.1');
  onTestFinished(() => void direct.close());
  await once(direct, 'listening');
  vi.setSystemTime(Date.now() + 120_000);
  await expect.poll(() => tunnel.way()).toBeNull();
});

/** This process takes the conductor's place, and calls `disturb` around its first launch. */
async function conductWith(
  { target, submit }: Awaited<ReturnType<typeof connect>>,
  disturb: () => (() => void) | void
) {
  const run = await submit('two.ipynb');
  killAll(processesOf(run.record.id, ['conduct']));
  const launch = target.launch.bind(target);
  const spy = vi.spyOn(target, 'launch').mockImplementationOnce(attempt => {
    const mend = disturb();
    return launch(attempt).finally(() => mend?.());
  });
  await conduct(target, run.record.id, 2);
  expect(spy).toHaveBeenCalled();
  return (await run.status()).summary;
}

test('a token that is refused just as a step starts only delays it', LONG, async () => {
  const user = await connect();
  const summary = await conductWith(user, () => {
    writeFileSync(user.tokenFile, 'expired');
    return () => writeFileSync(user.tokenFile, profile.token());
  });
  expect(summary).toMatchObject({ state: 'succeeded' });
});

test('a Job that is refused after all fails its step, and leaves no keys', LONG, async () => {
  const summary = await conductWith(await connect(), () =>
    profile.setQuota({ 'count/jobs.batch': '0' })
  );
  expect(summary).toMatchObject({ state: 'failed', reason: expect.stringContaining('quota') });
  expect(profile.names('secrets')).toHaveLength(profile.names('jobs').length);
});

test('a local run whose disk fills says so, also when there is room again', LONG, async () => {
  const go = path.join(temporaryFolder(), 'go');
  const cells = ['print("began", flush=True)', `${waitFor(go)}\nprint("x" * 10_000)`];
  const project = new Project({ 'n.ipynb': notebook(cells) });
  const disk = new SmallDisk(project.home);
  onTestFinished(() => disk.unmount());
  const id = await project.detach('n.ipynb');
  await expect.poll(() => project.output('logs', id)).toContain('began');
  disk.fill();
  writeFileSync(go, '');
  await expect.poll(() => processesOf(id, ['step'])).toEqual([]);
  disk.free();
  expect(await project.json('runs')).toMatchObject([
    { state: 'failed', reason: expect.stringContaining('no space left on the disk') }
  ]);
  expect(await project.output('resume', id)).toBe(`began\n${'x'.repeat(10_000)}\n`);
});
