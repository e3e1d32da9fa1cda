import { setTimeout as sleep } from 'node:timers/promises';
import type { KubernetesObject } from '@kubernetes/client-node';
import { linesOf } from '../io/http';
import { type KubernetesClient, KubernetesError, type Resource } from './client';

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

interface IWatchLine {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK' | 'ERROR';
  object: KubernetesObject & { code?: number; message?: string };
}

/** Follow a collection until `signal` aborts, through resets, expired versions, silence and new tokens. */
export async function watch(
  client: KubernetesClient,
  resource: Resource,
  labelSelector: string,
  listener: IWatchListener,
  signal: AbortSignal,
  timing = TIMING
): Promise<void> {
  const path = client.path(resource);
  let version: string | undefined;
  let pause = FIRST_PAUSE_MS;
  while (!signal.aborted) {
    const began = Date.now();
    try {
      if (!version) {
        const query = { labelSelector, limit: '1' };
        const list = await client.json<KubernetesObject>('GET', path, { query, signal });
        version = list.metadata?.resourceVersion ?? '';
        listener.resync();
      }
      const body = await client.stream('GET', path, {
        query: {
          labelSelector,
          watch: 'true',
          allowWatchBookmarks: 'true',
          resourceVersion: version,
          timeoutSeconds: String(timing.renewSeconds)
        },
        silenceMs: timing.renewSeconds * 1000 + timing.graceMs,
        signal
      });
      listener.trouble(null);
      for await (const line of linesOf(body)) {
        const { type, object } = JSON.parse(line.toString()) as IWatchLine;
        if (type === 'ERROR') {
          throw client.refusal(object.code ?? 500, object.message ?? 'the watch failed');
        }
        version = object.metadata?.resourceVersion ?? version;
        if (type !== 'BOOKMARK') {
          listener.changed(object);
        }
      }
    } catch (error) {
      // Listing again also finds out sooner than a watch whether the server is back.
      version = undefined;
      if (!signal.aborted && !(error instanceof KubernetesError && error.status === GONE)) {
        listener.trouble(error);
      }
    }
    if (Date.now() - began >= Math.min(timing.renewSeconds * 900, timing.longestPauseMs)) {
      pause = FIRST_PAUSE_MS;
    } else {
      // A server that closes every watch at once must not be hammered.
      await sleep(pause * (0.75 + Math.random() / 4), undefined, { signal }).catch(() => undefined);
      pause = Math.min(pause * 2, timing.longestPauseMs);
    }
  }
}
