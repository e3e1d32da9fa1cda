import type http from 'node:http';
import { SlipwayError } from '../../contract/errors';
import type { BlobRef } from '../../contract/plan';
import { type Chunks, type IReply, send, textOf } from '../io/http';
import type { Content, IEntry, IStore, IWindow } from './store';

const ORIGIN = new URL('http://porter');
const SILENCE_MS = 30_000;
const SLOWEST_BYTES_PER_MS = 10_000;

/** A claim that this machine does not mount, reached through runner/porter.py in a pod. */
export class PorterStore implements IStore {
  readonly uri: string;

  /** `agent` connects to the porter. */
  constructor(
    claim: string,
    private readonly agent: http.Agent
  ) {
    this.uri = `pvc://${claim}`;
  }

  async read(key: string, start = 0, end?: number): Promise<Chunks | null> {
    const reply = await this.call(
      'GET',
      `${escaped(key)}?start=${start}${end ? `&end=${end}` : ''}`
    );
    return reply.status === 404 ? null : end ? firstBytes(reply.body, end - start) : reply.body;
  }

  async exists(key: string): Promise<boolean> {
    return (await this.statusOf('HEAD', escaped(key))) === 200;
  }

  async write(key: string, content: Content, once = false): Promise<boolean> {
    return (await this.statusOf('PUT', `${escaped(key)}${once ? '?once=1' : ''}`, content)) === 200;
  }

  async list(prefix: string): Promise<string[]> {
    return JSON.parse(await textOf((await this.call('GET', escaped(prefix))).body));
  }

  async entries(prefix: string, { after = '', limit }: IWindow = {}): Promise<IEntry[]> {
    const query = new URLSearchParams({ entries: '1', after, limit: `${limit ?? ''}` });
    const found = JSON.parse(
      await textOf((await this.call('GET', `${escaped(prefix)}?${query}`)).body)
    );
    if (typeof found[0] === 'string') {
      throw new SlipwayError(
        'conflict',
        `The pod that serves ${this.uri} is from an earlier release; delete it, and Slipway starts another.`
      );
    }
    return found;
  }

  async remove(keyOrPrefix: string): Promise<void> {
    await this.statusOf('DELETE', escaped(keyOrPrefix));
  }

  /**
   * Has the porter join the pieces under a prefix, which are named from 0 on. They become the
   * object only if they make up the blob. A porter from an earlier release is `unable`.
   */
  async join(pieces: string, key: string, blob: BlobRef): Promise<'joined' | 'wrong' | 'unable'> {
    const target = `${escaped(key)}?${new URLSearchParams({ pieces, sha256: blob.sha256, size: `${blob.size}` })}`;
    const silenceMs = SILENCE_MS + blob.size / SLOWEST_BYTES_PER_MS;
    const reply = await this.call('POST', target, undefined, silenceMs);
    await textOf(reply.body);
    return reply.status === 200 ? 'joined' : reply.status === 501 ? 'unable' : 'wrong';
  }

  private async statusOf(method: string, target: string, content?: Content): Promise<number> {
    const reply = await this.call(method, target, content);
    await textOf(reply.body);
    return reply.status;
  }

  private async call(
    method: string,
    target: string,
    content: Content = Buffer.alloc(0),
    silenceMs = SILENCE_MS
  ): Promise<IReply> {
    const [body, size] = Buffer.isBuffer(content)
      ? [content, content.length]
      : [content.chunks, content.size];
    const reply = await send(ORIGIN, {
      method,
      path: `/${target}`,
      headers: { 'content-length': size },
      body,
      agent: this.agent,
      silenceMs,
      explain: fault =>
        new SlipwayError(
          'asleep',
          `The pod that serves ${this.uri} did not answer (${fault}); try again.`
        )
    });
    if (reply.status < 300) {
      return reply;
    }
    const complaint = await textOf(reply.body);
    if (reply.status >= 500 && reply.status !== 501) {
      throw new SlipwayError(
        'unreachable',
        `The store on ${this.uri} cannot be used (${complaint}); check the claim's free space and permissions.`
      );
    }
    return reply;
  }
}

function escaped(key: string): string {
  return key.split('/').map(encodeURIComponent).join('/');
}

/** A porter from an earlier release sends all the rest. */
async function* firstBytes(chunks: Chunks, count: number): Chunks {
  let left = count;
  for await (const chunk of chunks) {
    yield chunk.subarray(0, left);
    left -= chunk.length;
    if (left < 0) {
      return;
    }
  }
}
