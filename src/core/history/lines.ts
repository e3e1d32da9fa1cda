import { toProblem } from '../../contract/errors';
import type { Line, Missing } from '../../contract/usage';

export function missingBecause(error: unknown): Missing {
  const { code, message } = toProblem(error);
  return { why: code === 'forbidden' ? 'forbidden' : 'unreachable', message };
}

export function hasValue({ values }: Line): boolean {
  return values.some(value => value !== null);
}

/** What pods asked for says nothing of what they used. */
export function tellsUse(lines: Line[]): boolean {
  return lines.some(({ of }) => of !== 'requested');
}
