import type { Facts } from '../../contract/facts';
import type { CellUse } from '../../contract/plan';

/** What cells want of the kernel. jupyterlab_slipway/runner/live/departure.py reads it. */
export interface IWants {
  cells: Required<Pick<CellUse, 'reads' | 'mayRead' | 'binds'>>[];
  /** Names that they most likely fail without. */
  expects: string[];
  rebinds: string[];
  reaches: string[];
  packages: string[];
}

/** The cells are in the order in which they run. */
export function wantsOf(cells: { use: CellUse; facts: Facts }[]): IWants {
  const [expects, rebinds] = [new Set<string>(), new Set<string>()];
  let bindsAny = false;
  for (const { use, facts } of cells) {
    const { own, lines = {} } = facts.flow;
    const unbound = Object.keys(lines).filter(name => !rebinds.has(name));
    [...(use.rebinds ?? []), ...(use.deletes ?? [])].forEach(name => rebinds.add(name));
    bindsAny ||= Boolean(own?.traits?.includes('bindsAny'));
    unbound.forEach(name => bindsAny || expects.add(name));
  }
  const uses = cells.map(({ use }) => use);
  return {
    cells: uses.map(({ reads = [], mayRead = [], binds = [] }) => ({ reads, mayRead, binds })),
    expects: [...expects],
    rebinds: [...rebinds],
    reaches: uses.flatMap(use => use.reaches ?? []),
    packages: uses.flatMap(use => use.imports ?? []).map(module => module.split('.')[0])
  };
}
