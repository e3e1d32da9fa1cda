/** The first so many that pass. The rest are not even made. */
export function first<T>(
  all: Iterable<T>,
  count: number,
  passes: (one: T) => boolean = () => true
): T[] {
  const found: T[] = [];
  for (const one of all) {
    if (passes(one) && found.push(one) >= count) {
      break;
    }
  }
  return found;
}
