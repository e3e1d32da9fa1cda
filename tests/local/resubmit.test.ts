import {
  chmodSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync
} from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Bundle } from '../../src/contract/plan';
import { keys } from '../../src/core/store/layout';
import { CheckAhead } from '../../src/gateway/bundle/check-ahead';
import { HashCache } from '../../src/gateway/bundle/hash-cache';
import { Selection } from '../../src/gateway/bundle/selection';
import { storeBundle } from '../../src/gateway/bundle/upload';
import { clean } from '../../src/gateway/cleaning/clean';
import { sha256 } from '../../src/gateway/io/files';
import { openLibrary } from '../../src/gateway/lineage/open';
import { blobText, readBlobJson } from '../../src/gateway/stores/blobs';
import { FolderStore } from '../../src/gateway/stores/folder';
import { LocalTarget } from '../../src/gateway/targets/local';
import { hostOf } from '../support/host';
import { notebook, temporaryFolder } from '../support/notebooks';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

const KEY = '-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0';
const sharedHost = hostOf(new Project());
const manyFiles = (length: number) =>
  Object.fromEntries(
    Array.from({ length }, (_, at) => [`data/${at}.txt`, `text ${at}`.padEnd(60)])
  );
const later = (days: number) => vi.setSystemTime(Date.now() + days * 24 * 3600_000);

class Ground {
  readonly project = new Project(manyFiles(40));
  readonly host = { ...sharedHost, home: this.project.home, env: this.project.env };
  readonly store = new FolderStore(path.join(this.project.home, 'store'));
  readonly file = path.join(this.project.folder, 'data/7.txt');

  async pick() {
    const { folder, home } = this.project;
    const earlier = await CheckAhead.begin(home, folder);
    const selection = new Selection(folder, folder, [], [], { earlier });
    await selection.add(path.join(folder, 'data'));
    return selection.files;
  }

  /** Checks that the store then has every file as it is now, and says what that took. */
  async submit(store = this.store) {
    const files = await this.pick();
    const methods = ['read', 'exists', 'write', 'entries', 'remove'] as const;
    const spies = methods.map(method => vi.spyOn(store, method));
    const blob = await storeBundle(this.host, store, {
      folder: 'work',
      files,
      emptyFolders: [],
      links: []
    });
    const asked = spies.map(spy => spy.mock.calls.map(([key]) => key));
    spies.forEach(spy => spy.mockRestore());
    const bundle = await readBlobJson(store, blob, Bundle);
    for (const file of bundle.files) {
      expect(await blobText(store, file)).toBe(this.project.read(file.name));
    }
    const sent = asked[2].filter(key => key.startsWith(keys.blobs));
    return { count: bundle.files.length, requests: asked.flat().length, sent: sent.length };
  }

  clean(target = new LocalTarget(this.host)) {
    return clean(
      target,
      () => openLibrary([target]),
      undefined,
      () => undefined
    );
  }
}

describe('a bundle of many files', () => {
  let ground: Ground;
  beforeEach(async () => {
    ground = new Ground();
    later(0.001);
    expect(await ground.submit()).toMatchObject({ count: 40, sent: 41 });
  });
  afterEach(() => void vi.useRealTimers());

  test('is not sent again, even days later, and one changed file costs one file', async () => {
    expect(await ground.submit()).toEqual({ count: 40, requests: 3, sent: 0 });
    later(3);
    expect(await ground.submit()).toEqual({ count: 40, requests: 3, sent: 0 });
    ground.project.write({ 'data/7.txt': 'other' });
    expect(await ground.submit()).toEqual({ count: 40, requests: 8, sent: 2 });
  });

  test('sees an edit that keeps the size and the time of modification', async () => {
    utimesSync(ground.file, 1000, 1000);
    await ground.submit();
    await sleep(20);
    ground.project.write({ 'data/7.txt': 'other'.padEnd(60) });
    utimesSync(ground.file, 1000, 1000);
    expect(await ground.submit()).toMatchObject({ sent: 2 });
  });

  test('does not trust the times of a file that had just been written', async () => {
    ground.project.write({ 'data/7.txt': 'new' });
    const status = statSync(ground.file);
    vi.setSystemTime(status.ctimeMs + 1);
    await ground.submit();
    const cache = await HashCache.open(ground.project.home, ground.project.folder);
    expect(cache.find({ ...status, path: ground.file })).toBeNull();
    expect(cache.bundles[0].fingerprint).toBeNull();
  });

  test('holds back a file that has become a key', async () => {
    ground.project.write({ 'data/9.txt': KEY.padEnd(60) });
    expect(await ground.submit()).toMatchObject({ count: 39 });
  });

  test('needs no cache, and no whole one', async () => {
    const folder = path.join(ground.project.home, 'cache/hashes');
    truncateSync(path.join(folder, readdirSync(folder)[0]), 2000);
    expect(await ground.submit()).toMatchObject({ sent: 0 });
    rmSync(folder, { recursive: true });
    ground.project.write({ '../state/cache/hashes': 'in the way' });
    expect(await ground.submit()).toMatchObject({ sent: 0 });
  });

  test('is sent to another store, and to one that was emptied or cleaned', async () => {
    expect(await ground.submit(new FolderStore(temporaryFolder()))).toMatchObject({ sent: 41 });
    await ground.store.remove(keys.blobs);
    expect(await ground.submit()).toMatchObject({ sent: 41 });
    later(2);
    await ground.clean();
    expect(await ground.store.list(keys.all)).toEqual([]);
    expect(await ground.submit()).toMatchObject({ sent: 41 });
  });

  test('stays whole when it is submitted after a cleaning has doomed it', async () => {
    vi.useRealTimers();
    for (const key of await ground.store.list(keys.all)) {
      const then = new Date(Date.now() - 2 * 24 * 3600_000);
      utimesSync(path.join(ground.store.uri, key), then, then);
    }
    const target = new LocalTarget(ground.host);
    const store = await target.store();
    const remove = store.remove.bind(store);
    vi.spyOn(store, 'remove').mockImplementationOnce(async key => {
      await ground.submit();
      return remove(key);
    });
    await ground.clean(target);
    expect(await ground.submit()).toMatchObject({ sent: 0 });
  });
});

