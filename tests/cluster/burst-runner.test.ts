import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import type { BlobRef } from '../../src/contract/plan';
import { keys } from '../../src/core/store/layout';
import { memoize } from '../../src/gateway/io/memo';
import { Remote } from '../support/burst';
import { Outpost, rehearse, THERE } from '../support/burst-runner';
import { IMAGES, NODE_ADDRESS, Profile, S3 } from '../support/cluster';
import { notebook, step, temporaryFolder, waitFor } from '../support/notebooks';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';
import { TORCH } from '../support/training';

const MIB = 2 ** 20;
const DATA_BYTES = 64 * MIB;
const VALUES_BYTES = 8_000_000;
const SUM = '499999500000';
const MAKES = `import numpy as np, os
values = np.arange(1_000_000)
open("data.bin", "wb").write(os.urandom(${DATA_BYTES}))`;
const steps = (first: string) => ({
  'n.ipynb': notebook([step('make', first), step('there', THERE), step('use', 'print(values)')])
});
const small = memoize(() => rehearse(steps('values = bytes(5000)'), 1));
const large = memoize(() => rehearse(steps(MAKES), 1));
const gang = memoize(() => rehearse(steps(MAKES), 1, ...TORCH, '--step', 'there'));

/** Code that says when it is running, and goes on once the test lets it. */
function gate({ top }: Outpost) {
  const [begun, opened] = [path.join(top, 'begun'), path.join(top, 'opened')];
  return {
    code: `open("${begun}", "a").write(".")\n${waitFor(opened)}\n`,
    reached: (ranks = 1) =>
      expect.poll(() => existsSync(begun) && readFileSync(begun).length).toBe(ranks),
    open: () => writeFileSync(opened, '')
  };
}

test('through cuts, a runner reads what it was granted and stores only what is new', async () => {
  const outpost = await Outpost.prepare(await large());
  const code = `import shutil
shutil.copy("data.bin", "copy.bin")
open("new.bin", "wb").write(os.urandom(${DATA_BYTES}))
print(values.sum(), dict(os.environ))`;
  outpost.relay.cut();
  const runner = outpost.start(code);
  await expect.poll(() => runner.seen.stderr).toContain('waiting for it');
  // No transfer would ever end if it had to begin again.
  outpost.cutEvery(24 * MIB);
  outpost.relay.mend();
  const { status, stdout, stderr } = await runner.done;
  expect(status, stderr).toBe(0);
  expect(stdout).toContain(SUM);

  const { files, handover } = await outpost.result();
  const stored = await outpost.folder.list('v1/');
  const isStored = ({ sha256 }: BlobRef) => stored.includes(keys.blob(sha256));
  expect(files.map(isStored)).toEqual([false, true]);
  expect(JSON.parse(await outpost.text(keys.blob(handover.sha256))).outside).toEqual({});
  const given = JSON.parse(readFileSync(path.join(outpost.top, 'keys.json'), 'utf8'));
  for (const secret of [given.accessKey, given.secretKey, given.sessionToken, 'X-Amz']) {
    expect(stderr + (await outpost.journal())).not.toContain(secret);
  }
});

test('cancel.json alone stops a step, which keeps its files', async () => {
  const outpost = await Outpost.prepare(await small());
  const { code, reached } = gate(outpost);
  const runner = outpost.start(`open("kept", "w").close()\n${code}`);
  await reached();
  await outpost.folder.write(keys.cancel(outpost.home.attempt.run), Buffer.from('{}'));
  expect((await runner.done).status).toBe(1);
  expect(await outpost.result()).toMatchObject({ outcome: 'stopped', files: [{ name: 'kept' }] });
});

test('a runner that home gave up during a cut ends, and writes nothing more', async () => {
  const outpost = await Outpost.prepare(await small());
  const { code, reached, open } = gate(outpost);
  const ended = path.join(outpost.top, 'ended');
  const runner = outpost.start(`${code}print("x" * 1_000_000)\nopen("${ended}", "w")`);
  await reached();
  outpost.relay.cut();
  open();
  await expect.poll(() => existsSync(ended)).toBe(true);
  await outpost.folder.remove('v1/');
  outpost.relay.mend();
  const gaveUp = { status: 1, stderr: expect.stringContaining('home has given this attempt up') };
  expect(await runner.done).toMatchObject(gaveUp);
  expect(await outpost.start('').done).toMatchObject(gaveUp);
  expect(await outpost.startMember(0, '').done).toMatchObject(gaveUp);
  expect(await outpost.folder.list('v1/')).toEqual([]);
});

test('a step goes on with renewed keys, and ends when they expire', LONG, async () => {
  const outpost = await Outpost.prepare(await small());
  const { code, reached, open } = gate(outpost);
  const runner = outpost.start(`${code}print("later")\ntime.sleep(600)`);
  await reached();
  const renewed = await outpost.exchange.keysFor(outpost.home.attempt);
  outpost.giveKeys({ ...renewed, expires: Date.now() + 3_600_000 });
  open();
  await expect.poll(() => runner.seen.stdout).toContain('later');
  outpost.giveKeys({ ...renewed, expires: Date.now() });
  expect(await runner.done).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('have expired')
  });
  expect(await outpost.result()).toBeNull();
});

