import { buffer } from 'node:stream/consumers';
import type * as z from 'zod';
import { parseOrRefuse, SlipwayError } from '../../contract/errors';
import { FORMAT_VERSION } from '../../contract/plan';
import type { Chunks } from '../io/http';

export type Content = Buffer | { size: number; chunks: Chunks };

/** What was written or reused within this time is never cleaned. */
export const DAY_MS = 24 * 3600_000;

export interface IEntry {
  key: string;
  size: number;
  /** Since it was written, by the store's own clock and to about a second. */
  ageMs: number;
}

export interface IWindow {
  /** Only keys above this one. */
  after?: string;
  limit?: number;
}

/** Objects by key. A prefix ends in a slash. */
export interface IStore {
  /** For people: a path, `s3://bucket/prefix` or `pvc://claim`. */
  readonly uri: string;
  /** Null if there is no such object. `end` is exclusive, and above `start`. */
  read(key: string, start?: number, end?: number): Promise<Chunks | null>;
  exists(key: string): Promise<boolean>;
  /** Atomic. With `once`, an existing object is left as it is and the answer is false. */
  write(key: string, content: Content, once?: boolean): Promise<boolean>;
  /** All keys under the prefix, ascending. */
  list(prefix: string): Promise<string[]>;
  /** Like `list`, with sizes and ages. */
  entries(prefix: string, window?: IWindow): Promise<IEntry[]>;
  /** One key, or all under a prefix. */
  remove(keyOrPrefix: string): Promise<void>;
}

/** Another process finished, removed or changed what this one was writing. */
export class Overtaken extends SlipwayError {
  constructor(uri: string) {
    super('unreachable', `Something else disturbed the writing of ${uri}; try again.`);
  }
}

export function writeRecord(store: IStore, key: string, fields: object): Promise<boolean> {
  const record = { version: FORMAT_VERSION, time: Date.now(), ...fields };
  return store.write(key, Buffer.from(JSON.stringify(record)), true);
}

/** An empty object, whose key says all. */
export function writeMark(store: IStore, key: string): Promise<boolean> {
  return store.write(key, Buffer.alloc(0));
}

export async function readRecord<S extends z.ZodType>(
  store: IStore,
  key: string,
  schema: S
): Promise<z.output<S> | null> {
  const chunks = await store.read(key);
  return chunks && parseStored(await buffer(chunks), schema, `${store.uri}/${key}`);
}

export function parseStored<S extends z.ZodType>(
  bytes: Buffer,
  schema: S,
  uri: string
): z.output<S> {
  const damaged = (fault: string) => `The record ${uri} is damaged (${fault}); delete its run.`;
  let value: { version?: unknown } | null;
  try {
    value = JSON.parse(bytes.toString());
  } catch {
    throw new SlipwayError('invalid', damaged('not JSON'));
  }
  if (typeof value?.version === 'number' && value.version > FORMAT_VERSION) {
    throw new SlipwayError(
      'invalid',
      `The record ${uri} is from a newer version; upgrade jupyterlab-slipway.`
    );
  }
  return parseOrRefuse(schema, value, damaged);
}
