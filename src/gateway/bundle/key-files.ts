import { closeSync, constants, openSync, readSync } from 'node:fs';
import { holdsPrivateKey, holdsToken } from '../../core/bundle/secrets';

const LARGEST_KEY_BYTES = 16_384;
const PLAIN_NAME = /(?:\/.[^./]*|\.(?:json|txt|ya?ml))$/;
const SETTINGS_NAME = /\.(ini|cfg|conf|toml|properties)$/;
const content = Buffer.allocUnsafe(LARGEST_KEY_BYTES);

export const KEY_FILE_RULES = `${LARGEST_KEY_BYTES} ${PLAIN_NAME}`;

/** Keys are often saved under names that say nothing, such as project-4711.json. */
export function mayBeKeyFile(file: string, size: number): boolean {
  return size <= LARGEST_KEY_BYTES && PLAIN_NAME.test(file);
}

export function isKey(bytes: Buffer): boolean {
  return holdsPrivateKey(bytes.toString('latin1'));
}

/** False for one that cannot be read: picking it says so. */
export function readsAsKey(file: string, judge = isKey): boolean {
  try {
    const descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      return judge(content.subarray(0, readSync(descriptor, content)));
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return false;
  }
}

export function isTokenFile(file: string, size: number): boolean {
  const mayBe = mayBeKeyFile(file, size) || (size <= LARGEST_KEY_BYTES && SETTINGS_NAME.test(file));
  return mayBe && readsAsKey(file, bytes => holdsToken(bytes.toString('latin1')));
}
