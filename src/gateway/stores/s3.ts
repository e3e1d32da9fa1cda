import type http from 'node:http';
import pLimit from 'p-limit';
import { isOutage } from '../../contract/errors';
import { type Chunks, inPieces } from '../io/http';
import type { IS3Location } from './location';
import { S3Client, xml } from './s3-client';
import { MOST_PARTS, Upload } from './s3-upload';
import type { Content, IEntry, IStore, IWindow } from './store';

const PART_BYTES = 16 << 20;
const MOST_LISTED = 1000;

export interface IRange {
  start: number;
  /** Exclusive. By default the object's end. */
  end?: number;
  signal?: AbortSignal;
}

export class S3Store implements IStore {
  readonly uri: string;
  readonly client: S3Client;

  constructor(
    readonly location: IS3Location,
    agent?: http.Agent
  ) {
    this.uri = location.uri;
    this.client = new S3Client(location, agent);
  }

  /** A whole bucket on the same server, with the same keys. */
  bucketNamed(bucket: string): S3Store {
    return new S3Store({ ...this.location, uri: `s3://${bucket}` });
  }

  /** A folder of this store as a store, on the same connections. */
  within(folder: string): S3Store {
    return new S3Store({ ...this.location, uri: `${this.uri}/${folder}` }, this.client.agent);
  }

  async read(key: string, start = 0, end?: number): Promise<Chunks | null> {
    return (await this.readRange(key, { start, end }))?.chunks ?? null;
  }

  async readRange(key: string, range: IRange): Promise<{ etag?: string; chunks: Chunks } | null> {
    const reply = await this.get(key, range);
    const { etag } = reply.headers;
    return reply.status === 404
      ? null
      : { etag, chunks: this.resuming(key, range, etag, reply.body) };
  }

  async exists(key: string): Promise<boolean> {
    // Without the right to list, S3 says 403 for a missing key.
    return (await this.client.complete('HEAD', key, { accept: [403, 404] })).status === 200;
  }

  async write(key: string, content: Content, once = false): Promise<boolean> {
    if (!Buffer.isBuffer(content)) {
      await this.writeParts(key, content.chunks, content.size);
      return true;
    }
    const headers = once ? { 'if-none-match': '*' } : undefined;
    const reply = await this.client.complete('PUT', key, { body: content, headers, accept: [412] });
    return reply.status !== 412;
  }

  async list(prefix: string): Promise<string[]> {
    return (await this.entries(prefix)).map(({ key }) => key).sort();
  }

  async entries(prefix: string, { after, limit = Infinity }: IWindow = {}): Promise<IEntry[]> {
    const { client } = this;
    const found: IEntry[] = [];
    const query: Record<string, string> = {
      'list-type': '2',
      prefix: client.prefix + prefix,
      ...(after && { 'start-after': client.prefix + after }),
      ...(limit < MOST_LISTED && { 'max-keys': String(limit) })
    };
    for (;;) {
      const { text, headers } = await client.complete('GET', null, { query });
      const page = xml.parse(text).ListBucketResult;
      if (!page) {
        throw client.unreachable('what answers there is not S3');
      }
      const now = Date.parse(headers.date ?? '') || Date.now();
      const listed: Record<string, string>[] = page.Contents ?? [];
      for (const { Key, Size, LastModified } of listed.filter(({ Key }) => !Key.endsWith('/'))) {
        const ageMs = Math.max(now - Date.parse(LastModified), 0);
        found.push({ key: Key.slice(client.prefix.length), size: Number(Size), ageMs });
      }
      if (page.IsTruncated !== 'true' || found.length >= limit) {
        return found.slice(0, limit);
      }
      query['continuation-token'] = page.NextContinuationToken;
    }
  }

  /** Whether any key has the prefix. */
  async holdsAny(prefix: string): Promise<boolean> {
    const query = { 'list-type': '2', 'max-keys': '1', prefix: this.client.prefix + prefix };
    const { text } = await this.client.complete('GET', null, { query });
    const page = xml.parse(text).ListBucketResult;
    if (!page) {
      throw this.client.unreachable('what answers there is not S3');
    }
    return Boolean(page.Contents) || page.IsTruncated === 'true';
  }

  async remove(keyOrPrefix: string): Promise<void> {
    const doomed = keyOrPrefix.endsWith('/') ? await this.list(keyOrPrefix) : [keyOrPrefix];
    await pLimit(8).map(doomed, key =>
      this.client.complete('DELETE', key, { accept: ['NoSuchKey'] })
    );
  }

  private get(key: string, { start, end, signal }: IRange) {
    const headers = start || end ? { range: `bytes=${start}-${end ? end - 1 : ''}` } : undefined;
    return this.client.call('GET', key, { headers, signal, accept: ['NoSuchKey', 416] });
  }

  /** Goes on after a cut, while each connection brings something and the object stays the same. */
  private async *resuming(
    key: string,
    range: IRange,
    etag: string | undefined,
    first: Chunks
  ): Chunks {
    let { start } = range;
    for (let chunks = first; ;) {
      const before = start;
      try {
        for await (const chunk of chunks) {
          start += chunk.length;
          yield chunk;
        }
        return;
      } catch (error) {
        if (!isOutage(error) || start === before || !etag) {
          throw error;
        }
        const rest = await this.get(key, { ...range, start });
        if (rest.status !== 206 || rest.headers.etag !== etag) {
          await discard(rest.body);
          throw error;
        }
        chunks = rest.body;
      }
    }
  }

  private async writeParts(key: string, chunks: Chunks, size: number): Promise<void> {
    const upload = await Upload.begin(this.client, key);
    try {
      const etags: string[] = [];
      const partBytes = Math.max(PART_BYTES, Math.ceil(size / MOST_PARTS));
      for await (const body of inPieces(chunks, partBytes)) {
        etags.push(await upload.put(etags.length, body));
      }
      await upload.finish(etags);
    } catch (error) {
      await upload.abort().catch(() => undefined);
      throw error;
    }
  }
}

/** Frees the connection. A generator that has not begun would ignore `return`. */
async function discard(chunks: Chunks): Promise<void> {
  const iterator = chunks[Symbol.asyncIterator]();
  await iterator.next();
  await iterator.return?.();
}