test('a check ahead of the walk picks what the walk alone would', async () => {
  const ground = new Ground();
  const { folder, home } = ground.project;
  const at = (name: string) => path.join(folder, 'data', name);
  const kept = ['same', 'deep', 'deep/er', 'mixed', 'ignored', "-o\n0 'é %p"];
  const changed = ['edited', 'added', 'removed', 'linked', 'mode', 'left', 'right', 'gone'];
  for (const name of [...kept, ...changed]) {
    const names = Array.from({ length: 80 }, (_, n) => `data/${name}/${n}.csv`);
    ground.project.write(Object.fromEntries(names.map(file => [file, name])));
  }
  ground.project.write({
    'data/mixed/key.txt': KEY,
    'data/mixed/f1 2\n0': '',
    'data/mixed/old': ''
  });
  ground.project.write({ 'data/deep/.gitignore': '6.csv' });
  utimesSync(at('mixed/old'), new Date(-5000), new Date(-5000));
  symlinkSync('../1.txt', at('mixed/link'));
  await sleep(2100);
  await ground.submit();
  const untouched = async () => {
    const check = await CheckAhead.begin(home, folder);
    const all = [...kept, ...changed];
    const found = await Promise.all(all.map(name => check.ifUntouched(`${at(name)}/`)));
    return all.filter((_, n) => found[n]);
  };
  const isListed = process.platform === 'linux';
  expect(await untouched()).toEqual(isListed ? [...kept, ...changed] : []);
  expect(await ground.submit()).toMatchObject({ requests: 3, sent: 0 });

  const { atime, mtime } = statSync(at('edited/5.csv'));
  ground.project.write({ 'data/edited/5.csv': 'EDITED', 'data/added/new': '', 'data/1.txt': 'x' });
  utimesSync(at('edited/5.csv'), atime, mtime);
  ['removed/0.csv', 'linked/3.csv', 'gone'].forEach(name => rmSync(at(name), { recursive: true }));
  symlinkSync(at('1.txt'), at('linked/3.csv'));
  chmodSync(at('mode/2.csv'), 0o755);
  renameSync(at('left'), at('between'));
  renameSync(at('right'), at('left'));
  renameSync(at('between'), at('right'));
  expect(await untouched()).toEqual(isListed ? kept : []);
  for (const rules of ['', 'ignored/\n7.csv']) {
    ground.project.write({ '.gitignore': rules });
    const alone = new Selection(folder, folder, [], []);
    await alone.add(at(''));
    const picked = await ground.pick();
    expect([picked.count, picked.bytes]).toEqual([alone.files.count, alone.files.bytes]);
    expect(picked.fingerprint()).toBe(alone.files.fingerprint());
    expect(picked.list()).toEqual(alone.files.list());
  }

  const earlier = await CheckAhead.begin(home, folder);
  const tight = new Selection(folder, folder, [], [], { earlier, mostBytes: 10 });
  await expect(tight.add(at('same'))).rejects.toThrow('at data/same/10.csv');
  // Without the program, each file is looked at here.
  vi.stubEnv('PATH', temporaryFolder());
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await untouched()).toEqual([]);
  await ground.submit();
});

test('a large folder runs with its edits, and a lost file is sent again', LONG, async () => {
  const code = 'import os\nprint(len(os.listdir("data")), open("data/5.txt").read().strip())';
  const project = new Project({ 'n.ipynb': notebook([code]), ...manyFiles(1100) });
  await sleep(2100);
  expect(await project.output('run', 'n.ipynb')).toBe('1100 text 5\n');
  project.write({ 'data/5.txt': 'edit 5'.padEnd(60), 'data/new': '', 'data/6.txt': KEY });
  rmSync(path.join(project.folder, 'data/7.txt'));
  expect(await project.output('run', 'n.ipynb')).toBe('1099 edit 5\n');

  rmSync(path.join(project.home, 'store', keys.blob(sha256(project.read('data/8.txt')))));
  expect(await project.slipway('run', 'n.ipynb')).toMatchObject({ status: 1 });
  expect(await project.output('run', 'n.ipynb')).toBe('1099 edit 5\n');
});
