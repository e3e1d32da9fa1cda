import { buffer } from 'node:stream/consumers';
import { tryJson } from '../../core/text/json';
import { send } from '../io/http';
import { headersOf, type ICredential } from './credentials';
import type { IEndpoint } from './endpoint';
import { explainNetwork, explainRefusal } from './refusals';

const SILENCE_MS = 10_000;
/** Creating a run compiles its workflow before the first byte of the reply. */
const CHANGE_SILENCE_MS = 180_000;

export interface ICall {
  /** Empty and undefined values are left out. */
  query?: Record<string, string | number | undefined>;
  /** Sent as JSON, unless it is bytes with a `contentType`. */
  body?: object;
  contentType?: string;
  headers?: Record<string, string>;
}

/** Requests to one endpoint. It follows no redirect, so a credential goes nowhere else. */
export class Transport {
  constructor(
    readonly endpoint: IEndpoint,
    readonly credential: () => Promise<ICredential>,
    private readonly isInPod: boolean
  ) {}

  /** Another server of the same install, with the same credential. */
  at(url: URL): Transport {
    const endpoint = { ...this.endpoint, url, address: url.origin };
    return new Transport(endpoint, this.credential, this.isInPod);
  }

  /** `path` is under the endpoint's own. */
  async json<T>(method: string, path: string, call: ICall = {}): Promise<T> {
    const { endpoint } = this;
    const whole = `${endpoint.url.pathname.replace(/\/$/, '')}${path}`;
    const { credential, body, ...reply } = await this.bytes(method, whole, call);
    const text = body.toString();
    const value = reply.status < 300 ? tryJson(text) : null;
    if (value && typeof value === 'object') {
      return value as T;
    }
    // A proxy may quote the request's headers in its refusal.
    const clean = credential.value ? text.replaceAll(credential.value, '…') : text;
    throw explainRefusal({ ...reply, text: clean }, endpoint, credential, this.isInPod);
  }

  /** Any reply at all. `path` is from the root of the endpoint's server. */
  async bytes(method: string, path: string, call: ICall) {
    const { endpoint } = this;
    const { body, contentType = 'application/json' } = call;
    const credential = await this.credential();
    const query = Object.entries(call.query ?? {})
      .filter(([, value]) => value !== undefined && value !== '')
      .map(([name, value]) => [name, String(value)]);
    const bytes = body && (Buffer.isBuffer(body) ? body : Buffer.from(JSON.stringify(body)));
    const reply = await send(endpoint.url, {
      method,
      path: query.length ? `${path}?${new URLSearchParams(query)}` : path,
      headers: {
        ...(bytes && { 'content-type': contentType, 'content-length': bytes.length }),
        ...call.headers,
        ...headersOf(credential)
      },
      body: bytes,
      ca: endpoint.ca,
      agent: endpoint.agent,
      silenceMs: method === 'GET' ? SILENCE_MS : CHANGE_SILENCE_MS,
      explain: cause => explainNetwork(endpoint, cause)
    });
    return { ...reply, body: await buffer(reply.body), credential };
  }
}
