import { isHeldOut } from '../curves/names';
import { StreamReader } from '../curves/stream';

export interface IFoundMetric {
  name: string;
  /** Null where the name does not say which is better. */
  goal: 'maximize' | 'minimize' | null;
}

const MOST_READ = 200_000;
const MOST_FOUND = 30;
const PRINTED = /\b(?:print|info|write)\(\s*f?(["'])(.*?)\1( *,)?/g;
const FIELD = /\{([^{}]*)\}|%[\d.]*[dfgs]/g;

/** The metrics in a notebook's outputs or, by their look, in its `print` calls. The likeliest is first. */
export function findMetrics(outputs: string[], sources: string[]): IFoundMetric[] {
  const found = new Map<string, IFoundMetric & { weight: number }>();
  const reader = new StreamReader(({ values }) => {
    for (const { name, meaning } of values) {
      const goal = meaning.goal && ({ low: 'minimize', high: 'maximize' } as const)[meaning.goal];
      const weight =
        (goal ? 4 : 0) + (isHeldOut(meaning.split) ? 2 : 0) + (goal === 'maximize' ? 1 : 0);
      found.set(name, { name, goal, weight });
    }
  });
  for (const text of [...outputs, ...sources.flatMap(printedBy)]) {
    reader.add(`${text.slice(-MOST_READ)}\n`);
  }
  return [...found.values()]
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_FOUND)
    .map(({ name, goal }) => ({ name, goal }));
}

/** With a number in place of each value. */
function printedBy(source: string): string[] {
  return [...source.matchAll(PRINTED)].map(([, , text, more]) => {
    const filled = text.replace(FIELD, (_, field = '') => `${/^\w+=/.exec(field)?.[0] ?? ''}0.5`);
    return `${filled.replace(/\\[nt]/g, ' ')}${more ? ' 0.5' : ''}`;
  });
}
