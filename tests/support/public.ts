import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { REPOSITORY } from './project';

const LIST = process.env.SLIPWAY_PUBLIC_LIST ?? path.join(REPOSITORY, '../shared/cases/public.tsv');

/** The listed files of one kind. docs/contributing.md describes the list. */
export function publicFiles(kind: 'runs' | 'kale' | 'elyra') {
  return readFileSync(LIST, 'utf8')
    .split('\n')
    .map(line => line.split('\t'))
    .filter(fields => fields[3] === kind)
    .map(([repository, commit, file, , cells, , deterministic]) => ({
      repository,
      commit,
      file,
      cells: Number(cells),
      deterministic
    }));
}

/** Other people's notebooks stay out of the project: they are fetched into the ignored cache. */
export function checkOut(repository: string, commit: string, folder: string): void {
  const cache = path.join(REPOSITORY, '.cache', 'public', repository);
  const git = (args: string[], input?: string) =>
    execFileSync('git', ['--git-dir', cache, ...args], {
      input,
      encoding: 'utf8',
      maxBuffer: 1 << 28,
      // An index of its own lets several tests read one cache at once.
      env: { ...process.env, GIT_INDEX_FILE: `${folder}.index` }
    });
  mkdirSync(cache, { recursive: true });
  if (spawnSync('git', ['--git-dir', cache, 'cat-file', '-e', commit]).status !== 0) {
    git(['init', '--quiet', '--bare']);
    git(['fetch', '--quiet', '--depth=1', `https://github.com/${repository}`, commit]);
  }
  // A cache that was filled from a mirror may lack the largest files.
  const objects = git(['rev-list', '--objects', '--no-walk', '--missing=print', commit]);
  const absent = new Set(objects.match(/(?<=^\?)\w+/gm));
  const entries = git(['ls-tree', '-r', '-z', commit]).split('\0');
  const present = entries.filter(entry => !absent.has(entry.split(/\s/)[2]));
  git(['update-index', '-z', '--index-info'], present.join('\0'));
  git(['--work-tree', folder, 'checkout-index', '--all', '--force']);
}
