import type { Effects } from '../../contract/flow';
import type { IStatement } from './statements';

export type ValueKind = 'model' | 'table' | 'other';

/** A statement that a component can run again, with what its names stood for at the time. */
export interface IRepeatable {
  statement: IStatement;
  step: number;
  /** Its place in Run All. */
  order: number;
  sees: Map<string, IOrigin>;
}

/** Where a name's meaning comes from: `code` to repeat, or if there is none, a step's value. */
export interface IOrigin {
  step: number;
  code: IRepeatable[];
  kind: ValueKind;
  isModule: boolean;
  isClass: boolean;
  /** The notebook's classes and values that may be part of it. */
  holds: Set<string>;
  /** A step that changed it in a way that cannot be repeated. */
  changedIn?: number;
}

const MAKES_TABLE = /^\w+\s*=\s*(pd|pandas|pl|polars)\.(read_\w+|DataFrame|concat|merge)\(/;

/** The notebook's globals, followed statement by statement. */
export class Origins {
  private readonly known = new Map<string, IOrigin>();

  get(name: string): IOrigin | undefined {
    return this.known.get(name);
  }

  classes(): string[] {
    return [...this.known].flatMap(([name, { isClass }]) => (isClass ? name : []));
  }

  /** All names that using these may read, and the bodies that may run. */
  reach(direct: string[]): { names: Set<string>; bodies: Effects[] } {
    const names = new Set(direct);
    const bodies: Effects[] = [];
    for (const name of names) {
      const { code = [], holds = [] } = this.get(name) ?? {};
      for (const { statement, sees } of code) {
        const { deferred = [], definitions = {} } = statement.facts.flow;
        bodies.push(...Object.values(definitions));
        const bases = [...sees].flatMap(([seen, origin]) => (origin.code.length ? seen : []));
        [...deferred, ...bases].forEach(other => names.add(other));
      }
      [...holds].forEach(other => this.get(other)?.isClass && names.add(other));
    }
    return { names, bodies };
  }

  define(name: string, repeatable: IRepeatable): void {
    const { text, facts } = repeatable.statement;
    const { binds, extends: extended, modules = {} } = facts.flow;
    const isWhole = binds?.includes(name) && !extended?.includes(name);
    this.known.set(name, {
      step: repeatable.step,
      code: [...(isWhole ? [] : (this.get(name)?.code ?? [])), repeatable],
      kind: 'other',
      isModule: Object.hasOwn(modules, name),
      isClass: /^class\b/m.test(text),
      holds: new Set()
    });
  }

  /** Note a change to a function, a class or a value of the prelude. */
  amend(name: string, change: Pick<IOrigin, 'changedIn'> | Pick<IOrigin, 'code'>): void {
    this.known.set(name, { ...this.get(name)!, ...change });
  }

  /** `by` binds or changes it. Without one, the step as a whole does. */
  setValue(name: string, step: number, by?: IStatement): void {
    const { own, holds = {}, models, binds } = by?.facts.flow ?? {};
    const old = binds?.includes(name) && !own?.reads?.includes(name) ? undefined : this.get(name);
    const held = Object.hasOwn(holds, name) ? holds[name] : [];
    const isKept = !binds?.includes(name);
    const isTable = by && binds?.length === 1 && MAKES_TABLE.test(by.text) && by.text.endsWith(')');
    this.known.set(name, {
      step,
      code: [],
      kind: models?.includes(name)
        ? 'model'
        : isTable || old?.kind === 'table'
          ? 'table'
          : (isKept && old?.kind) || 'other',
      isModule: false,
      isClass: false,
      holds: new Set([
        ...(old?.holds ?? []),
        ...held.flatMap(other => [other, ...(this.get(other)?.holds ?? [])])
      ])
    });
  }

  forget(name: string): void {
    this.known.delete(name);
  }
}
