import type { Facts } from '../../contract/facts';
import type { Warning } from '../../contract/outline';
import { describeCell } from '../plan/steps';
import { gather } from './gather';
import type { IName, Names } from './names';

/** Finds names that are read before anything defines them. */
export class Definitions {
  /** Where each name is first bound, by a cell or by a function that a cell defines. */
  private readonly first = new Map<string, number>();
  /** The words of cells that do not parse, any of which may be meant as a definition. */
  private readonly doubtful = new Set<string>();
  private readonly bindingAny = new Set<number>();
  private readonly checked = new Set<number>();
  private isPastBindingAny = false;

  constructor(private readonly facts: Map<number, Facts>) {
    for (const [cell, { flow, syntaxError }] of facts) {
      const { own = {}, definitions = {} } = flow;
      for (const { rebinds = [] } of [own, ...Object.values(definitions)]) {
        rebinds.forEach(name => this.first.set(name, this.first.get(name) ?? cell));
      }
      if (syntaxError) {
        own.mentions?.forEach(word => this.doubtful.add(word));
      } else if (own.traits?.includes('bindsAny')) {
        this.bindingAny.add(cell);
      }
    }
  }

  /** To be asked for each cell in turn, while `known` holds the names that are bound before it. */
  check(cell: number, known: Names): Warning[] {
    const { own = {}, lines = {}, binds, deferred } = this.facts.get(cell)!.flow;
    this.checked.add(cell);
    this.isPastBindingAny ||= this.bindingAny.has(cell);
    const readsNow = new Set(own.reads);
    return gather(Object.entries(this.isPastBindingAny ? {} : lines), ([name, line]) => {
      const bound = this.first.get(name);
      // A loop may bind a name below the line that reads it, and a function runs later.
      const isTooLate = bound === cell ? binds?.includes(name) : !this.checked.has(bound!);
      const isMissing = readsNow.has(name)
        ? bound === undefined || (isTooLate && !deferred?.includes(name))
        : bound === undefined && this.bindingAny.size === 0;
      if (known.get(name) || this.doubtful.has(name) || !isMissing) {
        return [];
      }
      const where = describeCell(cell, line);
      const message =
        bound === undefined
          ? `Nothing defines ${name}, which ${where} uses; define or import it above.`
          : `${name} is used in ${where}, before ${describeCell(bound)} defines it; define it earlier.`;
      return [{ cell, line, message }];
    });
  }
}

export function syntaxWarning(cell: number, { syntaxError }: Facts): Warning[] {
  if (!syntaxError) {
    return [];
  }
  const { line, message } = syntaxError;
  const where = describeCell(cell, line);
  return [{ cell, line: line ?? undefined, message: `Syntax error in ${where}: ${message}.` }];
}

export function fragileWarning({ name, fragile }: IName, reader: string): Warning {
  const { kind, cell } = fragile!;
  return {
    cell,
    message: `${name} from ${describeCell(cell)} is ${kind}, which is unlikely to travel to the step ${reader}; make it in that step, or merge the steps.`
  };
}
