import { toLabelName } from '../kubernetes/names';

/** An id for each name: safe in a key or a label, and unlike the others. */
export function stepIds(names: string[]): Map<string, string> {
  const taken = new Set<string>();
  return new Map(
    names.map((name, position) => {
      let id = toLabelName(name, 'step');
      for (let number = position + 1; taken.has(id); number += 1) {
        id = `${toLabelName(name, 'step').slice(0, 18).replace(/-$/, '')}-${number}`;
      }
      taken.add(id);
      return [name, id];
    })
  );
}
