import type { Parameter } from '../../contract/plan';
import { asDeclared, toLiteral } from './values';

/**
 * A trial's values by the notebook's parameters, and the names that none takes. Those of an
 * experiment made elsewhere are untyped, and may be named as flags are: `--batch-size`.
 */
export function matchValues(
  found: Record<string, string>,
  parameters: Parameter[],
  areTyped: boolean
): { values: Record<string, string>; left: string[] } {
  const matched = Object.entries(found).map(([name, json]) => {
    const bare = name.replace(/^-+/, '').replaceAll('-', '_');
    const parameter = parameters.find(one => one.name === bare);
    return { name, bare, json: parameter && (areTyped ? json : asDeclared(parameter, json)) };
  });
  return {
    values: Object.fromEntries(matched.flatMap(({ bare, json }) => (json ? [[bare, json]] : []))),
    left: matched.flatMap(({ name, json }) => (json ? [] : name))
  };
}

/** The new source of each cell that holds a default of these parameters, by its position. */
export function withValues(
  sources: string[],
  parameters: Parameter[],
  values: Record<string, string>
): Map<number, string> {
  const edits = parameters
    .flatMap(parameter => parameter.places.map(place => ({ ...place, parameter })))
    .sort((a, b) => b.start - a.start);
  const changed = new Map<number, string>();
  for (const { cell, start, end, parameter } of edits) {
    const points = [...(changed.get(cell) ?? sources[cell])];
    const literal = toLiteral(values[parameter.name], parameter, points.slice(start, end).join(''));
    points.splice(start, end - start, literal);
    changed.set(cell, points.join(''));
  }
  return changed;
}
