import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { S3Store } from '../../src/gateway/stores/s3';
import type { IStore } from '../../src/gateway/stores/store';
import { S3 } from './cluster';

/** A log masks a secret, so a notebook shows that it has one by this digest. */
export const DIGEST = `import hashlib, os
digest = lambda text: hashlib.sha256(text.encode()).hexdigest()[:8]`;

export function digests(...values: string[]): string {
  return values.map(text => createHash('sha256').update(text).digest('hex').slice(0, 8)).join(' ');
}

export function testbedStore(uri: string): S3Store {
  const keys = { accessKey: S3.AWS_ACCESS_KEY_ID, secretKey: S3.AWS_SECRET_ACCESS_KEY };
  return new S3Store({
    ...keys,
    uri,
    endpoint: S3.AWS_ENDPOINT_URL,
    region: 'us-east-1',
    keysFrom: ''
  });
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