test('a withheld value is asked for', LONG, async () => {
  const outpost = await Outpost.prepare(await large());
  const values = outpost.home.blobs.find(({ size }) => size === VALUES_BYTES)!;
  await outpost.grant([values]);
  const runner = outpost.start('print(values.sum())');
  await expect.poll(() => outpost.folder.list(keys.wants)).toEqual([keys.wants + values.sha256]);
  await outpost.grant();
  expect(await runner.done).toMatchObject({ status: 0, stdout: `${SUM}\n` });
});

test('grants are read again when one is refused, and never quoted', LONG, async () => {
  const outpost = await Outpost.prepare(await large());
  const data = outpost.home.blobs.find(({ size }) => size === DATA_BYTES)!;
  const grants = JSON.parse(await outpost.text('v1/grants.json'));
  grants.inputs[data.sha256] = grants.inputs[data.sha256].replace(/Expires=\d+/, 'Expires=1');
  await outpost.folder.write('v1/grants.json', Buffer.from(JSON.stringify(grants)));
  expect((await outpost.start('').done).status).toBe(1);
  expect((await outpost.result()).failure.message).toMatch(/refused GET [^?]*$/);

  await outpost.folder.remove(keys.attemptFolder(outpost.home.attempt) + '0/');
  // Another pod seems to be fetching it, which holds this one up until the grants are renewed.
  const claim = temporaryFolder({ [`${data.sha256}.0.lock`]: '' });
  const runner = outpost.start('', { STAGE: claim });
  await expect.poll(() => readdirSync(claim).length).toBeGreaterThan(1);
  await outpost.grant();
  expect((await runner.done).status).toBe(0);
});

test('an input that is not what its hash says fails the step', LONG, async () => {
  const outpost = await Outpost.prepare(await large());
  const { blobs } = outpost.home;
  const [values, data] = [VALUES_BYTES, DATA_BYTES].map(n => blobs.find(({ size }) => size === n)!);
  const grants = JSON.parse(await outpost.text('v1/grants.json'));
  grants.inputs[data.sha256] = grants.inputs[values.sha256];
  await outpost.folder.write('v1/grants.json', Buffer.from(JSON.stringify(grants)));
  expect((await outpost.start('').done).status).toBe(1);
  expect((await outpost.result()).failure.message).toContain(`${data.sha256} is damaged`);
});

test("a store's certificate is verified unless the keys say otherwise", LONG, async () => {
  const issuer = new Project();
  const options = `req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=store -addext subjectAltName=IP:${NODE_ADDRESS}`;
  await issuer.start('openssl', options.split(' ')).done;
  const [key, cert] = [issuer.read('key'), issuer.read('cert')];
  const front = createServer({ key, cert }, client => {
    const store = connect(9000, NODE_ADDRESS).on('error', () => client.destroy());
    client.on('error', () => store.destroy());
    client.pipe(store).pipe(client);
  });
  onTestFinished(() => void front.close());
  await once(front.listen(0, NODE_ADDRESS), 'listening');
  const run = async (trust: object) => {
    const url = `https://${NODE_ADDRESS}:${(front.address() as AddressInfo).port}`;
    const outpost = await Outpost.prepare(await small(), url);
    outpost.giveKeys({ ...(await outpost.exchange.keysFor(outpost.home.attempt)), ...trust });
    return outpost.start('').done;
  };
  expect((await run({})).stderr).toMatch(/not trusted here .*"minio-ca"/);
  expect([(await run({ ca: cert })).status, (await run({ insecure: true })).status]).toEqual([
    0, 0
  ]);
});

test('the pods of a training download each input once, and link large files', LONG, async () => {
  const outpost = await Outpost.prepare(await gang());
  const claim = temporaryFolder();
  const code = `print(os.path.islink("data.bin"), values.sum())
if os.environ["RANK"] == "1":
    with open("data.bin", "ab") as file: file.write(b"more")
    print(os.path.getsize("data.bin"))`;
  const settings = { STAGE: claim, STAGE_VIEW: claim };
  const ends = await Promise.all([0, 1].map(at => outpost.startMember(at, code, settings).done));
  expect(ends).toMatchObject([
    { status: 0, stdout: `True ${SUM}\n` },
    { status: 0, stdout: `True ${SUM}\n${DATA_BYTES + 4}\n` }
  ]);
  expect(outpost.relay.bytes).toBeLessThan(DATA_BYTES + 2 * VALUES_BYTES);
  const sizes = readdirSync(claim).map(name => readFileSync(path.join(claim, name)).length);
  expect(sizes).toContain(DATA_BYTES);

  const { files, handover } = await outpost.result();
  const { changes, reads, outside } = JSON.parse(await outpost.text(keys.blob(handover.sha256)));
  expect([files, outside, changes['file:data.bin']]).toEqual([[], {}, undefined]);
  expect(reads['file:data.bin']).toBeTruthy();
  expect(await outpost.folder.list('v1/cache/')).toEqual([]);
});

