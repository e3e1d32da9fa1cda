import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fromCondaForge } from '../support/conda';
import { temporaryFolder } from '../support/notebooks';
import { REPOSITORY, VENV } from '../support/project';

const run = (program: string, args: string[], options = {}) =>
  execFileSync(program, args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
    ...options
  });

function emptyEnvironment(...packages: string[]): string {
  const venv = temporaryFolder();
  run(path.join(VENV, 'bin/python'), ['-m', 'venv', venv]);
  run(path.join(venv, 'bin/pip'), ['install', '--quiet', ...packages], { cwd: venv });
  return venv;
}

test('the committed sources install from a git URL into an empty environment', () => {
  const venv = emptyEnvironment(`git+file://${REPOSITORY}`);
  const env = { PATH: `${venv}/bin:${process.env.PATH}`, HOME: temporaryFolder() };
  const shell = (line: string) => run('sh', ['-c', `${line} 2>&1`], { cwd: venv, env });
  expect(shell('jupyter labextension list')).toMatch(/jupyterlab-slipway v\S+ .*enabled.*OK/);
  expect(shell('jupyter server extension list')).toMatch(/jupyterlab_slipway .*OK/);
  expect(shell('jupyter slipway doctor')).toMatch(/ok +Local store/);
});

const WHOLE_SUITE = { timeout: 40 * 60_000 };

test('the browser tests pass on the oldest JupyterLab, IPython 8 and Node 22', WHOLE_SUITE, () => {
  const wheel = path.join(REPOSITORY, 'dist', readdirSync(path.join(REPOSITORY, 'dist'))[0]);
  const examples = path.join(REPOSITORY, 'examples/requirements.txt');
  const venv = emptyEnvironment(
    wheel,
    'jupyterlab==4.2.*',
    'ipython==8.*',
    'ipykernel==6.*',
    'tqdm',
    'tensorboard',
    '-r',
    examples
  );
  const env = {
    ...process.env,
    SLIPWAY_TEST_VENV: venv,
    PATH: `${fromCondaForge('nodejs=22')}:${process.env.PATH}`
  };
  const report = run('playwright', ['test', '--config=ui-tests', '--project=local'], {
    cwd: REPOSITORY,
    env
  });
  expect(report).toMatch(/\d+ passed/);
});
