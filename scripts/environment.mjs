import { existsSync, readdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import {
  EXAMPLES,
  installNodePackages,
  inVenv,
  PYTHON,
  ROOT,
  run,
  STAMPS,
  SYSTEM_PYTHON,
  VENV,
  whenChanged
} from './tools.mjs';

const BUILD_TOOLS = ['hatchling', 'hatch-nodejs-version'];
const SOURCES = [
  ...EXAMPLES,
  'package.json',
  'package-lock.json',
  'pyproject.toml',
  'jupyterlab_slipway',
  'schema',
  'scripts',
  'src',
  'style'
];

function pip(python, ...args) {
  run(python, ['-m', 'pip', ...args, '--quiet']);
}

export function builtWheel() {
  const folder = path.join(ROOT, 'dist');
  return path.join(
    folder,
    readdirSync(folder).find(name => name.endsWith('.whl'))
  );
}

/** Make .venv hold JupyterLab and a wheel of the sources as they are now. Unchanged steps are skipped. */
export async function setUp({ development }) {
  if (!existsSync(inVenv('pip'))) {
    console.log('Creating .venv…');
    run(process.env.PYTHON ?? SYSTEM_PYTHON, ['-m', 'venv', '--clear', VENV], { env: process.env });
    rmSync(STAMPS, { recursive: true, force: true });
  }
  await installNodePackages();
  for (const file of [
    'examples/requirements.txt',
    ...(development ? ['requirements-dev.txt'] : [])
  ]) {
    await whenChanged(file.replace('/', '-'), [file], '.venv', () => {
      console.log(`Installing JupyterLab and ${file}…`);
      pip(PYTHON, 'install', 'jupyterlab>=4.2,<5', ...BUILD_TOOLS, '--requirement', file);
    });
  }
  await whenChanged('wheel', SOURCES, 'dist', () => {
    console.log('Building and installing the wheel…');
    rmSync(path.join(ROOT, 'dist'), { recursive: true, force: true });
    pip(PYTHON, 'wheel', '--no-deps', '--no-build-isolation', '--wheel-dir', 'dist', '.');
    pip(PYTHON, 'install', '--no-deps', '--force-reinstall', builtWheel());
  });
}
