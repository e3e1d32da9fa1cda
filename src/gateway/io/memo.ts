/** Share one call's result among all callers, but try again after a failure. */
export function memoize<T>(work: () => Promise<T>): (() => Promise<T>) & { forget(): void } {
  let result: Promise<T> | null = null;
  const forget = () => {
    result = null;
  };
  const call = () =>
    (result ??= work().catch((error: unknown) => {
      forget();
      throw error;
    }));
  return Object.assign(call, { forget });
}

/** Like `memoize`, but the answer is kept only for so long. */
export function memoizeFor<T>(milliseconds: number, make: () => Promise<T>): () => Promise<T> {
  let [kept, madeAt] = [memoize(make), Date.now()];
  return () => {
    if (Date.now() - madeAt > milliseconds) {
      [kept, madeAt] = [memoize(make), Date.now()];
    }
    return kept();
  };
}

/** Like `memoize`, for each key. */
export function memoizeEach<T>(work: (key: string) => Promise<T>): (key: string) => Promise<T> {
  const known = new Map<string, () => Promise<T>>();
  return key => {
    known.set(key, known.get(key) ?? memoize(() => work(key)));
    return known.get(key)!();
  };
}
