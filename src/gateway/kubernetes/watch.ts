import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesObject } from '@kubernetes/client-node';
import { linesOf } from '../io/http';
import { type ICall, type KubernetesClient, KubernetesError, type Resource } from './client';

export interface IWatchListener {
  changed(object: KubernetesObject): void;
  /** Changes may have been missed, so all that is shown must be read again. */
  resync(): void;
  /** Null once changes arrive again. */
  trouble(error: unknown): void;
}

export interface IWatchTiming {
  /** The server ends a watch after this long, so one that outlasts it is a dead connection. */
  renewSeconds: number;
  graceMs: number;
  longestPauseMs: number;
}

const TIMING: IWatchTiming = { renewSeconds: 45, graceMs: 10_000, longestPauseMs: 10_000 };
const FIRST_PAUSE_MS = 250;
const GONE = 410;

export type ChangeType = 'ADDED' | 'MODIFIED' | 'DELETED';

interface IWatchLine {
  type: ChangeType | 'BOOKMARK' | 'ERROR';
  object: KubernetesObject & { code?: number; message?: string };
}

export interface IFollower {
  path: string;
  call: Pick<ICall, 'query' | 'headers'>;
  /** Read the collection, and give the version to watch from. */
  list(): Promise<string>;
  changed(object: KubernetesObject, type: ChangeType): void;
  /** Null once changes arrive again. It may name a longer pause before the next try. */
  trouble(error: unknown): Promise<number | undefined>;
}

/** Tell where to look: the listener reads the objects itself. */
export function watch(
  client: KubernetesClient,
  resource: Resource,
  labelSelector: string,
  listener: IWatchListener,
  signal: AbortSignal,
  timing = TIMING
): Promise<void> {
  const path = client.path(resource);
  const follower: IFollower = {
    path,
    call: { query: { labelSelector } },
    async list() {
      const query = { labelSelector, limit: '1' };
      const list = await client.json<KubernetesObject>('GET', path, { query, signal });
      listener.resync();
      return list.metadata?.resourceVersion ?? '';
    },
    changed: object => listener.changed(object),
    trouble: async error => void listener.trouble(error)
  };
  return follow(client, follower, signal, timing);
}

/** Follow a collection until `signal` aborts, through resets, expired versions, silence and new tokens. */
export async function follow(
  client: KubernetesClient,
  follower: IFollower,
  signal: AbortSignal,
  timing = TIMING
): Promise<void> {
  const rest = (milliseconds: number) =>
    sleep(milliseconds, undefined, { signal }).catch(() => undefined);
  let version: string | undefined;
  let pause = FIRST_PAUSE_MS;
  while (!signal.aborted) {
    const began = Date.now();
    try {
      version ||= await follower.list();
      const body = await client.stream('GET', follower.path, {
        headers: follower.call.headers,
        query: {
          ...follower.call.query,
          watch: 'true',
          allowWatchBookmarks: 'true',
          resourceVersion: version,
          timeoutSeconds: String(timing.renewSeconds)
        },
        silenceMs: timing.renewSeconds * 1000 + timing.graceMs,
        signal
      });
      await follower.trouble(null);
      for await (const line of linesOf(body)) {
        const { type, object } = JSON.parse(line.toString()) as IWatchLine;
        if (type === 'ERROR') {
          throw client.refusal(object.code ?? 500, object.message ?? 'the watch failed');
        }
        version = object.metadata?.resourceVersion ?? version;
        if (type !== 'BOOKMARK') {
          follower.changed(object, type);
        }
      }
    } catch (error) {
      // Listing again also finds out sooner than a watch whether the server is back.
      version = undefined;
      if (!signal.aborted && !(error instanceof KubernetesError && error.status === GONE)) {
        await rest((await follower.trouble(error)) ?? 0);
      }
    }
    if (Date.now() - began >= Math.min(timing.renewSeconds * 900, timing.longestPauseMs)) {
      pause = FIRST_PAUSE_MS;
    } else {
      // A server that closes every watch at once must not be hammered.
      await rest(pause * (0.75 + Math.random() / 4));
      pause = Math.min(pause * 2, timing.longestPauseMs);
    }
  }
}