test('without a usable claim each pod fetches its own, and a cancel stops all', LONG, async () => {
  const outpost = await Outpost.prepare(await gang());
  const { code, reached } = gate(outpost);
  const settings = { STAGE: path.join(outpost.top, 'absent') };
  const members = [0, 1].map(at => outpost.startMember(at, code, settings));
  await reached(2);
  await outpost.folder.write(keys.cancel(outpost.home.attempt.run), Buffer.from('{}'));
  expect(await Promise.all(members.map(({ done }) => done))).toMatchObject([
    { status: 1 },
    { status: 1 }
  ]);
  expect([await outpost.result(0), await outpost.result(1)]).toMatchObject([
    { outcome: 'stopped' },
    { outcome: 'stopped' }
  ]);
});

test('an outage during an alarm is not taken for a lost peer', LONG, async () => {
  const outpost = await Outpost.prepare(await gang());
  const { code, reached, open } = gate(outpost);
  const fails = `${code}if os.environ["RANK"] == "0": raise OSError("Connection reset")\ntime.sleep(600)`;
  const members = [0, 1].map(at => outpost.startMember(at, fails));
  await reached(2);
  open();
  await expect
    .poll(async () => (await outpost.folder.list('v1/runs/')).join())
    .toMatch('answers/0');
  outpost.relay.cut();
  members[1].child.kill('SIGSTOP');
  await sleep(35_000);
  // Pods do not all get through again at the same moment.
  outpost.relay.mend();
  await sleep(8000);
  members[1].child.kill('SIGCONT');
  await Promise.all(members.map(({ done }) => done));
  expect((await outpost.result()).failure).toMatchObject({ kind: 'exception', name: 'OSError' });
});

test('a cell gets its variables while the link is down', LONG, async () => {
  // `exec` would load every variable at once.
  const there = step('there', 'import os\nstatus = os.system(os.environ.get("THERE", ""))');
  const cells = [step('make', MAKES), there, 'print(values.sum())'];
  const outpost = await Outpost.prepare(await rehearse({ 'n.ipynb': notebook(cells) }, 1));
  const opened = path.join(outpost.top, 'opened');
  const runner = outpost.start(`echo begun; until [ -e ${opened} ]; do sleep 0.1; done`);
  await expect.poll(() => runner.seen.stdout).toContain('begun');
  outpost.relay.cut();
  writeFileSync(opened, '');
  await expect.poll(() => runner.seen.stdout).toContain(SUM);
  outpost.relay.mend();
  expect((await runner.done).status).toBe(0);
});

test('a training whose first pod never comes fails after half an hour', LONG, async () => {
  const outpost = await Outpost.prepare(await gang());
  const later = path.join(outpost.top, 'later');
  const clock = temporaryFolder({
    'sitecustomize.py': `import os, time
real = time.monotonic
time.monotonic = lambda: real() + 1801 * os.path.exists("${later}")`
  });
  const env = { JOB_COMPLETION_INDEX: '1', PYTHONPATH: clock };
  const member = outpost.start('', { KIND: 'job', ADDRESS: '127.0.0.1' }, env);
  await expect.poll(() => outpost.relay.bytes).toBeGreaterThan(DATA_BYTES);
  writeFileSync(later, '');
  expect((await member.done).status).toBe(1);
  expect((await outpost.result()).failure.message).toMatch(/^master-0 did not start within 30 min/);
});

test(
  'installs and temporary files go from this machine to a pod of any user id',
  LONG,
  async () => {
    const [home, remote] = await Promise.all([
      Profile.create(),
      Remote.create(S3.AWS_ENDPOINT_URL)
    ]);
    onTestFinished(() => [home, remote].forEach(one => one.remove()));
    home.apply(remote.secret('gpus', { 'default-image': IMAGES.oldest }));
    const temporary = `/tmp/${remote.name}`;
    onTestFinished(() => rmSync(temporary, { force: true }));
    const installs = (name: string) => `!echo pip install ${name} >> $$HOME/installed`;
    const tells = 'print(open(os.path.expanduser("~/installed")).read().split()[2::3])';
    const cells = [
      step('here', `import os\nopen("${temporary}", "w").write("made")\n${installs('a')}`),
      step('there', installs('b'), { compute: { burst: 'gpus' } }),
      `import getpass\nprint(getpass.getuser(), open("${temporary}").read())\n${tells}`,
      step('back', tells)
    ];
    const env = { KUBECONFIG: home.kubeconfig(), TMPDIR: '/tmp' };
    const printed = await new Project({ 'n.ipynb': notebook(cells) }, env).output('run', 'n.ipynb');
    expect(printed).toBe("slipway made\n['a', 'b']\n['a']\n");
  }
);
