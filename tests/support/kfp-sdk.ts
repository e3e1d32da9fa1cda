import path from 'node:path';
import { type Project, PYTHON, REPOSITORY } from './project';

const SCRIPT = path.join(REPOSITORY, 'tests', 'support', 'kfp_sdk.py');

async function sdk(project: Project, args: string[]) {
  const python = project.start(PYTHON, [SCRIPT, ...args]);
  const { status, stdout, stderr } = await python.done;
  if (status !== 0) {
    throw new Error(stderr);
  }
  return stdout
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));
}

/** For each file, its `pipeline`, and in `pods` the platform's settings by executor. */
export function parseStrictly(project: Project, ...files: string[]) {
  return sdk(project, ['parse', ...files]);
}

/** Compile a hand-written script's function `pipeline` into hand-written.yaml, and parse that. */
export async function compileWithSdk(project: Project, script: string) {
  project.write({ 'hand_written.py': `from kfp import components, dsl\n${script}` });
  return (await sdk(project, ['compile', 'hand_written.py', 'hand-written.yaml']))[0];
}

/** Write what `compile` prints to a file, and return what it says. */
export async function compileTo(project: Project, file: string, ...args: string[]) {
  const { status, stdout, stderr } = await project.slipway('compile', ...args);
  if (status !== 0) {
    throw new Error(`jupyter slipway compile ${args.join(' ')} ended with ${status}:\n${stderr}`);
  }
  project.write({ [file]: stdout });
  return stderr;
}
