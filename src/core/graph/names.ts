import type { Effects, Flow } from '../../contract/flow';
import { gather } from './gather';

/** Caps that keep planning linear. What lies beyond them is left to the runner's check. */
const MOST_WRITERS = 50;
const MOST_REACHED = 200;

/** What is known of one global at some point of the notebook. */
export interface IName {
  /** The steps whose value or change may be the latest. The prelude is -1. */
  writers: number[];
  /** The steps that may have bound it to this value, whoever changed that since. */
  binders: number[];
  /** Whether the first of them bound it on every path. */
  isCertain: boolean;
  /** What calling it does, where it is a function or class of the notebook. */
  body?: Effects;
  module?: string;
  /** Names whose values may be part of its own, and the reverse. */
  holds: Set<IName>;
  heldBy: Set<IName>;
  /** Set where its value may be, or hold, something of a package that is not self-contained. */
  isOutside?: boolean;
  fragile?: { kind: string; cell: number };
  readonly name: string;
}

/** The notebook's globals, followed cell by cell. */
export class Names {
  private readonly known = new Map<string, IName>();

  get(name: string): IName | undefined {
    return this.known.get(name);
  }

  /** Those of the names that are known. */
  all(names: string[]): IName[] {
    return names.map(name => this.known.get(name)).filter(entry => entry !== undefined);
  }

  /** Whether this is what the name stands for now, and not an earlier value that something holds. */
  isCurrent(entry: IName): boolean {
    return this.known.get(entry.name) === entry;
  }

  /** The bodies that may run when these names are used, and all names that those bodies read. */
  reach(names: string[]): { names: Set<string>; bodies: Effects[] } {
    const found = new Set(names);
    const entries = new Set(this.all(names));
    const bodies: Effects[] = [];
    const limit = entries.size + MOST_REACHED;
    for (const { body, holds } of entries) {
      for (const name of body ? [...(body.reads ?? []), ...(body.mentions ?? [])] : []) {
        const entry = found.add(name) && this.known.get(name);
        if (entry && entries.size < limit) {
          entries.add(entry);
        }
      }
      if (body) {
        bodies.push(body);
      }
      addUpTo(entries, holds, limit);
    }
    return { names: found, bodies };
  }

  /** A certain binding makes a new value; any other may leave the old one. */
  bind(name: string, step: number, isCertain: boolean): IName {
    const old = this.known.get(name);
    if (old && !isCertain) {
      const also = (steps: number[]) => [...steps.filter(other => other !== step), step];
      old.writers = also(old.writers).slice(-MOST_WRITERS);
      old.binders = also(old.binders);
      // The first is the certain one, which the others may all leave in place.
      old.binders.splice(1, old.binders.length - MOST_WRITERS);
      return old;
    }
    const entry: IName = {
      name,
      writers: [step],
      binders: [step],
      isCertain,
      holds: new Set(),
      heldBy: new Set()
    };
    this.known.set(name, entry);
    return entry;
  }

  /** `before` holds what the names stood for when the cell began. */
  relate({ holds = {} }: Flow, before: Map<string, IName | undefined>): void {
    for (const [name, others] of Object.entries(holds)) {
      const holder = this.known.get(name);
      const held = gather(others, other => [this.known.get(other), before.get(other)]);
      for (const other of held) {
        if (holder && other && other !== holder) {
          holder.holds.add(other);
          other.heldBy.add(holder);
        }
      }
    }
  }

  /** The values that change when this one is changed in place: its parts, and what holds those. */
  sharingWith(entry: IName): IName[] {
    const isData = ({ body, module }: IName) => !body && !module;
    const group = new Set([entry]);
    for (const { holds } of group) {
      addUpTo(group, holds, MOST_REACHED, isData);
    }
    for (const { heldBy } of group) {
      addUpTo(group, heldBy, MOST_REACHED);
    }
    return [...group];
  }
}

function addUpTo<T>(all: Set<T>, more: Set<T>, limit: number, wanted?: (item: T) => boolean): void {
  for (const item of more) {
    if (all.size >= limit) {
      return;
    }
    if (!wanted || wanted(item)) {
      all.add(item);
    }
  }
}
