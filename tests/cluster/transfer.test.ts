import { randomBytes } from 'node:crypto';
import { readdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { BlobRef } from '../../src/contract/plan';
import { keys } from '../../src/core/store/layout';
import { Exchange } from '../../src/gateway/burst/exchange';
import { sha256 } from '../../src/gateway/io/files';
import { putBytes } from '../../src/gateway/stores/blobs';
import { FolderStore } from '../../src/gateway/stores/folder';
import type { IS3Location } from '../../src/gateway/stores/location';
import { S3Store } from '../../src/gateway/stores/s3';
import { copyOnServer } from '../../src/gateway/stores/s3-copy';
import { Upload } from '../../src/gateway/stores/s3-upload';
import type { IStore } from '../../src/gateway/stores/store';
import { type IProgress, transfer } from '../../src/gateway/stores/transfer';
import { S3 } from '../support/cluster';
import { freePort } from '../support/jupyter';
import { temporaryFolder } from '../support/notebooks';
import { Project, REPOSITORY } from '../support/project';
import { Relay } from '../support/relay';
import { LONG } from '../support/tiers';
import { type Address, storeAt } from '../support/transfer-stores';

const MIB = 1 << 20;
const DAY_MS = 86_400_000;
const DATA = randomBytes(60 * MIB + 5);
const MEDIUM = DATA.subarray(0, 9 * MIB);
const refOf = (bytes: Buffer): BlobRef => ({ sha256: sha256(bytes), size: bytes.length });
const ITEMS = [{ blob: refOf(DATA), from: 'a/source', to: 'b/copy' }];
const hashAt = async (store: IStore, key: string) => sha256(await buffer((await store.read(key))!));

function newLocation(): IS3Location {
  const location = {
    uri: `s3://runs/transfer-${randomBytes(4).toString('hex')}/größe +1`,
    endpoint: S3.AWS_ENDPOINT_URL,
    region: 'us-east-1',
    accessKey: S3.AWS_ACCESS_KEY_ID,
    secretKey: S3.AWS_SECRET_ACCESS_KEY,
    keysFrom: 'the test'
  };
  const [, , bucket, top] = location.uri.split('/');
  onTestFinished(() => new S3Store(location).bucketNamed(bucket).remove(`${top}/`));
  return location;
}

async function relayed(location: IS3Location) {
  const relay = await Relay.before(location.endpoint);
  onTestFinished(() => relay.close());
  return { relay, far: { ...location, endpoint: relay.url } };
}

function newFolder(): string {
  const folder = temporaryFolder();
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter(entry => entry.isFile())
    .map(entry => path.relative(folder, path.join(entry.parentPath, entry.name)));
}

/** All objects and unfinished uploads. */
async function contentsOf(location: IS3Location): Promise<string[]> {
  const store = new S3Store(location);
  const uploads = await Upload.under(store.client, '');
  return [...(await store.list('')), ...uploads.map(({ key }) => `unfinished ${key}`)];
}

type Kind = 'folder' | 's3' | 'porter';

async function newStore(kind: Kind): Promise<{ address: Address; all(): Promise<string[]> }> {
  if (kind === 's3') {
    const s3 = newLocation();
    return { address: { s3 }, all: () => contentsOf(s3) };
  }
  const folder = newFolder();
  const all = async () => filesIn(folder);
  if (kind === 'folder') {
    return { address: { folder }, all };
  }
  const address = { porterPort: await freePort() };
  const serve = 'import sys; from runner.porter import serve; serve(*sys.argv[1:], "600")';
  const project = new Project({}, { PYTHONPATH: path.join(REPOSITORY, 'jupyterlab_slipway') });
  const { child } = project.start('python', ['-c', serve, folder, `${address.porterPort}`]);
  onTestFinished(() => void child.kill());
  await expect.poll(() => storeAt(address).list('v1/')).toEqual([]);
  return { address, all };
}

let script: string | undefined;

function inAnotherProcess(job: object) {
  if (!script) {
    script = path.join(temporaryFolder(), 'transfer.cjs');
    const entryPoints = [path.join(REPOSITORY, 'tests/support/transfer-process.ts')];
    buildSync({ entryPoints, outfile: script, bundle: true, platform: 'node' });
  }
  return new Project().start(process.execPath, [script, JSON.stringify(job)]).done;
}

describe.each([
  { way: 'out', home: 'folder', options: {} },
  { way: 'back', home: 'folder', options: {} },
  { way: 'out', home: 's3', options: LONG },
  { way: 'back', home: 's3', options: LONG },
  { way: 'out', home: 'porter', options: LONG },
  { way: 'back', home: 'porter', options: {} }
] as const)('$way, with a home on $home', ({ way, home, options }) => {
  /** The relay is on the link to the exchange. */
  async function setUp(bytes: Buffer) {
    const near = await newStore(home);
    const location = newLocation();
    const { relay, far } = await relayed(location);
    const exchange = { address: { s3: far }, all: () => contentsOf(location) };
    const [from, to] = way === 'out' ? [near, exchange] : [exchange, near];
    const [source, target] = [storeAt(from.address), storeAt(to.address)];
    await source.write('a/source', bytes);
    const job = { from: from.address, to: to.address, items: ITEMS };
    return { relay, source, target, job, all: to.all };
  }

  test('after a cut only the rest moves, and a second time nothing', options, async () => {
    // From S3 to S3, all of DATA may have been read ahead by the time of the cut.
    const data = way === 'back' && home === 's3' ? Buffer.concat([DATA, DATA]) : DATA;
    const items = [{ ...ITEMS[0], blob: refOf(data) }];
    const { relay, source, target, all } = await setUp(data);
    const progress = ({ done }: IProgress) => done >= 16 * MIB && relay.cut();
    await expect(transfer(source, target, items, { progress })).rejects.toMatchObject({
      code: 'unreachable'
    });
    relay.mend();
    expect(await target.exists('b/copy')).toBe(false);

    relay.bytes = 0;
    const seen: IProgress[] = [];
    await transfer(source, target, items, { progress: step => seen.push(step) });
    expect(relay.bytes).toBeLessThan(data.length - 15 * MIB);
    expect(seen.at(-1)).toEqual({ done: data.length, total: data.length });
    expect(await hashAt(target, 'b/copy')).toBe(items[0].blob.sha256);
    expect(await all()).toEqual(['b/copy']);

    relay.bytes = 0;
    await transfer(source, target, items, { progress: step => seen.push(step) });
    expect(relay.bytes).toBeLessThan(4096);
    expect(seen.at(-1)).toEqual({ done: 0, total: 0 });
  });

  test('after a kill another process goes on', options, async () => {
    const { relay, target, job, all } = await setUp(DATA);
    expect(await inAnotherProcess({ ...job, dieAt: 16 * MIB })).toMatchObject({ status: null });
    // What was on its way at the kill is not counted.
    relay.cut();
    relay.mend();
    relay.bytes = 0;
    expect(await inAnotherProcess(job)).toMatchObject({ status: 0, stderr: '' });
    // Parts on S3 cannot be read, so their proof takes the source's bytes again.
    const spared = way === 'back' && home === 's3' ? -MIB : 15 * MIB;
    expect(relay.bytes).toBeLessThan(DATA.length - spared);
    expect(await hashAt(target, 'b/copy')).toBe(ITEMS[0].blob.sha256);
    expect(await all()).toEqual(['b/copy']);
  });

  test('what a killed process left of other bytes is not trusted', LONG, async () => {
    const { source, target, job, all } = await setUp(Buffer.from(DATA).fill(0, 100, 200));
    await inAnotherProcess({ ...job, dieAt: 16 * MIB });
    await source.write('a/source', DATA);
    await transfer(source, target, ITEMS);
    expect(await hashAt(target, 'b/copy')).toBe(ITEMS[0].blob.sha256);
    expect(await all()).toEqual(['b/copy']);
  });

  test('several processes may go on at once', LONG, async () => {
    const { target, job, all } = await setUp(DATA);
    await inAnotherProcess({ ...job, dieAt: 8 * MIB });
    const outcomes = await Promise.all([job, job, job].map(inAnotherProcess));
    expect(outcomes).toMatchObject(outcomes.map(() => ({ status: 0, stderr: '' })));
    expect(await hashAt(target, 'b/copy')).toBe(ITEMS[0].blob.sha256);
    expect(await all()).toEqual(['b/copy']);
  });

  test('wrong or missing bytes never become an object', options, async () => {
    const { source, target, all } = await setUp(MEDIUM);
    const small = Buffer.from('small');
    await source.write('a/small', small);
    for (const [from, { size, sha256: hash }] of [
      ['a/source', refOf(MEDIUM)],
      ['a/small', refOf(small)]
    ] as const) {
      const move = (blob: BlobRef, key: string = from) =>
        transfer(source, target, [{ blob, from: key, to: 'b/copy' }]).catch(error => error.code);
      expect([
        await move({ size, sha256: sha256('other') }),
        await move({ size: size - 1, sha256: hash }),
        await move({ size: size + 1, sha256: hash }),
        await move({ size, sha256: hash }, 'a/absent')
      ]).toEqual(['invalid', 'invalid', 'invalid', 'not-found']);
    }
    expect(await all()).toEqual([]);
  });
});

test('many small objects, an empty one and one of whole ranges go out and back', async () => {
  const [home, again] = [new FolderStore(newFolder()), new FolderStore(newFolder())];
  const contents = Array.from({ length: 40 }, (_, size) => randomBytes(size));
  const blobs = await Promise.all(
    [...contents, DATA.subarray(0, 16 * MIB)].map(bytes => putBytes(home, bytes))
  );
  const items = blobs.map(blob => ({
    blob,
    from: keys.blob(blob.sha256),
    to: keys.blob(blob.sha256)
  }));
  const far = new S3Store(newLocation());
  await transfer(home, far, [...items, ...items]);
  await transfer(far, again, items);
  expect(filesIn(again.uri).sort()).toEqual(filesIn(home.uri).sort());
});

test('a stopped transfer gives the reason, and a draft that was damaged since is begun anew', async () => {
  const [far, home] = [new S3Store(newLocation()), new FolderStore(newFolder())];
  await far.write('a/source', MEDIUM);
  const items = [{ ...ITEMS[0], blob: refOf(MEDIUM) }];
  const stopper = new AbortController();
  const progress = ({ done }: IProgress) => done && stopper.abort(new Error('enough'));
  await expect(transfer(far, home, items, { signal: stopper.signal, progress })).rejects.toThrow(
    'enough'
  );
  const draft = path.join(home.uri, filesIn(home.uri)[0]);
  writeFileSync(draft, '');
  truncateSync(draft, MIB);
  await transfer(far, home, items);
  expect(await hashAt(home, 'b/copy')).toBe(sha256(MEDIUM));
});

test('a read goes on after a cut, but not in an object that was replaced', async () => {
  const location = newLocation();
  const { relay, far } = await relayed(location);
  const near = new S3Store(location);
  await near.write('key', DATA);
  const readAround = async (meanwhile: () => Promise<unknown>) => {
    const chunks: Buffer[] = [];
    for await (const chunk of (await new S3Store(far).read('key', 3))!) {
      if (chunks.push(chunk) === 1) {
        relay.cut();
        await meanwhile();
        relay.mend();
      }
    }
    return sha256(Buffer.concat(chunks));
  };
  expect(await readAround(async () => undefined)).toBe(sha256(DATA.subarray(3)));
  expect(relay.connections).toBe(2);
  await expect(readAround(() => near.write('key', DATA.subarray(1)))).rejects.toMatchObject({
    code: 'unreachable'
  });
});

describe('the exchange', () => {
  const [A, B] = ['a', 'b'].map(run => ({ run, step: 'train', attempt: 1 }));
  const inputOf = ({ sha256: hash }: BlobRef) => `inputs/${hash.slice(0, 2)}/${hash}`;

  async function setUp(keepInputsMs: number) {
    const location = newLocation();
    const { relay, far } = await relayed(location);
    const options = { remoteEndpoint: location.endpoint, keepInputsMs };
    const home = new FolderStore(newFolder());
    const blobs = await Promise.all(['0', '1', '2'].map(text => putBytes(home, Buffer.from(text))));
    const store = new S3Store(location);
    return { exchange: new Exchange(far, options), location, relay, home, blobs, store };
  }

  test("an attempt's keys reach only its folder, and its grants only its inputs", async () => {
    const { exchange, location, home, blobs } = await setUp(DAY_MS);
    await exchange.send(A, home, blobs);
    await exchange.grant(A, [blobs[0]]);
    const neighbour = { ...A, attempt: 10 };
    await exchange.folder(neighbour).write('v1/key', Buffer.from('theirs'));
    expect(await exchange.offersTemporaryKeys()).toBe(true);
    const granted = await exchange.keysFor(A);
    expect(granted.expires).toBeGreaterThan(Date.now() + 6.9 * DAY_MS);
    expect(JSON.stringify(granted)).not.toContain(location.secretKey);

    const as = (uri: string) => new S3Store({ ...location, ...granted, uri });
    const own = as(exchange.folder(A).uri);
    await own.write('v1/large', {
      size: 1,
      chunks: (await home.read(keys.blob(blobs[0].sha256)))!
    });
    expect(await own.list('v1/')).toEqual(['v1/grants.json', 'v1/large']);
    await own.remove('v1/large');
    expect(await own.read('v1/large')).toBeNull();
    const [all, theirs] = [as(location.uri), as(exchange.folder(neighbour).uri)];
    for (const forbidden of [
      () => all.read(inputOf(blobs[0])),
      () => all.write(inputOf(blobs[0]), Buffer.from('other')),
      () => all.list(''),
      () => all.list('attempts/'),
      () => as('s3://runs').list(''),
      () => theirs.read('v1/key'),
      () => theirs.list('v1/'),
      () => theirs.remove('v1/key')
    ]) {
      await expect(forbidden()).rejects.toMatchObject({ code: 'forbidden' });
    }

    const { inputs } = JSON.parse(String(await buffer((await own.read('v1/grants.json'))!)));
    expect(Object.keys(inputs)).toEqual([blobs[0].sha256]);
    const url = location.endpoint + inputs[blobs[0].sha256];
    expect(await (await fetch(url, { headers: { range: 'bytes=0-' } })).text()).toBe('0');
  });

  test('an outage or wrong keys never lead to lasting keys', async () => {
    const { exchange, location, relay } = await setUp(0);
    await exchange.probe();
    await exchange.reachable();
    expect(await contentsOf(location)).toEqual([]);
    const options = { remoteEndpoint: location.endpoint, keepInputsMs: 0 };
    await expect(
      new Exchange({ ...location, secretKey: 'mistyped' }, options).keysFor(A)
    ).rejects.toMatchObject({ code: 'forbidden' });
    relay.cut();
    await expect(exchange.keysFor(A)).rejects.toMatchObject({ code: 'unreachable' });
    await expect(exchange.offersTemporaryKeys()).rejects.toMatchObject({ code: 'unreachable' });
  });

  test('with no time to keep inputs, the last attempt to end leaves nothing', async () => {
    const { exchange, location, relay, home, blobs, store } = await setUp(0);
    await exchange.send(A, home, [blobs[0], blobs[1]]);
    await exchange.send(B, home, [blobs[1], blobs[2]]);
    const progress = ({ done }: IProgress) => done && relay.cut();
    await expect(
      exchange.send(A, home, [await putBytes(home, DATA)], { progress })
    ).rejects.toThrow();
    relay.mend();
    await Upload.begin(store.client, 'attempts/b.train.1/v1/blobs/cut');

    await exchange.clear(B);
    expect((await contentsOf(location)).filter(key => !/a\.train\.1/.test(key))).toEqual([
      ...[blobs[0], blobs[1]].map(inputOf).sort(),
      `unfinished ${inputOf(ITEMS[0].blob)}`
    ]);
    await exchange.clear(A);
    expect(await contentsOf(location)).toEqual([]);
  });

  test('inputs stay for their time, or until the runs that used them are deleted', async () => {
    const { exchange, location, home, blobs, store } = await setUp(DAY_MS);
    await exchange.send(A, home, [blobs[0], blobs[1]]);
    await exchange.clear(A);
    const seen: IProgress[] = [];
    await exchange.send(B, home, [blobs[1], blobs[2]], { progress: step => seen.push(step) });
    expect(seen[0].total).toBe(blobs[2].size);
    await exchange.clear(B);
    expect(await store.list('attempts/')).toEqual([]);
    expect(await store.list('inputs/')).toHaveLength(3);
    await exchange.forget(A);
    expect(await store.list('inputs/')).toEqual([blobs[1], blobs[2]].map(inputOf).sort());

    await sleep(1100);
    await new Exchange(location, { remoteEndpoint: location.endpoint, keepInputsMs: 1 }).clear(A);
    expect(await contentsOf(location)).toEqual([]);
  });

  test('an attempt that starts during a sweep waits for it, and sends what it took', async () => {
    const { exchange, home, blobs, store } = await setUp(0);
    await store.write(inputOf(blobs[0]), Buffer.from('0'));
    await store.write('sweeps/other', Buffer.alloc(0));
    const sending = exchange.send(A, home, [blobs[0]]);
    await expect.poll(() => store.list('uses/')).toHaveLength(1);
    await sleep(300);
    await store.remove(inputOf(blobs[0]));
    await store.remove('sweeps/other');
    await sending;
    expect(await store.list('inputs/')).toEqual([inputOf(blobs[0])]);
  });

  test('sweeps never take an input from attempts that come and go', LONG, async () => {
    const { exchange, location, home, blobs, store } = await setUp(0);
    const live = async (run: string) => {
      for (let attempt = 1; attempt <= 15; attempt += 1) {
        await exchange.send({ ...A, run, attempt }, home, blobs);
        await sleep(Math.random() * 30);
        expect(await store.list('inputs/')).toHaveLength(3);
        await exchange.clear({ ...A, run, attempt });
      }
    };
    await Promise.all(['a', 'b', 'c'].map(live));
    expect(await contentsOf(location)).toEqual([]);
  });

  test('results become inputs on the server, unless they are not what home verified', async () => {
    const { exchange, relay, home, store } = await setUp(DAY_MS);
    const folder = exchange.folder(A);
    const made = [
      MEDIUM,
      Buffer.from('replaced'),
      Buffer.from('not brought'),
      Buffer.from('wrong')
    ];
    const blobs = await Promise.all(made.map(bytes => putBytes(folder, bytes)));
    const names = blobs.map(blob => keys.blob(blob.sha256));
    const items = blobs.map((blob, index) => ({ blob, from: names[index], to: names[index] }));
    await transfer(folder, home, items.slice(0, 2));
    await folder.write(names[1], Buffer.from('REPLACED'));
    await folder.write(names[3], Buffer.from('WRONG'));

    relay.bytes = 0;
    await exchange.keepAsInputs(A, blobs);
    await exchange.clear(A);
    await exchange.send(B, home, [blobs[0]]);
    expect(relay.bytes).toBeLessThan(MIB);
    expect(await store.list('inputs/')).toEqual([blobs[0], blobs[2]].map(inputOf).sort());
    expect(await hashAt(store, inputOf(blobs[0]))).toBe(blobs[0].sha256);
  });

  test('the server copies a large object in pieces', async () => {
    const store = new S3Store(newLocation());
    await store.write('key', MEDIUM);
    const { etag } = (await store.client.complete('HEAD', 'key')).headers;
    await copyOnServer(
      { store, key: 'key', size: MEDIUM.length, etag: etag! },
      store,
      'copy',
      5 * MIB
    );
    expect(await hashAt(store, 'copy')).toBe(sha256(MEDIUM));
  });
});
