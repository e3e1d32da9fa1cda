import type { Facts } from '../../contract/facts';
import type { Effects, Flow, Trait } from '../../contract/flow';
import { Variables } from '../bundle/variables';
import { Edges } from './edges';
import { pathsOf, PathUses } from './files';
import { gather } from './gather';
import { type IName, Names } from './names';
import { isSelfContained } from './packages';

export const PRELUDE = -1;
export const ANY_NAME = '*';
const HISTORY = '#';

/** What one cell may do, through the functions that it calls too. */
export interface ITrace {
  reads: Set<string>;
  traits: Set<Trait>;
  /** Values that it binds or changes, other than imports and definitions. */
  variables: string[];
  /** Values from earlier steps that are unlikely to get here. */
  fragile: IName[];
}

/**
 * Follows the cells in order and draws a cautious edge wherever one step may depend on another.
 * What it misses, the runner finds.
 */
export class Tracer {
  readonly edges = new Edges();
  readonly names = new Names();
  /** As `Sharing.lastUse`. */
  readonly lastUse = new Map<string, number>();
  /** For each step, the names whose values from it a later step may read. */
  readonly wanted = new Map<number, Set<string>>();
  private readonly texts = new Variables();
  private readonly written = new PathUses();
  private readonly readOutside = new PathUses();
  private readonly last: Partial<Record<'settings' | 'random' | 'outside', number>> = {};
  /** The first step that defines a function which reads the name. */
  private readonly deferredSince = new Map<string, number>();

  constructor(private readonly everRead: Set<string>) {}

  trace(cell: number, { flow, bindings }: Facts, step: number): ITrace {
    const own = flow.own ?? {};
    const makesCalls = own.traits?.includes('unrepeatable');
    const ownBodies = makesCalls ? Object.values(flow.definitions ?? {}) : [];
    const direct = gather([own, ...ownBodies], ({ reads = [], mentions = [] }) => [
      ...reads,
      ...mentions
    ]);
    const { names: reads, bodies } = this.names.reach(direct);
    const all = [own, ...ownBodies, ...bodies];
    const traits = new Set(gather(all, effects => effects.traits));
    const isOutside =
      [...reads].some(name => this.names.get(name)?.isOutside) ||
      (makesCalls && all.some(({ imports = [] }) => !imports.every(isSelfContained)));
    if (isOutside) {
      traits.add('outside');
    }
    if (this.importsForEffect(flow)) {
      traits.add('configures');
    }

    const fragile = this.read([...reads, ...(flow.deferred ?? [])], step);
    this.waitForWriters([...(own.drops ?? []), ...(flow.extends ?? [])]);
    const variables = this.write(cell, flow, all, step, traits, Boolean(isOutside));
    this.texts.learn(bindings);
    this.touchFiles(all, step);
    this.order(traits, step);
    return { reads, traits, variables, fragile };
  }

  private read(names: string[], step: number): IName[] {
    const fragile: IName[] = [];
    for (const name of new Set(step === PRELUDE ? [] : names)) {
      const entry = this.names.get(name);
      const earlier = entry?.binders.filter(binder => binder !== step) ?? [];
      if (!entry?.isCertain || earlier.length) {
        this.lastUse.set(name, Math.max(step, this.lastUse.get(name) ?? 0));
      }
      earlier.forEach(binder => this.want(name, binder));
      if (entry?.fragile && earlier.some(binder => binder !== PRELUDE)) {
        fragile.push(entry);
      }
    }
    this.waitForWriters(names);
    return fragile;
  }

  private waitForWriters(names: string[]): void {
    for (const variable of names) {
      this.names.get(variable)?.writers.forEach(from => this.edges.add(from, { variable }));
    }
  }

  private want(name: string, step: number): void {
    this.wanted.set(step, (this.wanted.get(step) ?? new Set()).add(name));
  }

