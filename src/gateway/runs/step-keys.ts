import type { Step } from '../../contract/plan';
import { sha256 } from '../io/files';
import type { IDraft } from '../planning/draft';

/**
 * Give each step the key under which its results are found again. Parameters, files and earlier
 * steps' values are no part of it: a result says which of those it read.
 */
export function withKeys(draft: IDraft, steps: Step[], runtime: string): Step[] {
  const defaults = new Map<number, { start: number; end: number }[]>();
  for (const place of draft.parameters.flatMap(({ places }) => places.slice(-1))) {
    defaults.set(place.cell, [...(defaults.get(place.cell) ?? []), place]);
  }
  const code = (index: number) => {
    const { source, metadata } = draft.notebook.cells[index];
    const places = defaults.get(index) ?? [];
    const isDefault = (at: number) => places.some(({ start, end }) => at >= start && at < end);
    return [
      places.length ? [...source].filter((_, at) => !isDefault(at)).join('') : source,
      metadata.tags?.includes('raises-exception') ?? false
    ];
  };
  const types = draft.parameters.map(({ name, type }) => [name, type]);
  const common = sha256(JSON.stringify([runtime, types, draft.sharing?.prelude.map(code)]));
  return steps.map((step, position) => {
    const { id, cells, compute, outputs, metrics, folder, environment, kernel, training } = step;
    const unpriced = { ...compute, price: undefined };
    const parts = [id, cells.map(code), unpriced, outputs, metrics, folder, environment, training];
    const along = [step.data, step.packages, step.secrets];
    // The first step's output holds the prelude's.
    const key = sha256(
      JSON.stringify([common, kernel ?? draft.kernel, position === 0, ...parts, ...along])
    );
    return { ...step, key: step.key === null ? null : key };
  });
}
