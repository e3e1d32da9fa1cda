import type { Parameter } from '../../contract/plan';
import { Span } from '../../contract/tuning';
import { typedForm } from '../plan/parameters';

/** Where a parameter's fields start: around its default. */
export function suggestSpan({ type, default: initial }: Parameter, kind: Span['kind']): Span {
  const value = type === 'int' || type === 'float' ? Number(initial) : NaN;
  const factor = kind === 'log' ? 10 : 2;
  const tidy = (one: number) =>
    String(type === 'int' ? Math.max(1, Math.round(one)) : Number(one.toPrecision(12)));
  const [min, max] = value > 0 ? [value / factor, value * factor].map(tidy) : ['', ''];
  if (kind !== 'list') {
    return Span.parse({ kind, min, max });
  }
  const own = /^"[^\w]|^".*[,([{]|^"None"|^""/.test(initial) ? initial : typedForm(initial);
  const values = type === 'bool' ? ['True', 'False'] : [...new Set([min, own, max])];
  return Span.parse({ kind, values: values.filter(Boolean).join(', ') });
}
