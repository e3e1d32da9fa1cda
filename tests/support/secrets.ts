import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import type { IStore } from '../../src/gateway/stores/store';

/** A log masks a secret, so a notebook shows that it has one by this digest. */
export const DIGEST = `import hashlib, os
digest = lambda text: hashlib.sha256(text.encode()).hexdigest()[:8]`;

export function digests(...values: string[]): string {
  return values.map(text => createHash('sha256').update(text).digest('hex').slice(0, 8)).join(' ');
}

/** Every object of a store, with the values that its handovers hold in base64. */
export async function contentOf(store: IStore): Promise<string> {
  const texts = await Promise.all(
    (await store.list('')).map(async key => {
      const chunks = await store.read(key);
      return chunks ? (await buffer(chunks)).toString('latin1') : '';
    })
  );
  const inlined = [...texts.join('').matchAll(/"inline": "([^"]*)"/g)];
  return [...texts, ...inlined.map(([, text]) => atob(text))].join('\n');
}

export function leaked(values: string[], ...texts: string[]): string[] {
  return values.filter(value => texts.some(text => text.includes(value)));
}
