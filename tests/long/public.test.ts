import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { compareWithNbclient } from '../support/nbclient';
import { Project, REPOSITORY } from '../support/project';

const LIST = process.env.SLIPWAY_PUBLIC_LIST ?? path.join(REPOSITORY, '../shared/cases/public.tsv');
const NOTEBOOKS = readFileSync(LIST, 'utf8')
  .split('\n')
  .map(line => line.split('\t'))
  .filter(fields => fields[3] === 'runs')
  .map(([repository, commit, file, , cells, , deterministic]) => ({
    repository,
    commit,
    file,
    cells: Number(cells),
    deterministic
  }));

/** Other people's notebooks stay out of the project: they are fetched into the ignored cache. */
function checkOut(repository: string, commit: string, folder: string): void {
  const cache = path.join(REPOSITORY, '.cache', 'public', repository);
  const git = (...args: string[]) =>
    execFileSync('git', ['--git-dir', cache, ...args], { stdio: 'pipe' });
  mkdirSync(cache, { recursive: true });
  if (spawnSync('git', ['--git-dir', cache, 'cat-file', '-e', commit]).status !== 0) {
    git('init', '--bare');
    git('fetch', '--depth=1', `https://github.com/${repository}`, commit);
  }
  git('--work-tree', folder, 'restore', '--source', commit, '--overlay', ':/');
}

test.each(NOTEBOOKS)(
  '$file gives the outputs of nbclient',
  async ({ repository, commit, file, cells, deterministic }) => {
    const project = new Project();
    checkOut(repository, commit, project.folder);
    const result = await compareWithNbclient(project, file);
    console.log(
      `${file}: ${result.compared} of ${result.cells} cells compared, ${result.textOnly} by text only`
    );
    expect(result).toMatchObject({ cells, different: [] });
    expect(result.compared).toBeGreaterThanOrEqual(deterministic === 'no' ? cells / 2 : cells);
  }
);
