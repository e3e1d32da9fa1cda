const SLICE_MS = 15;

/** Visits the items, and lets the page respond in between. It ends early once `signal` aborts. */
export async function inSlices<T>(
  items: T[],
  visit: (item: T) => unknown,
  signal?: AbortSignal
): Promise<void> {
  for (let at = 0; at < items.length && !signal?.aborted;) {
    const until = Date.now() + SLICE_MS;
    do {
      visit(items[at]);
      at += 1;
    } while (at < items.length && Date.now() < until);
    if (at < items.length) {
      await new Promise(resolve => setTimeout(resolve));
    }
  }
}
