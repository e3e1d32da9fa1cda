const INTEGER = /^[+-]?\d+$/;

/** Whether a label's value, or its absence, meets one expression of a selector. */
export function satisfies(
  value: string | undefined,
  { operator, values = [] }: { operator: string; values?: string[] }
): boolean {
  if (value === undefined) {
    return operator === 'NotIn' || operator === 'DoesNotExist';
  }
  const areNumbers = values.length === 1 && INTEGER.test(value) && INTEGER.test(values[0]);
  switch (operator) {
    case 'In':
      return values.includes(value);
    case 'NotIn':
      return !values.includes(value);
    case 'Gt':
      return areNumbers && BigInt(value) > BigInt(values[0]);
    case 'Lt':
      return areNumbers && BigInt(value) < BigInt(values[0]);
    default:
      return operator === 'Exists';
  }
}
