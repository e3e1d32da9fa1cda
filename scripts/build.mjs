// Builds all that the wheel holds. The optional argument is the Python to pack the zipapps with.
import { spawnSync } from 'node:child_process';
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import {
  EXAMPLES,
  installNodePackages,
  main,
  PYTHON,
  ROOT,
  run,
  SYSTEM_PYTHON,
  whenChanged
} from './tools.mjs';

const SHARED = [
  'package.json',
  'package-lock.json',
  'scripts/build.mjs',
  'src/contract',
  'src/core'
];
const REFUSED = 2;
const GATEWAY = 'jupyterlab_slipway/bundled/gateway';

async function buildExtension(esbuild) {
  rmSync(path.join(ROOT, 'lib'), { recursive: true, force: true });
  await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: ['src/index.ts', 'src/ui/**/*.ts*', 'src/core/**/*.ts', 'src/contract/*.ts'],
    outbase: 'src',
    outdir: 'lib',
    format: 'esm',
    target: 'es2022'
  });
  run('node', [
    'node_modules/@jupyter/builder/lib/build-labextension.js',
    '--core-package-file',
    'node_modules/@jupyterlab/core-meta/core.package.json',
    '.'
  ]);
}

async function buildGateway(esbuild) {
  const { metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: ['src/gateway/main.ts'],
    metafile: true,
    outfile: `${GATEWAY}/main.cjs`,
    bundle: true,
    platform: 'node',
    target: 'node20',
    minify: true,
    external: ['bufferutil', 'utf-8-validate'],
    logLevel: 'error'
  });
  copyFileSync(path.join(ROOT, 'src/gateway/start.cjs'), path.join(ROOT, GATEWAY, 'start.cjs'));
  writeCodeCache();
  writeFileSync(
    path.join(ROOT, GATEWAY, 'third-party-licenses.txt'),
    licencesOf(Object.keys(metafile.inputs))
  );
}

/** V8 compiles only what runs. With no Python, this command loads all that a run needs and is refused. */
function writeCodeCache() {
  const folder = mkdtempSync(path.join(tmpdir(), 'slipway-'));
  const python = path.join(folder, 'absent');
  const host = { python, bundled: '', dataFolder: folder, userSettings: '', appSettings: '' };
  const cache = path.join(ROOT, GATEWAY, 'main.cjs.cache');
  const command = ['run', path.join(ROOT, 'examples/house-prices.ipynb')];
  rmSync(cache, { force: true });
  const { status, stderr } = spawnSync(
    process.execPath,
    [path.join(ROOT, GATEWAY, 'start.cjs'), '--write-code-cache', ...command],
    {
      // Node does not start on Windows without SystemRoot.
      env: {
        SystemRoot: process.env.SystemRoot,
        SLIPWAY_HOST: JSON.stringify({ ...host, kernelFolders: [] })
      }
    }
  );
  rmSync(folder, { recursive: true });
  if (status !== REFUSED || !existsSync(cache)) {
    throw new Error(`The gateway does not start: ${stderr}`);
  }
}

/** The licences of the packages in a bundle, which must travel with it. */
function licencesOf(inputs) {
  const folders = new Set(
    inputs.flatMap(file => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [])
  );
  return [...folders]
    .sort()
    .map(folder => {
      const read = name => readFileSync(path.join(ROOT, folder, name), 'utf8');
      const { name, version, license } = JSON.parse(read('package.json'));
      const texts = readdirSync(path.join(ROOT, folder)).filter(file =>
        /^(licen[cs]e|notice)/i.test(file)
      );
      return [`${name} ${version} (${license})`, ...texts.map(read)].join('\n\n');
    })
    .join('\n\n');
}

/** For the launcher. `npm start` works in the same folder, so they are named one by one. */
function copyExamples() {
  for (const file of EXAMPLES) {
    cpSync(path.join(ROOT, file), path.join(ROOT, 'jupyterlab_slipway/bundled', file));
  }
}

await main(async () => {
  await installNodePackages();
  const esbuild = await import('esbuild');
  await whenChanged('gateway', [...SHARED, 'src/gateway'], GATEWAY, () => buildGateway(esbuild));
  copyExamples();
  run(process.argv[2] ?? (existsSync(PYTHON) ? PYTHON : SYSTEM_PYTHON), ['scripts/zipapps.py']);
  await whenChanged(
    'extension',
    [...SHARED, 'src/index.ts', 'src/ui', 'style', 'schema'],
    'jupyterlab_slipway/labextension',
    () => buildExtension(esbuild)
  );
});
