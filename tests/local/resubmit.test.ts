import { readdirSync, rmSync, statSync, symlinkSync, truncateSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { Bundle } from '../../src/contract/plan';
import { keys } from '../../src/core/store/layout';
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
    const selection = new Selection(folder, folder, [], [], { stateFolder: home });
    await selection.add(path.join(folder, 'data'));
    return [...selection.files.values()];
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
    const cache = HashCache.open(ground.project.home, ground.project.folder);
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

test('a check ahead of the walk picks what the walk alone would', LONG, async () => {
  const ground = new Ground();
  const folders = ['same', 'edited', 'added', 'removed', 'linked', 'ignored', 'deep/er'];
  for (const folder of folders) {
    const names = Array.from({ length: 150 }, (_, at) => `data/${folder}/${at}.csv`);
    ground.project.write(Object.fromEntries(names.map(name => [name, ''])));
  }
  await sleep(2100);
  await ground.submit();
  const at = (name: string) => path.join(ground.project.folder, 'data', name);
  ground.project.write({ 'data/edited/5.csv': 'x', 'data/added/new': '' });
  ['removed/0.csv', 'linked/3.csv'].forEach(name => rmSync(at(name)));
  symlinkSync(at('1.txt'), at('linked/3.csv'));
  for (const rules of ['', 'ignored/\n7.csv']) {
    ground.project.write({ '.gitignore': rules });
    const { folder } = ground.project;
    const alone = new Selection(folder, folder, [], []);
    await alone.add(at(''));
    await HashCache.checkAhead(ground.project.home, folder);
    expect(await ground.pick()).toEqual([...alone.files.values()]);
  }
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