  private write(
    cell: number,
    flow: Flow,
    all: Effects[],
    step: number,
    traits: Set<Trait>,
    isOutside: boolean
  ): string[] {
    const rebinds = [...new Set(gather(all, effects => effects.rebinds))];
    const before = new Map(rebinds.map(name => [name, this.names.get(name)]));
    const [certain, extended] = [new Set(flow.binds), new Set(flow.extends)];
    const ownEntry = <T>(record: Record<string, T> | undefined, name: string) =>
      record && Object.hasOwn(record, name) ? record[name] : undefined;
    const touched = new Set<IName>();
    for (const name of rebinds) {
      const entry = this.names.bind(name, step, certain.has(name) && !extended.has(name));
      const kind = ownEntry(flow.fragile, name);
      entry.body = ownEntry(flow.definitions, name) ?? entry.body;
      entry.module = ownEntry(flow.modules, name) ?? entry.module;
      entry.fragile = kind ? { kind, cell } : entry.fragile;
      const isHandle = kind === 'a connection' && isOutside;
      entry.isOutside ||= entry.module ? !isSelfContained(entry.module) : isHandle;
      touched.add(entry);
    }
    this.names.relate(flow, before);
    for (const entry of touched) {
      const [maker] = entry.holds;
      entry.isOutside ||= !entry.body && maker?.isOutside;
      if (!entry.body && maker?.body?.traits?.includes('yields') && !isClass(maker)) {
        entry.fragile = { kind: 'a generator', cell };
      }
    }
    const changed = gather(all, effects => this.changedBy(effects, traits));
    const own = new Set([...touched, ...changed]);
    for (const entry of new Set(changed)) {
      this.names.sharingWith(entry).forEach(other => {
        // Whatever reads it next waits only for this step, which so must wait for the others.
        other.writers.forEach(from => this.edges.add(from, { variable: entry.name }));
        other.writers = [step];
        touched.add(other);
      });
    }
    flow.deferred?.forEach(name =>
      this.deferredSince.set(name, this.deferredSince.get(name) ?? step)
    );
    for (const { name } of touched) {
      // A function from another step may read it, through a holder that is not known here.
      const since = this.deferredSince.get(name) ?? step;
      if (since !== step && since !== PRELUDE) {
        this.want(name, step);
        this.lastUse.set(name, Math.max(step + 1, this.lastUse.get(name) ?? 0));
      }
    }
    const deleted = new Set(flow.deletes);
    return [...own]
      .filter(entry => !entry.body && !entry.module && this.names.isCurrent(entry))
      .map(entry => entry.name)
      .filter(name => !deleted.has(name));
  }

  private changedBy({ changes = [], invokes = [], passes = [] }: Effects, traits: Set<Trait>) {
    const passed = passes
      .map(pair => pair.split(' '))
      .filter(([callee]) => {
        const { bodies } = this.names.reach([callee]);
        return bodies.some(body => body.traits?.includes('changesArguments'));
      });
    if (this.names.all(changes).some(entry => entry.module)) {
      traits.add('configures');
    }
    const called = this.names
      .all(invokes)
      .filter(({ body }) => !body || body.traits?.includes('changesSelf'));
    return [...this.names.all([...changes, ...passed.map(([, name]) => name)]), ...called].filter(
      entry => !entry.module
    );
  }

  /** An import that nothing uses is there for what it does to other modules. */
  private importsForEffect({ modules = {} }: Flow): boolean {
    return Object.entries(modules).some(
      ([name, module]) =>
        !this.everRead.has(name) && (!isSelfContained(module) || /\.experimental\./.test(module))
    );
  }

  private touchFiles(all: Effects[], step: number): void {
    const paths = (field: 'readsFiles' | 'writesFiles') =>
      new Set(
        gather(
          gather(all, effects => effects[field]),
          text => pathsOf(text, this.texts)
        )
      );
    const after = (uses: PathUses, path: string) =>
      uses.overlapping(path).forEach(use => this.edges.add(use.step, { file: use.path }));
    // Each step has its own copy of the notebook's folder, but there is only one of the rest.
    const isOutside = (path: string) => /^[/~]/.test(path);
    for (const module of gather(all, effects => effects.imports)) {
      this.written
        .exactly(`${module}.py`)
        .forEach(use => this.edges.add(use.step, { file: use.path }));
    }
    for (const path of paths('readsFiles')) {
      after(this.written, path);
      if (isOutside(path)) {
        this.readOutside.add(path, step);
      }
    }
    // Folders first: a step that makes one for itself need not wait for another that did.
    for (const path of [...paths('writesFiles')].sort((a, b) => a.length - b.length)) {
      after(this.readOutside, path);
      // Results are laid over each other in order, so a write waits only for its folder.
      const first = [
        ...this.written.above(path),
        ...(isOutside(path) ? this.written.exactly(path) : [])
      ];
      first.forEach(use => this.edges.add(use.step, { file: use.path }));
      this.written.add(path, step);
    }
  }

  private order(traits: Set<Trait>, step: number): void {
    const { edges, last } = this;
    const has = (...wanted: Trait[]) => wanted.some(trait => traits.has(trait));
    edges.add(last.settings ?? PRELUDE, { reason: 'settings' });
    if (has('configures', 'bindsAny')) {
      last.settings = step;
    }
    if (has('outside')) {
      edges.add(last.outside ?? PRELUDE, { reason: 'outside' });
      last.outside = step;
    }
    // Numbers that nobody seeded are as good in one order as in another.
    if (has('draws') && !has('seeds') && last.random !== undefined) {
      edges.add(last.random, { reason: 'random' });
    }
    if (has('seeds') || (has('draws') && last.random !== undefined)) {
      last.random = step;
    }
    if (has('readsAll', 'readsHistory')) {
      edges.ends.forEach(from => edges.add(from, { reason: 'everything' }));
      this.lastUse.set(has('readsAll') ? ANY_NAME : HISTORY, step);
    }
  }
}

function isClass({ body }: IName): boolean {
  return Boolean(body?.traits?.includes('changesSelf'));
}
