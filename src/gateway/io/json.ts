import { readFile } from 'node:fs/promises';
import type * as z from 'zod';
import { tryJson } from '../../core/text/json';

/** For a file that Slipway can do without: null where it is absent, unreadable or damaged. */
export function readJsonOrNull<S extends z.ZodType>(
  file: string,
  schema: S
): Promise<z.output<S> | null> {
  return readFile(file, 'utf8')
    .then(text => schema.parse(JSON.parse(text)))
    .catch(() => null);
}

/** Those of a JWT, unverified. Any other token has none. */
export function claimsOf(token: string): { aud?: string | string[]; exp?: number } {
  return tryJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString()) ?? {};
}
