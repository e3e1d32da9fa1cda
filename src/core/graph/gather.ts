/** As `flatMap`, which Node 20 makes several times slower; the graph is drawn at each keystroke. */
export function gather<T, U>(items: Iterable<T>, pick: (item: T) => readonly U[] | undefined): U[] {
  const all: U[] = [];
  for (const item of items) {
    pick(item)?.forEach(found => all.push(found));
  }
  return all;
}
