/** One piece of work for all who ask while it runs, or while it is fresh. A failure is shared too. */
export class Shared<T> {
  private last: { began: number; result: Promise<T>; isRunning: boolean } | null = null;

  constructor(
    private readonly freshMs: number,
    private readonly now: () => number
  ) {}

  get(work: () => Promise<T>, { anew = false } = {}): Promise<T> {
    const { last } = this;
    // The clock may have been set back.
    if (last && (last.isRunning || (!anew && Math.abs(this.now() - last.began) < this.freshMs))) {
      return last.result;
    }
    const next = {
      began: this.now(),
      isRunning: true,
      result: work().finally(() => (next.isRunning = false)) as Promise<T>
    };
    this.last = next;
    return next.result;
  }
}
