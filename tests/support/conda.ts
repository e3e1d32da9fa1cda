import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { temporaryFolder } from './notebooks';

/** Install packages from conda-forge, and return the folder that holds their programs. */
export function fromCondaForge(...names: string[]): string {
  const prefix = path.join(temporaryFolder(), 'env');
  const channel = ['--override-channels', '--channel=conda-forge'];
  execFileSync('micromamba', [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    ...channel,
    ...names
  ]);
  return path.join(prefix, 'bin');
}
