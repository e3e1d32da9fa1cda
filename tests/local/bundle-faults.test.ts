import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync
} from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { keys } from '../../src/core/store/layout';
import { Selection } from '../../src/gateway/bundle/selection';
import { storeBundle } from '../../src/gateway/bundle/upload';
import { FolderStore } from '../../src/gateway/stores/folder';
import { hostOf } from '../support/host';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';

type Spoil = (at: (name: string) => string) => unknown;

const host = hostOf(new Project());
const LISTS = 'os.listdir("d")';
const toItself: Spoil = at => symlinkSync('bad', at('d/bad'));
const pipe: Spoil = at => execFileSync('mkfifo', [at('d/bad')]);

async function spoilt(spoil: Spoil, code = LISTS): Promise<Project> {
  const project = new Project({ 'n.ipynb': notebook([code]), 'd/a': 'a', 'd/sub/b': 'b' });
  await spoil(name => path.join(project.folder, name));
  return project;
}

async function pick({ folder }: Project, name = 'd') {
  const selection = new Selection(folder, folder, [], []);
  await selection.add(path.join(folder, name));
  return selection.files;
}

describe.each<[string, Spoil, string]>([
  ['a link to itself', toItself, 'leads into a loop of links'],
  [
    'two links to each other',
    at => [symlinkSync('worse', at('d/bad')), symlinkSync('bad', at('d/worse'))],
    'leads into a loop of links'
  ],
  ['a link to a folder above', at => symlinkSync('..', at('d/bad')), 'is a link to a folder that'],
  ['a pipe', pipe, 'is a named pipe'],
  [
    'a socket',
    at => {
      const server = createServer().listen(at('d/bad'));
      onTestFinished(() => void server.close());
      return once(server, 'listening');
    },
    'is a socket'
  ]
])('%s', (_, spoil, says) => {
  test('is named, in a walk or by itself, unless it is ignored', async () => {
    const project = await spoilt(spoil);
    await expect(pick(project)).rejects.toThrow(`d/bad ${says}`);
    await expect(pick(project, 'd/bad')).rejects.toThrow(`d/bad ${says}`);
    project.write({ '.slipwayignore': 'bad\nworse' });
    expect((await pick(project)).list().map(file => file.name)).toEqual(['d/a', 'd/sub/b']);
  });
});

test('a selection of the whole machine passes over a pipe that is named', async () => {
  const { folder } = await spoilt(pipe);
  const selection = new Selection('/', '/', [], []);
  await selection.add(path.join(folder, 'd/bad'));
  await selection.add(path.join(folder, 'd/sub'));
  expect(selection.files.list()).toMatchObject([{ name: `${folder.slice(1)}/d/sub/b` }]);
});

test('a name that is not UTF-8 is refused, and a link to nothing is passed over', async () => {
  const project = await spoilt(at => symlinkSync('nowhere', at('d/gone')));
  expect((await pick(project)).count).toBe(2);
  writeFileSync(Buffer.from(path.join(project.folder, 'd/caf\xe9'), 'latin1'), '');
  await expect(pick(project)).rejects.toThrow(/d\/caf. has a name that is not UTF-8/);
});

describe.each([
  ['small', 1],
  ['large', 9 << 20]
])('a %s file', (_, size) => {
  describe.each<[string, Spoil, string]>([
    ['grows', at => appendFileSync(at('d/a'), 'more'), 'changed'],
    ['is replaced', at => renameSync(at('n.ipynb'), at('d/a')), 'changed'],
    ['becomes a pipe', at => [pipe(at), renameSync(at('d/bad'), at('d/a'))], 'changed'],
    ['vanishes', at => rmSync(at('d/a')), 'vanished']
  ])('that %s', (__, spoil, says) => {
    test.each(['hashed', 'sent'])('before it is %s is named', async moment => {
      const project = await spoilt(at => truncateSync(at('d/a'), size));
      const files = await pick(project, 'd/a');
      const store = new FolderStore(path.join(project.home, 'store'));
      const change = () => spoil(name => path.join(project.folder, name));
      if (moment === 'hashed') {
        change();
      } else {
        const method = size > 1 ? 'exists' : 'write';
        vi.spyOn(store, method).mockImplementationOnce(async () => (change(), false));
      }
      const collected = { folder: 'work', files, emptyFolders: [], links: [] };
      await expect(storeBundle({ ...host, home: project.home }, store, collected)).rejects.toThrow(
        `d/a ${says} while it was being bundled`
      );
    });
  });
});

describe('the command names it, ends with 2 and starts nothing', () => {
  /** Root reads everything unless it gives that up. */
  const AS_A_USER =
    process.getuid!() === 0
      ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search']
      : ['env'];

  test.each<[string, Spoil, string, string]>([
    ['a loop that is named', toItself, 'open("d/bad")', 'd/bad leads into a loop'],
    [
      'a path through one',
      at => symlinkSync('l', at('l')),
      'open("l/x.csv")',
      'l leads into a loop'
    ],
    ['a pipe that is named', pipe, 'open("d/bad")', 'd/bad is a named pipe'],
    ['an unreadable file', at => chmodSync(at('d/a'), 0), LISTS, 'd/a cannot be read'],
    ['an unreadable folder', at => chmodSync(at('d/sub'), 0), LISTS, 'd/sub cannot be read'],
    [
      'a file in a closed folder',
      at => chmodSync(at('d/sub'), 0),
      'open("d/sub/b")',
      'd/sub/b cannot be read'
    ],
    [
      'too much',
      at => truncateSync(at('d/a'), 11e9),
      LISTS,
      'limit of 10 GB or 100000 files at d/a'
    ],
    [
      'a file that is being written',
      at => {
        const writing = setInterval(() => appendFileSync(at('d/a'), 'a'), 1);
        onTestFinished(() => clearInterval(writing));
        truncateSync(at('d/a'), 200e6);
      },
      LISTS,
      'd/a changed while'
    ]
  ])('%s', async (_, spoil, code, says) => {
    const project = await spoilt(spoil, code);
    const [program, ...options] = AS_A_USER;
    const outcome = await project.start(program, [
      ...options,
      'jupyter',
      'slipway',
      'run',
      'n.ipynb'
    ]).done;
    chmodSync(path.join(project.folder, 'd/sub'), 0o755);
    expect(outcome).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(says) });
    expect(await new FolderStore(path.join(project.home, 'store')).list(keys.runIndex)).toEqual([]);
  });
});
