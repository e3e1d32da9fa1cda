import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import aws4 from 'aws4';
import { XMLParser } from 'fast-xml-parser';
import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import { type Chunks, type IReply, send, textOf } from '../io/http';
import type { IS3Location } from './location';
import type { Content, IStore } from './store';

const PART_BYTES = 16 << 20;
const MOST_PARTS = 10_000;
const SILENCE_MS = 10_000;
/** A store may have to make room, or join parts, before it answers a write. */
const WRITE_SILENCE_MS = 60_000;
const RETRY_PAUSES_MS = [100, 400];
const WRONG_KEYS = ['InvalidAccessKeyId', 'SignatureDoesNotMatch', 'ExpiredToken', 'InvalidToken'];

interface ICall {
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: Buffer;
  /** Failures that are an answer: HTTP statuses, or S3's error codes. */
  accept?: (number | string)[];
}

const xml = new XMLParser({ parseTagValue: false, isArray: name => name === 'Contents' });

/** S3 with path-style addresses, which every compatible server understands. */
export class S3Store implements IStore {
  readonly uri: string;
  private readonly origin: URL;
  private readonly bucket: string;
  private readonly prefix: string;
  private readonly agent: http.Agent;

  constructor(private readonly location: IS3Location) {
    const [bucket, ...folders] = location.uri.slice('s3://'.length).split('/');
    this.uri = location.uri;
    this.bucket = bucket;
    this.prefix = folders.map(folder => `${folder}/`).join('');
    this.origin = new URL(location.endpoint);
    const ca = location.ca ? [...rootCertificates, location.ca] : undefined;
    this.agent =
      this.origin.protocol === 'https:'
        ? new https.Agent({ keepAlive: true, ca })
        : new http.Agent({ keepAlive: true });
  }

  async read(key: string, start = 0): Promise<Chunks | null> {
    const headers = start ? { range: `bytes=${start}-` } : undefined;
    const reply = await this.call('GET', key, { headers, accept: ['NoSuchKey', 416] });
    return reply.status === 404 ? null : reply.body;
  }

  async exists(key: string): Promise<boolean> {
    // Without the right to list, S3 says 403 for a missing key.
    return (await this.complete('HEAD', key, { accept: [403, 404] })).status === 200;
  }

  async write(key: string, content: Content, once = false): Promise<boolean> {
    if (!Buffer.isBuffer(content)) {
      await this.writeParts(key, content.chunks, content.size);
      return true;
    }
    const headers = once ? { 'if-none-match': '*' } : undefined;
    return (
      (await this.complete('PUT', key, { body: content, headers, accept: [412] })).status !== 412
    );
  }

  async list(prefix: string): Promise<string[]> {
    const found: string[] = [];
    const query: Record<string, string> = { 'list-type': '2', prefix: this.prefix + prefix };
    for (;;) {
      const page = xml.parse((await this.complete('GET', null, { query })).text).ListBucketResult;
      if (!page) {
        throw this.unreachable('what answers there is not S3');
      }
      for (const { Key } of (page.Contents ?? []) as { Key: string }[]) {
        found.push(Key.slice(this.prefix.length));
      }
      if (page.IsTruncated !== 'true') {
        return found.filter(key => !key.endsWith('/')).sort();
      }
      query['continuation-token'] = page.NextContinuationToken;
    }
  }

  async remove(keyOrPrefix: string): Promise<void> {
    const doomed = keyOrPrefix.endsWith('/') ? await this.list(keyOrPrefix) : [keyOrPrefix];
    await pLimit(8).map(doomed, key => this.complete('DELETE', key, { accept: ['NoSuchKey'] }));
  }

  private async writeParts(key: string, chunks: Chunks, size: number): Promise<void> {
    const begun = await this.complete('POST', key, { query: { uploads: '' } });
    const upload = {
      uploadId: String(xml.parse(begun.text).InitiateMultipartUploadResult.UploadId)
    };
    try {
      const parts: string[] = [];
      for await (const body of inParts(chunks, Math.max(PART_BYTES, size / MOST_PARTS))) {
        const partNumber = String(parts.length + 1);
        const { headers } = await this.complete('PUT', key, {
          body,
          query: { partNumber, ...upload }
        });
        parts.push(
          `<Part><PartNumber>${partNumber}</PartNumber><ETag>${headers.etag}</ETag></Part>`
        );
      }
      const body = Buffer.from(
        `<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`
      );
      // This one call reports its failures inside a 200.
      const code = errorCodeIn((await this.complete('POST', key, { body, query: upload })).text);
      if (code) {
        throw this.refusal(code);
      }
    } catch (error) {
      await this.complete('DELETE', key, { query: upload }).catch(() => undefined);
      throw error;
    }
  }

