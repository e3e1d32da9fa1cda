import type { Effects, Flow, Trait } from '../../contract/flow';

/** All that some cells may touch, their functions' bodies included. */
export class Footprint {
  readonly reads = new Set<string>();
  readonly writes = new Set<string>();
  readonly traits = new Set<Trait>();
  /** Names that it cannot run without. */
  readonly needs = new Set<string>();
  readonly modules = new Map<string, string>();
  imports = false;
  changesValues = false;
  readsFiles = false;
  writesFiles = false;
  isEmpty = true;

  add(flow: Flow, { withBodies = true } = {}): this {
    this.isEmpty = false;
    const bodies = withBodies ? Object.values(flow.definitions ?? {}) : [];
    [flow.own ?? {}, ...bodies].forEach(effects => this.addEffects(effects));
    Object.keys(flow.lines ?? {}).forEach(name => this.needs.add(name));
    Object.entries(flow.modules ?? {}).forEach(([name, module]) => this.modules.set(name, module));
    return this;
  }

  has(...traits: Trait[]): boolean {
    return traits.some(trait => this.traits.has(trait));
  }

  private addEffects({ reads = [], mentions = [], drops = [], ...effects }: Effects): void {
    const { rebinds = [], changes = [], traits = [] } = effects;
    [...reads, ...mentions, ...drops].forEach(name => this.reads.add(name));
    [...rebinds, ...changes].forEach(name => this.writes.add(name));
    traits.forEach(trait => this.traits.add(trait));
    this.imports ||= Boolean(effects.imports);
    this.changesValues ||= Boolean(effects.changes ?? effects.invokes);
    this.readsFiles ||= Boolean(effects.readsFiles);
    this.writesFiles ||= Boolean(effects.writesFiles);
  }
}

/** Whether code may run before cells that stand above it, as far as their names say. */
export function namesAllowMove(moved: Footprint, above: Footprint): boolean {
  const isSameImport = (name: string) =>
    moved.modules.has(name) && moved.modules.get(name) === above.modules.get(name);
  return (
    !above.has('readsAll', 'readsHistory') &&
    !moved.has('readsAll', 'readsHistory') &&
    [...moved.reads].every(name => !above.writes.has(name)) &&
    [...moved.writes].every(
      name => isSameImport(name) || !(above.writes.has(name) || above.reads.has(name))
    )
  );
}
