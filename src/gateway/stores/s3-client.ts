import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { rootCertificates } from 'node:tls';
import aws4 from 'aws4';
import { XMLParser } from 'fast-xml-parser';
import { SlipwayError } from '../../contract/errors';
import { type IReply, NO_HTTPS, send, textOf } from '../io/http';
import type { IS3Keys, IS3Location, IWay } from './location';

export const SILENCE_MS = 10_000;
/** A store may have to make room, or join parts, before it answers a write. */
const WRITE_SILENCE_MS = 60_000;
const RETRY_PAUSES_MS = [100, 400];
const WRONG_KEYS = ['InvalidAccessKeyId', 'SignatureDoesNotMatch', 'ExpiredToken', 'InvalidToken'];
const REPEATED = ['Contents', 'CommonPrefixes', 'Upload', 'Part'];

export interface ICall {
  query?: Record<string, string>;
  headers?: Record<string, string>;
  body?: Buffer;
  /** Failures that are an answer: HTTP statuses, or S3's error codes. */
  accept?: (number | string)[];
  silenceMs?: number;
  signal?: AbortSignal;
}

interface IS3Reply extends IReply {
  /** Set for an accepted failure. */
  code?: string;
}

export const xml = new XMLParser({
  parseTagValue: false,
  isArray: name => REPEATED.includes(name)
});

/** Signed requests with path-style addresses, which every compatible server understands. */
export class S3Client {
  readonly origin: URL;
  readonly bucket: string;
  /** Keys are relative to it. */
  readonly prefix: string;

  constructor(
    readonly location: IS3Location,
    readonly agent = agentFor(location)
  ) {
    const [bucket, ...folders] = location.uri.slice('s3://'.length).split('/');
    this.bucket = bucket;
    this.prefix = folders.map(folder => `${folder}/`).join('');
    this.origin = new URL(location.endpoint);
  }

  /** `/bucket/object`, escaped. A null key stands for the bucket. */
  nameOf(key: string | null): string {
    const object = key === null ? [] : (this.prefix + key).split('/');
    return `/${[this.bucket, ...object].map(encode).join('/')}`;
  }

  /** A path and query with which anyone can read the object for so long. */
  presign(key: string, seconds: number): string {
    const request = {
      service: 's3',
      region: this.location.region,
      host: this.origin.host,
      path: `${this.pathOf(key)}?X-Amz-Expires=${seconds}`,
      signQuery: true
    };
    return aws4.sign(request, credentialsOf(this.location)).path!;
  }

  async complete(method: string, key: string | null, call: ICall = {}) {
    const { body, ...reply } = await this.call(method, key, call);
    return { ...reply, text: await textOf(body) };
  }

  async call(method: string, key: string | null, call: ICall): Promise<IS3Reply> {
    for (const pause of RETRY_PAUSES_MS) {
      const began = Date.now();
      try {
        return await this.callOnce(method, key, call);
      } catch (error) {
        call.signal?.throwIfAborted();
        // A store that kept silent once is not waited for again.
        if ((error as SlipwayError).code !== 'unreachable' || Date.now() - began >= SILENCE_MS) {
          throw error;
        }
        await sleep(pause);
      }
    }
    return this.callOnce(method, key, call);
  }

  private async callOnce(method: string, key: string | null, call: ICall): Promise<IS3Reply> {
    const { detour } = this.location;
    const way = (await detour?.way()) ?? this;
    const reply = await send(way.origin, {
      ...this.sign(way, method, key, call),
      signal: call.signal,
      silenceMs: call.silenceMs ?? (call.body ? WRITE_SILENCE_MS : SILENCE_MS),
      explain: fault => {
        if (way === this) {
          detour?.reconsider();
        }
        return this.unreachable(fault);
      }
    });
    if (reply.status < 300) {
      return reply;
    }
    const code = errorCodeIn(await textOf(reply.body)) ?? `HTTP ${reply.status}`;
    if (call.accept?.includes(reply.status) || call.accept?.includes(code)) {
      return { ...reply, code, body: Readable.from([]) };
    }
    throw this.refusal(code);
  }

  private sign({ origin, agent }: IWay, method: string, key: string | null, call: ICall) {
    const { query = {}, headers, body } = call;
    const search = Object.entries(query).map(pair => pair.map(encode).join('='));
    const path = `${this.pathOf(key, origin)}${search.length ? '?' : ''}${search.join('&')}`;
    const signed = aws4.sign(
      {
        service: 's3',
        region: this.location.region,
        method,
        host: origin.host,
        path,
        body,
        headers: { ...headers, ...(body && { 'content-type': 'application/octet-stream' }) }
      },
      credentialsOf(this.location)
    );
    return { method, path, body, headers: signed.headers, agent };
  }

  private pathOf(key: string | null, origin = this.origin): string {
    return origin.pathname.replace(/\/$/, '') + this.nameOf(key);
  }

  unreachable(cause: string): SlipwayError {
    const { endpoint, endpointFrom = 'its address' } = this.location;
    const fix = /certificate/i.test(cause)
      ? (this.location.explainCertificate?.(cause) ?? "name its CA's file in AWS_CA_BUNDLE")
      : cause === NO_HTTPS
        ? `begin ${endpointFrom} with http://`
        : `check ${endpointFrom} and that it is running`;
    return new SlipwayError(
      'unreachable',
      `The store at ${endpoint} cannot be reached (${cause}); ${fix}.`
    );
  }

  refusal(code: string): SlipwayError {
    const { endpoint, keysFrom, bucketFrom } = this.location;
    if (code === 'NoSuchBucket') {
      return new SlipwayError(
        'invalid',
        `The store at ${endpoint} has no bucket "${this.bucket}"; create it, or name another${bucketFrom ? ` as ${bucketFrom}` : ''}.`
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
        `The keys from ${keysFrom} may not use ${this.location.uri}; ask for read, write and list rights there, or name another store.`
      );
    }
    return new SlipwayError(
      'unreachable',
      `The store at ${endpoint} refused a request (${code}); check its address, region and free space.`
    );
  }
}

export function errorCodeIn(text: string): string | undefined {
  return /<Code>([^<]+)</.exec(text)?.[1];
}

function encode(text: string): string {
  return encodeURIComponent(text).replace(
    /[!'()*]/g,
    mark => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`
  );
}

export function credentialsOf({ accessKey, secretKey, sessionToken }: IS3Keys) {
  return { accessKeyId: accessKey, secretAccessKey: secretKey, sessionToken };
}

export function tlsOptions({ ca, insecure }: IS3Location) {
  return {
    ca: ca ? [...rootCertificates, ca] : undefined,
    ...(insecure && { rejectUnauthorized: false })
  };
}

function agentFor(location: IS3Location): http.Agent {
  return new URL(location.endpoint).protocol === 'https:'
    ? new https.Agent({ keepAlive: true, ...tlsOptions(location) })
    : new http.Agent({ keepAlive: true });
}
