import type { Facts } from '../../contract/facts';
import type { Warning } from '../../contract/outline';
import { describeCell } from '../plan/steps';
import type { IName } from './names';
import type { Tracer } from './tracer';

/** Where each name is first bound, by a cell or by a function that a cell defines. */
export function firstBindings(facts: Map<number, Facts>): Map<string, number> {
  const first = new Map<string, number>();
  for (const [cell, { flow }] of facts) {
    for (const { rebinds = [] } of [flow.own ?? {}, ...Object.values(flow.definitions ?? {})]) {
      rebinds.forEach(name => first.set(name, first.get(name) ?? cell));
    }
  }
  return first;
}

export function syntaxWarning(cell: number, { syntaxError }: Facts): Warning[] {
  if (!syntaxError) {
    return [];
  }
  const { line, message } = syntaxError;
  const where = describeCell(cell, line);
  return [{ cell, line: line ?? undefined, message: `Syntax error in ${where}: ${message}.` }];
}

/** To be asked before the tracer has seen the cell. */
export function undefinedNames(
  cell: number,
  { flow }: Facts,
  tracer: Tracer,
  first: Map<string, number>,
  anythingGoes: boolean
): Warning[] {
  const { own = {}, lines = {} } = flow;
  if (tracer.bindsAny !== undefined || own.traits?.includes('bindsAny')) {
    return [];
  }
  const readsNow = new Set(own.reads);
  return Object.entries(lines).flatMap(([name, line]) => {
    const bound = first.get(name);
    // A loop may bind a name below the line that reads it, and a function runs later.
    const isTooLate = bound === cell ? flow.binds?.includes(name) : bound! > cell;
    const isMissing = readsNow.has(name)
      ? bound === undefined || (isTooLate && !flow.deferred?.includes(name))
      : bound === undefined && !anythingGoes;
    if (tracer.names.get(name) || !isMissing) {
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

export function fragileWarning({ name, fragile }: IName, reader: string): Warning {
  const { kind, cell } = fragile!;
  return {
    cell,
    message: `${name} from ${describeCell(cell)} is ${kind}, which is unlikely to travel to the step ${reader}; make it in that step, or merge the steps.`
  };
}
