import type { InstalledPackage, Inventory, WantedPackage } from '../../contract/packages';
import { groupBy } from '../group-by';

/** The runner has its own way to IPython, and no use for the rest. */
export const SPARED = ['ipython', 'ipykernel', 'matplotlib-inline', 'jupyterlab-slipway'];

/** A package, with those of its extras that are asked for. */
export interface IAsked {
  name: string;
  extras?: string[];
}

/** Answers questions about what one kernel has installed. */
export class Environment {
  private readonly byName: Map<string, InstalledPackage>;
  private readonly byModule: Map<string, { module: string; name: string }[]>;
  private readonly standard: Set<string>;

  constructor(readonly inventory: Inventory) {
    const { packages, standard } = inventory;
    this.byName = new Map(packages.map(one => [one.name, one]));
    const modules = packages.flatMap(({ name, modules }) =>
      modules.map(module => ({ module, name }))
    );
    this.byModule = groupBy(modules, ({ module }) => topOf(module));
    this.standard = new Set([...standard, '__main__']);
  }

  get(name: string): InstalledPackage | undefined {
    return this.byName.get(name);
  }

  has(module: string): boolean {
    return this.standard.has(topOf(module)) || this.byModule.has(topOf(module));
  }

  /** Under a namespace such as `google`, each of several packages has its own part. */
  providing(module: string, names: string[] = []): string[] {
    const offers = this.standard.has(topOf(module)) ? [] : (this.byModule.get(topOf(module)) ?? []);
    const isUnder = (inner: string, outer: string) => `${inner}.`.startsWith(`${outer}.`);
    const asked = [module, ...names.map(name => `${module}.${name}`)];
    const holding = offers.filter(offer => asked.some(one => isUnder(one, offer.module)));
    const found = holding.length ? holding : offers.filter(offer => isUnder(offer.module, module));
    return [...new Set(found.map(({ name }) => name))];
  }

  withProgram(program: string): string[] {
    return this.inventory.packages.flatMap(({ name, programs }) =>
      programs.includes(program) && name !== 'pip' ? name : []
    );
  }

  /** These and all that they depend on, but for the `spared`. */
  closure(roots: IAsked[], spared: Set<string>): WantedPackage[] {
    const found = new Map<string, WantedPackage>();
    const seen = new Set<string>();
    const pending = [...roots];
    for (const { name, extras = [] } of pending) {
      const installed = this.byName.get(name);
      if (!installed || spared.has(name)) {
        continue;
      }
      const wanted = found.get(name) ?? found.set(name, toWanted(installed)).get(name)!;
      const fresh = ['', ...extras].filter(extra => seen.size < seen.add(`${name} ${extra}`).size);
      for (const need of installed.needs.filter(({ under }) => fresh.includes(under))) {
        pending.push(need);
        if (need.name !== name && !spared.has(need.name) && !wanted.needs.includes(need.name)) {
          wanted.needs.push(need.name);
          wanted.pins.push(...(need.isPinned ? [need.name] : []));
        }
      }
    }
    return [...found.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
  }
}

export function topOf(module: string): string {
  return module.split('.', 1)[0];
}

function toWanted({ name, version, python, origin, time }: InstalledPackage): WantedPackage {
  return {
    name,
    version,
    ...(python && { python }),
    needs: [],
    pins: [],
    isOwn: origin !== null,
    ...(origin && { time })
  };
}
