import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { temporaryFolder } from './notebooks';

/** Install a program from conda-forge, and return the folder that holds it. */
export function fromCondaForge(name: string): string {
  const prefix = path.join(temporaryFolder(), 'env');
  const channel = ['--override-channels', '--channel=conda-forge'];
  execFileSync('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, name]);
  return path.join(prefix, 'bin');
}
