/** Gives one measurement, in milliseconds. */
export type Side = () => Promise<number>;

export function timed(work: () => Promise<unknown>): Side {
  return async () => {
    const began = performance.now();
    await work();
    return performance.now() - began;
  };
}

/** Measure the sides in turn, after one round to warm up, and print each median against the first side's. */
export async function compare(
  title: string,
  rounds: number,
  target: number,
  sides: Record<string, Side>
): Promise<void> {
  const results = Object.entries(sides).map(([name, measure]) => ({
    name,
    measure,
    times: [] as number[]
  }));
  for (let round = 0; round <= rounds; round += 1) {
    for (const { measure, times } of round % 2 ? results : [...results].reverse()) {
      const time = await measure();
      times.push(...(round ? [time] : []));
    }
  }
  const at = (times: number[], share: number) =>
    [...times].sort((a, b) => a - b)[Math.round((times.length - 1) * share)];
  console.log(`\n${title} (median and quartiles of ${rounds}; target: at most ${target} times)`);
  for (const { name, times } of results) {
    const [low, median, high] = [0.25, 0.5, 0.75].map(share => Math.round(at(times, share)));
    const ratio = at(times, 0.5) / at(results[0].times, 0.5);
    const verdict =
      times === results[0].times
        ? ''
        : `${ratio.toFixed(2)} times, ${ratio <= target ? 'met' : 'MISSED'}`;
    console.log(`  ${name.padEnd(28)}${`${median} ms (${low} to ${high})`.padEnd(28)}${verdict}`);
  }
}
