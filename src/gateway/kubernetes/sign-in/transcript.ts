import { redact } from './redact';

/** Text is held this long, so that a token that arrives in pieces is seen whole. */
const SETTLE_MS = 150;
const MOST_KEPT = 64_000;

/** What a source tells the user during one try, without credentials. */
export class Transcript {
  text = '';
  private pending = '';
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly secrets: () => string[],
    private readonly onMore: (more: string) => void
  ) {}

  add(text: string): void {
    this.pending = (this.pending + text).slice(-MOST_KEPT);
    this.timer ??= setTimeout(() => this.flush(), SETTLE_MS);
  }

  flush(): void {
    clearTimeout(this.timer);
    const more = redact(this.pending, this.secrets());
    [this.pending, this.timer] = ['', undefined];
    if (more) {
      this.text = (this.text + more).slice(-MOST_KEPT);
      this.onMore(more);
    }
  }
}
