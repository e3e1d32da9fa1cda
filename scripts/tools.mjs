import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const VENV = path.join(ROOT, '.venv');
export const EXAMPLES = [
  'house-prices.ipynb',
  'features.py',
  'data/houses.csv',
  'train-pytorch.ipynb',
  'train-tensorflow.ipynb',
  'hybrid.ipynb',
  'requirements.txt'
].map(file => `examples/${file}`);
export const STAMPS = path.join(ROOT, '.cache', 'stamps');
const ON_WINDOWS = process.platform === 'win32';
/** The path of a program in .venv. */
export const inVenv = name =>
  ON_WINDOWS ? path.join(VENV, 'Scripts', `${name}.exe`) : path.join(VENV, 'bin', name);
export const PYTHON = inVenv('python');
export const SYSTEM_PYTHON = ON_WINDOWS ? 'python' : 'python3';

/** The project's own tools come first, as in an activated environment. */
export const ENV = {
  ...process.env,
  PATH: [path.dirname(PYTHON), path.join(ROOT, 'node_modules', '.bin'), process.env.PATH].join(
    path.delimiter
  ),
  PIP_DISABLE_PIP_VERSION_CHECK: '1'
};

/** Run a command in the project's root, and throw if it fails. */
export function run(command, args, options = {}) {
  // On Windows, npm and the programs that it installs are batch files, which need a shell.
  const isBatch =
    ON_WINDOWS && (command === 'npm' || existsSync(path.join(ROOT, 'node_modules/.bin', command)));
  const words = isBatch ? args.map(arg => `"${arg}"`) : args;
  const { status, error, stdout } = spawnSync(command, words, {
    shell: isBatch,
    cwd: ROOT,
    env: ENV,
    stdio: 'inherit',
    encoding: 'utf8',
    ...options
  });
  if (status !== 0) {
    throw new Error(
      `"${[command, ...args].join(' ')}" failed: ${error?.message ?? `status ${status}`}`
    );
  }
  return stdout;
}

/** End a script with its error's message rather than a stack. */
export async function main(script) {
  try {
    await script();
  } catch (error) {
    console.error(`\n${error.message}`);
    process.exit(1);
  }
}

/** Do the work unless `output` exists and the inputs are as they were when it was last done. */
export async function whenChanged(name, inputs, output, work) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(input => filesUnder(path.join(ROOT, input)))) {
    hash.update(file).update(readFileSync(file));
  }
  const digest = hash.digest('hex');
  const stamp = path.join(STAMPS, name);
  if (
    existsSync(path.join(ROOT, output)) &&
    existsSync(stamp) &&
    readFileSync(stamp, 'utf8') === digest
  ) {
    return;
  }
  await work();
  mkdirSync(path.dirname(stamp), { recursive: true });
  writeFileSync(stamp, digest);
}

function filesUnder(top) {
  if (!statSync(top).isDirectory()) {
    return top.endsWith('.test.ts') ? [] : [top];
  }
  return readdirSync(top)
    .filter(name => !['__pycache__', 'bundled', 'labextension'].includes(name))
    .sort()
    .flatMap(name => filesUnder(path.join(top, name)));
}

export function installNodePackages() {
  return whenChanged('node-packages', ['package-lock.json'], 'node_modules', () =>
    run('npm', ['ci', '--include=dev', '--ignore-scripts', '--loglevel=error'])
  );
}
