import { createHmac, randomBytes } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { SlipwayError } from '../../contract/errors';
import type { SentItem } from '../../contract/secrets';
import { formatBytes } from '../../core/format';
import type { IHost } from '../host/host';
import { sha256, unlessMissing } from '../io/files';
import type { ICandidate } from './candidates';
import { privatePath, writePrivately } from './folder';

/** A Secret holds 1 MiB, and that of a burst has the runner and the store's keys too. */
export const MOST_BYTES = { home: 256_000, away: 48_000 };

/** The values that travel together. */
export interface IParcel {
  /** It follows from the content, so equal runs share one. The salt keeps it from telling any. */
  name: string;
  /** In base64, by key. */
  data: Record<string, string>;
}

export function toItem({ name, file }: Omit<SentItem, 'key'>): SentItem {
  return { name, key: `sent-${sha256(name).slice(0, 16)}`, ...(file && { file }) };
}

export async function pack(
  host: IHost,
  mostBytes: number,
  sent: Pick<ICandidate, 'name' | 'file'>[],
  valueOf: (variable: string) => string
): Promise<IParcel | null> {
  const contents = new Map<string, Buffer>();
  let room = mostBytes;
  for (const one of new Map(sent.map(each => [each.name, each])).values()) {
    const content = one.file ? await read(one, room) : Buffer.from(valueOf(one.name));
    if (!content || (room -= content.length) < 0) {
      throw new SlipwayError(
        'invalid',
        `The secrets to send pass the limit of ${formatBytes(mostBytes)} at ${one.name}; put it in a Secret of your own, and name that under Compute.`
      );
    }
    contents.set(toItem(one).key, content);
  }
  if (contents.size === 0) {
    return null;
  }
  const keys = [...contents.keys()].sort();
  const data = Object.fromEntries(keys.map(key => [key, contents.get(key)!.toString('base64')]));
  const hash = createHmac('sha256', await saltOf(host)).update(JSON.stringify(data));
  return { name: `slipway-sent-${hash.digest('hex').slice(0, 20)}`, data };
}

async function read({ name, file }: Pick<ICandidate, 'name' | 'file'>, most: number) {
  try {
    return (await stat(file!.origin)).size > most ? null : await readFile(file!.origin);
  } catch {
    throw new SlipwayError(
      'invalid',
      `The token file ${name} cannot be read; change its permissions, or stop sending it.`
    );
  }
}

async function saltOf(host: IHost): Promise<Buffer> {
  const file = privatePath(host, 'salt');
  return (
    (await unlessMissing(readFile(file))) ??
    writePrivately(file, randomBytes(32).toString('hex'), true).then(() => readFile(file))
  );
}
