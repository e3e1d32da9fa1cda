/** Gives one measurement, in milliseconds. */
export type Side = () => Promise<number>;

export function timed(work: () => Promise<unknown>): Side {
  return async () => {
    const began = performance.now();
    await work();
    return performance.now() - began;
  };
}

/** Each side's times, taken in turn after one round to warm up. */
export async function measureInTurn(
  rounds: number,
  sides: Record<string, Side>
): Promise<Record<string, number[]>> {
  const names = Object.keys(sides);
  const times = Object.fromEntries(names.map(name => [name, [] as number[]]));
  for (let round = 0; round <= rounds; round += 1) {
    for (const name of round % 2 ? names : [...names].reverse()) {
      const time = await sides[name]();
      times[name].push(...(round ? [time] : []));
    }
  }
  return times;
}

export function quantile(times: number[], share: number): number {
  return [...times].sort((a, b) => a - b)[Math.round((times.length - 1) * share)];
}

/** Measure the sides in turn, and print each median against the first side's. */
export async function compare(
  title: string,
  rounds: number,
  target: number,
  sides: Record<string, Side>
): Promise<void> {
  const results = Object.entries(await measureInTurn(rounds, sides));
  const [[, baseline]] = results;
  console.log(`\n${title} (median and quartiles of ${rounds}; target: at most ${target} times)`);
  for (const [name, times] of results) {
    const [low, median, high] = [0.25, 0.5, 0.75].map(share => Math.round(quantile(times, share)));
    const ratio = quantile(times, 0.5) / quantile(baseline, 0.5);
    const verdict =
      times === baseline ? '' : `${ratio.toFixed(2)} times, ${ratio <= target ? 'met' : 'MISSED'}`;
    console.log(`  ${name.padEnd(28)}${`${median} ms (${low} to ${high})`.padEnd(28)}${verdict}`);
  }
}
