import type { KubernetesListObject, KubernetesObject } from '@kubernetes/client-node';
import { messageOf } from '../../contract/errors';
import type { Missing, Standing } from '../../contract/usage';
import { type KubernetesClient, KubernetesError, METADATA_ONLY, type Resource } from './client';
import { type ChangeType, follow } from './watch';

/** Small enough that a page of large objects is soon parsed and freed. */
const PAGE = 250;
/** A view that is hidden for a moment, or a script that asks again, needs no new list. */
const LINGER_MS = 30_000;
const POLL_MS = 15_000;
const RECHECK_MS = 5 * 60_000;

export interface IMirrored<T> {
  /** A collection of the namespace, or the path of one of the whole cluster. */
  source: Resource | `/${string}`;
  /** As in "may not read pods". */
  noun: string;
  /** What is kept of an object; null drops it. */
  slim(object: never): T | null;
  query?: Record<string, string>;
  metadataOnly?: boolean;
}

/** A live copy of one collection, kept only while somebody holds it. */
export class Mirror<T> {
  /** Null until the first answer. */
  standing: Standing | null = null;
  /** Grows with each change, for those who keep what they derive. */
  version = 0;
  private items = new Map<string, T>();
  private readonly listeners = new Set<() => void>();
  private following: AbortController | null = null;
  private lingering: NodeJS.Timeout | undefined;
  private hasListed = false;
  private poll: (() => Promise<unknown>) | null = null;

  constructor(
    private readonly client: KubernetesClient,
    private readonly spec: IMirrored<T>
  ) {}

  /** Null where there is nothing to show, not even a stale copy. */
  get all(): T[] | null {
    return this.hasListed ? [...this.items.values()] : null;
  }

  get size(): number {
    return this.items.size;
  }

  get(name: string): T | undefined {
    return this.items.get(`${this.client.namespace}/${name}`);
  }

  hold(onChange: () => void): () => void {
    const listener = () => onChange();
    this.listeners.add(listener);
    clearTimeout(this.lingering);
    if (!this.following) {
      this.start();
    }
    return () => {
      if (this.listeners.delete(listener) && this.listeners.size === 0) {
        this.lingering = setTimeout(() => this.stop(), LINGER_MS).unref();
      }
    };
  }

  /** Resolves at the first answer, whatever that is. */
  async ready(): Promise<void> {
    let release = () => {};
    await new Promise<void>(resolve => {
      release = this.hold(resolve);
      if (this.standing) {
        resolve();
      }
    });
    release();
  }

  /** After a change of our own, which a kind that may not be watched would show only at its next poll. */
  async catchUp(): Promise<void> {
    await this.poll?.().catch(() => undefined);
  }

  private stop(): void {
    this.following?.abort();
    this.following = this.standing = this.poll = null;
    this.replace(null);
  }

  private start(): void {
    const { signal } = (this.following = new AbortController());
    const { source, query, metadataOnly } = this.spec;
    const path = isPath(source) ? source : this.client.path(source);
    let isWatching = false;
    void follow(
      this.client,
      {
        path,
        call: { query, headers: metadataOnly ? METADATA_ONLY.watch : undefined },
        list: async () => {
          isWatching = false;
          const version = await this.list(path, signal);
          isWatching = true;
          return version;
        },
        changed: (object, type) => signal.aborted || this.apply(object, type),
        trouble: async error => {
          const isRefusal = error instanceof KubernetesError && [403, 405].includes(error.status);
          if (!error || (isRefusal && isWatching)) {
            // Some kinds may be listed but not watched.
            this.poll = error ? () => this.list(path, signal) : null;
            return error ? POLL_MS : undefined;
          }
          const missing = await this.explain(error);
          if (!signal.aborted) {
            this.lose(missing);
          }
          return missing.why === 'unreachable' ? undefined : RECHECK_MS;
        }
      },
      signal
    );
  }

  private async list(path: string, signal: AbortSignal): Promise<string> {
    const items = new Map<string, T>();
    const headers = this.spec.metadataOnly ? METADATA_ONLY.list : undefined;
    let page: KubernetesListObject<KubernetesObject> | undefined;
    do {
      const from = (page?.metadata as { continue?: string } | undefined)?.continue;
      const query = { ...this.spec.query, limit: String(PAGE), ...(from && { continue: from }) };
      page = await this.client.json('GET', path, { query, headers, signal });
      page!.items?.forEach(object => this.keep(items, object));
    } while ((page!.metadata as { continue?: string }).continue);
    signal.throwIfAborted();
    this.standing = { missing: null, staleSince: null };
    this.replace(items);
    return page!.metadata?.resourceVersion ?? '';
  }

  private apply(object: KubernetesObject, type: ChangeType): void {
    const key = keyOf(object);
    const before = JSON.stringify(this.items.get(key));
    if (type === 'DELETED') {
      this.items.delete(key);
    } else {
      this.keep(this.items, object);
    }
    if (JSON.stringify(this.items.get(key)) !== before) {
      this.announce();
    }
  }

  private keep(items: Map<string, T>, object: KubernetesObject): void {
    const kept = this.spec.slim(object as never);
    if (kept === null) {
      items.delete(keyOf(object));
    } else {
      items.set(keyOf(object), kept);
    }
  }

  private lose(missing: Missing): void {
    const isStale = missing.why === 'unreachable' && this.hasListed;
    const staleSince = isStale ? (this.standing?.staleSince ?? Date.now()) : null;
    this.standing = { missing, staleSince };
    this.replace(isStale ? this.items : null);
  }

  private async explain(error: unknown): Promise<Missing> {
    const { source, noun } = this.spec;
    const status = error instanceof KubernetesError ? error.status : 0;
    // An account that may not list a kind is refused before it hears that there is no such kind.
    const isServed = async () => isPath(source) || this.client.serves(source).catch(() => true);
    if (status === 404 || (status === 403 && !(await isServed()))) {
      return { why: 'absent', message: `The cluster has no ${noun}.` };
    }
    if (status === 403) {
      const message = isPath(source)
        ? `This account may not list ${noun}; an admin can grant that.`
        : `This account may not list ${noun} in namespace "${this.client.namespace}"; if that is the right one, an admin can grant it.`;
      return { why: 'forbidden', message };
    }
    return { why: 'unreachable', message: messageOf(error) };
  }

  private replace(items: Map<string, T> | null): void {
    this.hasListed = items !== null;
    this.items = items ?? new Map();
    this.announce();
  }

  private announce(): void {
    this.version += 1;
    this.listeners.forEach(listener => listener());
  }
}

/** The first that is missing, else the first that is stale. A kind that is absent spoils nothing. */
export function worstOf(mirrors: Mirror<unknown>[]): Standing {
  const faults = mirrors.flatMap(({ standing }) =>
    standing?.missing && standing.missing.why !== 'absent' ? standing : []
  );
  return (
    faults.find(fault => !fault.staleSince) ?? faults[0] ?? { missing: null, staleSince: null }
  );
}

function isPath(source: string): source is `/${string}` {
  return source.startsWith('/');
}

function keyOf({ metadata }: KubernetesObject): string {
  return `${metadata?.namespace}/${metadata?.name}`;
}
