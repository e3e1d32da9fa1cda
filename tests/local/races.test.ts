import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { SlipwayError } from '../../src/contract/errors';
import { keys } from '../../src/core/store/layout';
import { pin } from '../../src/gateway/artifacts/pins';
import { clean } from '../../src/gateway/cleaning/clean';
import { startConductor } from '../../src/gateway/conductor/process';
import { settleAndRevive } from '../../src/gateway/conductor/revive';
import { deleteRun } from '../../src/gateway/runs/catalogue';
import { announcingDeletion } from '../../src/gateway/runs/deletions';
import type { StoredRun } from '../../src/gateway/runs/stored-run';
import { Session } from '../../src/gateway/server/session';
import { DAY_MS, writeRecord } from '../../src/gateway/stores/store';
import { hostOf } from '../support/host';
import { notebook, step, temporaryFolder, waitFor } from '../support/notebooks';
import { processesOf } from '../support/processes';
import { Project } from '../support/project';
import { settledState, submitIn } from '../support/submitting';

const host = hostOf(new Project());
afterEach(() => void vi.useRealTimers());

/** Its runs wait until they are let go. */
function ground() {
  const go = path.join(temporaryFolder(), 'go');
  const writes = 'open("out.txt", "w").write("made");';
  const project = new Project({
    'one.ipynb': notebook([waitFor(go), writes]),
    'two.ipynb': notebook([step('a', `${waitFor(go)}\nn = 1`), step('b', 'n')])
  });
  const letGo = () => writeFileSync(go, '');
  onTestFinished(letGo);
  const server = () =>
    new Session({ ...host, home: project.home, env: project.env }, project.folder);
  const session = server();
  const submit = (file: string) => submitIn(session, file, 'local');
  async function finished() {
    letGo();
    const run = await submit('one.ipynb');
    await expect.poll(() => processesOf(run.record.id, ['step'])).toEqual([]);
    return { run, id: run.record.id, artifact: `${run.record.id}.one.1.0.0` };
  }
  return { server, session, submit, letGo, finished };
}

test('a cancel that was recorded but never sent is sent by whoever follows the run', async () => {
  const run = await ground().submit('one.ipynb');
  await expect.poll(() => settledState(run)).toBe('running');
  await writeRecord(run.store, keys.cancel(run.record.id), {});
  await expect.poll(() => settledState(run)).toBe('cancelled');
});

test("a submit that fails does not take away the run that another server's has started", async () => {
  const { server, session, submit, letGo } = ground();
  const target = await session.resolve('local');
  let run!: StoredRun;
  vi.spyOn(target, 'launch').mockImplementation(async () => {
    run = await submitIn(server(), 'one.ipynb', 'local');
    throw new SlipwayError('invalid', 'This server has no such kernel.');
  });
  await expect(submit('one.ipynb')).rejects.toThrow('no such kernel');
  letGo();
  await expect.poll(() => settledState(run)).toBe('succeeded');
});

test('the runner that stands back for another is not taken for the end of the step', async () => {
  const run = await ground().submit('one.ipynb');
  await expect.poll(async () => (await run.records()).steps[0].attempts[0].start).toBeTruthy();
  // As read just before the start was recorded, where the launch on record is the other runner's.
  const early = structuredClone(await run.records());
  const [attempt] = early.steps[0].attempts;
  Object.assign(attempt, { start: null, launch: { ...attempt.launch, pid: process.pid } });
  vi.spyOn(run, 'records').mockResolvedValueOnce(early);
  expect(await settledState(run)).toBe('running');
});

test('a run keeps one conductor, whoever starts another', async () => {
  const { submit, letGo } = ground();
  const run = await submit('two.ipynb');
  const { id } = run.record;
  await expect.poll(() => settledState(run)).toBe('running');
  await startConductor(run.target, id, 2);
  const { pid } = (await run.records()).conductor!;
  await expect.poll(() => processesOf(id, ['conduct'])).toEqual([pid]);

  await writeRecord(run.store, keys.conductor(id, 3), { host: 'elsewhere', pid });
  await expect.poll(() => processesOf(id, ['conduct'])).toEqual([]);
  const afterSilence = () => {
    vi.setSystemTime(Date.now() + 3600_000);
    return settleAndRevive(run);
  };
  expect((await afterSilence()).records.conductor).toMatchObject({ number: 3 });
  letGo();
  await expect.poll(async () => (await afterSilence()).summary.state).toBe('succeeded');
});

test('a record that is written while its run is deleted does not stay', async () => {
  const { run, id } = await ground().finished();
  vi.spyOn(run.target, 'events').mockImplementation(() => deleteRun(run.target, id).then(() => []));
  await expect(run.settle()).rejects.toThrow('was deleted');
  expect(await run.store.list(keys.runFolder(id))).toEqual([]);
});

test('a pin either stops a deletion or is refused', async () => {
  const { session, finished } = ground();
  const { run, id, artifact } = await finished();
  await announcingDeletion(run.store, [id], () =>
    expect(pin(session.library(), artifact)).rejects.toThrow('is being deleted')
  );
  expect(await run.store.list(keys.pins)).toEqual([]);

  // It comes after the cleaning has chosen its runs.
  vi.setSystemTime(Date.now() + 10 * DAY_MS);
  const write = run.store.write.bind(run.store);
  const spy = vi.spyOn(run.store, 'write').mockImplementation(async (key, ...rest) => {
    await (key.startsWith(keys.deletions) && pin(session.library(), artifact));
    return write(key, ...rest);
  });
  const freed = await clean(run.target, () => session.library(), 1, vi.fn());
  expect(spy).toHaveBeenCalledWith(keys.pin(artifact), expect.anything(), true);
  expect([freed.runs, await settledState(run)]).toEqual([0, 'succeeded']);
});