  private async complete(method: string, key: string | null, call: ICall) {
    const { status, headers, body } = await this.call(method, key, call);
    return { status, headers, text: await textOf(body) };
  }

  private async call(method: string, key: string | null, call: ICall): Promise<IReply> {
    for (const pause of RETRY_PAUSES_MS) {
      const began = Date.now();
      try {
        return await this.callOnce(method, key, call);
      } catch (error) {
        // A store that kept silent once is not waited for again.
        if ((error as SlipwayError).code !== 'unreachable' || Date.now() - began >= SILENCE_MS) {
          throw error;
        }
        await sleep(pause);
      }
    }
    return this.callOnce(method, key, call);
  }

  private async callOnce(method: string, key: string | null, call: ICall): Promise<IReply> {
    const reply = await send(this.origin, {
      ...this.sign(method, key, call),
      silenceMs: call.body ? WRITE_SILENCE_MS : SILENCE_MS,
      explain: fault => this.unreachable(fault)
    });
    if (reply.status < 300) {
      return reply;
    }
    const code = errorCodeIn(await textOf(reply.body)) ?? `HTTP ${reply.status}`;
    if (call.accept?.includes(reply.status) || call.accept?.includes(code)) {
      return { ...reply, body: Readable.from([]) };
    }
    throw this.refusal(code);
  }

  private sign(method: string, key: string | null, { query = {}, headers, body }: ICall) {
    const { region, accessKey, secretKey, sessionToken } = this.location;
    const object = key === null ? [] : (this.prefix + key).split('/');
    const search = Object.entries(query).map(pair => pair.map(encode).join('='));
    const folder = this.origin.pathname.replace(/\/$/, '');
    const path = `${folder}/${[this.bucket, ...object].map(encode).join('/')}${search.length ? '?' : ''}${search.join('&')}`;
    const signed = aws4.sign(
      {
        service: 's3',
        region,
        method,
        host: this.origin.host,
        path,
        body,
        headers: { ...headers, ...(body && { 'content-type': 'application/octet-stream' }) }
      },
      { accessKeyId: accessKey, secretAccessKey: secretKey, sessionToken }
    );
    return { method, path, body, headers: signed.headers, agent: this.agent };
  }

  private unreachable(cause: string): SlipwayError {
    const fix = /certificate/i.test(cause)
      ? "name its CA's file in AWS_CA_BUNDLE"
      : 'check its address and that it is running';
    return new SlipwayError(
      'unreachable',
      `The store at ${this.location.endpoint} cannot be reached (${cause}); ${fix}.`
    );
  }

  private refusal(code: string): SlipwayError {
    const { endpoint, keysFrom } = this.location;
    if (code === 'NoSuchBucket') {
      return new SlipwayError(
        'invalid',
        `The store at ${endpoint} has no bucket "${this.bucket}"; create it, or name another.`
      );
    }
    if (WRONG_KEYS.includes(code)) {
      return new SlipwayError(
        'forbidden',
        `The store at ${endpoint} does not accept the keys (${code}); correct ${keysFrom}.`
      );
    }
    if (code === 'AccessDenied') {
      return new SlipwayError(
        'forbidden',
        `The keys from ${keysFrom} may not use ${this.uri}; ask for read, write and list rights there, or name another store.`
      );
    }
    return new SlipwayError(
      'unreachable',
      `The store at ${endpoint} refused a request (${code}); check its address, region and free space.`
    );
  }
}

function errorCodeIn(text: string): string | undefined {
  return /<Code>([^<]+)</.exec(text)?.[1];
}

function encode(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*]/g,
    mark => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`
  );
}

async function* inParts(chunks: Chunks, partBytes: number): Chunks {
  let part: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    part.push(chunk);
    size += chunk.length;
    if (size >= partBytes) {
      yield Buffer.concat(part);
      [part, size] = [[], 0];
    }
  }
  if (size) {
    yield Buffer.concat(part);
  }
}
