import { setTimeout as sleep } from 'node:timers/promises';
import type { ResourcesEvent } from '../../contract/resources';
import type { Mirror } from '../kubernetes/mirror';

/** So that a storm of changes leaves the gateway time for all else. */
const REST_PER_WORK = 8;

export interface IFeedSource {
  /** May grow as the first of them answer. */
  mirrors(): Mirror<unknown>[];
  event(): Promise<ResourcesEvent>;
  /** The least time between two events. The first after a quiet spell goes at once. */
  gapMs(): number;
}

type Listener = (event: ResourcesEvent) => void;

/** One topic. However many tabs listen, its watches are held and its events are made once. */
export class Feed {
  private readonly listeners = new Set<Listener>();
  private readonly held = new Map<Mirror<unknown>, () => void>();
  private last: { event: ResourcesEvent; text: string } | null = null;
  private isDue = false;
  private isWorking = false;

  constructor(private readonly source: IFeedSource) {}

  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    if (this.last) {
      listener(this.last.event);
    }
    if (this.listeners.size === 1) {
      this.refresh();
    }
    return () => {
      if (this.listeners.delete(listener) && this.listeners.size === 0) {
        this.last = null;
        this.hold([]);
      }
    };
  }

  readonly refresh = (): void => {
    this.isDue = true;
    if (!this.isWorking) {
      this.isWorking = true;
      // Changes that came in one read go out together.
      setImmediate(() => void this.work());
    }
  };

  private async work(): Promise<void> {
    while (this.isDue && this.listeners.size) {
      this.isDue = false;
      const mirrors = this.source.mirrors();
      this.hold(mirrors);
      if (mirrors.every(({ standing }) => standing)) {
        const began = performance.now();
        const making = this.source.event();
        const worked = performance.now() - began;
        await making.then(event => this.send(event), console.error);
        const pause = Math.max(this.source.gapMs(), worked * REST_PER_WORK);
        await sleep(pause);
      }
    }
    this.isWorking = false;
  }

  private send(event: ResourcesEvent): void {
    const text = JSON.stringify(event);
    if (this.listeners.size && (text !== this.last?.text || event.type === 'changed')) {
      this.last = { event, text };
      this.listeners.forEach(listener => listener(event));
    }
  }

  private hold(mirrors: Mirror<unknown>[]): void {
    for (const [mirror, release] of this.held) {
      if (!mirrors.includes(mirror)) {
        release();
        this.held.delete(mirror);
      }
    }
    for (const mirror of mirrors.filter(one => !this.held.has(one))) {
      this.held.set(mirror, mirror.hold(this.refresh));
    }
  }
}
