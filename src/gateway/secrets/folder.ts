import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { IHost } from '../host/host';
import { errorCode, writeAtomically } from '../io/files';

/** A path in the part of the state folder that only the user may read. It is no part of any store. */
export function privatePath(host: IHost, ...parts: string[]): string {
  return path.join(host.home, 'secrets', ...parts);
}

/** A reader sees all of it or none. With `once`, a file that exists stays as it is. */
export async function writePrivately(file: string, text: string, once = false): Promise<void> {
  try {
    await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
    await writeAtomically(file, text, { once, mode: 0o600 });
  } catch (error) {
    throw new SlipwayError(
      'invalid',
      `${path.dirname(file)} cannot be written (${errorCode(error)}); make room there, or move it with SLIPWAY_HOME.`
    );
  }
}
