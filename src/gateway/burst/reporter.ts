import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../contract/records';
import { formatBytes } from '../../core/format';
import { type IAttempt, keys } from '../../core/store/layout';
import type { IStore } from '../stores/store';
import type { ITransferOptions } from '../stores/transfer';
import {
  HEARTBEAT_MS,
  isAlive,
  isOurs,
  type News,
  NO_NEWS,
  readReport,
  writeReport
} from './report';

const TELL_MS = 300;
const LISTEN_MS = 1000;
/** Beyond this the attempt is left to whoever looks at its run next. */
const LONGEST_CUT_OFF_MS = 3600_000;
/** Smaller transfers are over before anyone could read of them. */
const WORTH_TELLING_BYTES = 8 << 20;

/** An escort's line home. It works beside the escort, which may be in one long transfer. */
export class Reporter {
  /** Aborted once the attempt is to stop. */
  readonly stopping = new AbortController();
  /** The attempt has ended, its run is deleted, or it is left to another escort. */
  isOver = false;
  news: News = NO_NEWS;
  /** Of the escort's own, beside the cluster's events. */
  notes: RunEvent[] = [];
  private inTouchAt = Date.now();

  constructor(
    private readonly store: IStore,
    private readonly attempt: IAttempt
  ) {}

  tell(news: Partial<News>): void {
    this.news = { ...this.news, isCutOff: false, ...news };
    if (!this.news.isCutOff) {
      this.inTouchAt = Date.now();
    }
    this.isOver ||= Date.now() - this.inTouchAt > LONGEST_CUT_OFF_MS;
  }

  note(reason: string, message: string): void {
    const others = this.notes.filter(note => note.reason !== reason);
    this.notes = [...others, { time: Date.now(), warning: true, reason, message }];
  }

  /** `action` begins the sentence about a transfer's progress. */
  telling(action: string): ITransferOptions {
    return {
      progress: ({ done, total }) => {
        // In tenths, or a terminal would get a line for each part.
        const reason = `${action}: ${Math.floor((10 * done) / total) * 10}% of ${formatBytes(total)}.`;
        this.tell({ reason: total >= WORTH_TELLING_BYTES ? reason : null });
      }
    };
  }

  async listen(): Promise<void> {
    const { store, attempt } = this;
    const asked = [keys.stop(attempt), keys.cancel(attempt.run)].map(key => store.exists(key));
    if ((await Promise.all(asked)).includes(true)) {
      this.stopping.abort();
    }
  }

  /** Until it is over. */
  async keepReporting(): Promise<void> {
    this.news = (await readReport(this.store, this.attempt).catch(() => null)) ?? this.news;
    let [told, toldAt, listenedAt] = [this.news, 0, 0];
    for (; !this.isOver; await sleep(TELL_MS)) {
      try {
        if (Date.now() - listenedAt > LISTEN_MS) {
          listenedAt = Date.now();
          await this.listen();
        }
        const { news } = this;
        if (JSON.stringify(news) !== JSON.stringify(told) || Date.now() - toldAt > HEARTBEAT_MS) {
          if (await this.isRelieved()) {
            this.isOver = true;
            return this.stopping.abort();
          }
          await writeReport(this.store, this.attempt, news);
          [told, toldAt] = [news, Date.now()];
        }
      } catch {
        // Home's store is away, and the escort meets that too.
      }
    }
  }

  private async isRelieved(): Promise<boolean> {
    const { store, attempt } = this;
    const [last, hasRun, hasEnded] = await Promise.all([
      readReport(store, attempt),
      store.exists(keys.run(attempt.run)),
      store.exists(keys.end(attempt))
    ]);
    return (
      !hasRun || hasEnded || Boolean(last && !isOurs(last) && (await isAlive(last, attempt.run)))
    );
  }
}
