/** The ids of items. Each holds all that it takes to find its item again. docs/store.md lists them. */

import type { BlobRef } from '../../contract/plan';
import { type IAttempt, replica } from '../store/layout';

export type ParsedId =
  | { is: 'notebook'; run: string }
  | { is: 'execution' | 'metrics'; run: string; attempt: IAttempt; position?: undefined }
  | { is: 'made' | 'outside'; run: string; attempt: IAttempt; position: number }
  | { is: 'input'; file: BlobRef & { name: string } }
  | { is: 'foreign'; node: 'artifact' | 'execution'; id: string };

export const ids = {
  execution: ({ run, step, attempt }: IAttempt) => `${run}.${step}.${attempt}`,
  metrics: (attempt: IAttempt) => `${replica(attempt)}.metrics`,
  notebook: (run: string) => `${run}.notebook`,
  /** A file that a step read beyond its own folder. */
  outside: (attempt: IAttempt, position: number) => `${replica(attempt)}.outside-${position}`,
  /** A bundled file. It names no run, so that all runs which read it share one node. */
  input: ({ sha256, size, name }: BlobRef & { name: string }) =>
    `file_${sha256}_${size}_${toBase64Url(name)}`,
  /** No run's id has an underscore. */
  foreign: (node: 'artifact' | 'execution', id: string) => `mlmd_${node}_${id}`,
  served: (name: string) => `served_${name}`
};

export function servedName(id: string): string | undefined {
  return /^served_(.+)$/.exec(id)?.[1];
}

const OF_RUN =
  /^([a-z0-9][a-z0-9-]*)\.(?:notebook|([a-z0-9-]+)\.(\d+)(?:\.0\.(?:(metrics)|(outside-)?(\d+)))?)$/;

export function parseId(id: string): ParsedId | null {
  const [, node, number] = /^mlmd_(artifact|execution)_(\d{1,18})$/.exec(id) ?? [];
  if (node) {
    return { is: 'foreign', node: node as 'artifact' | 'execution', id: number };
  }
  const [, sha256, size, encoded] = /^file_([0-9a-f]{64})_(\d{1,15})_([\w-]+)$/.exec(id) ?? [];
  if (sha256) {
    const name = fromBase64Url(encoded);
    return name ? { is: 'input', file: { sha256, size: Number(size), name } } : null;
  }
  const [, run, step, nth, metrics, outside, position] = OF_RUN.exec(id) ?? [];
  if (!step) {
    return run ? { is: 'notebook', run } : null;
  }
  const attempt = { run, step, attempt: Number(nth) };
  return position
    ? { is: outside ? 'outside' : 'made', run, attempt, position: Number(position) }
    : { is: metrics ? 'metrics' : 'execution', run, attempt };
}

function toBase64Url(text: string): string {
  const bytes = String.fromCharCode(...new TextEncoder().encode(text));
  return btoa(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

function fromBase64Url(encoded: string): string | null {
  try {
    const bytes = atob(encoded.replaceAll('-', '+').replaceAll('_', '/'));
    return new TextDecoder().decode(Uint8Array.from(bytes, byte => byte.charCodeAt(0)));
  } catch {
    return null;
  }
}
