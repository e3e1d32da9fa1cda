const QUANTITY =
  /^([+-]?(?:\d+(?:\.\d*)?|\.\d+))(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,3}))?$/;
const DECIMAL_POWERS: Record<string, number> = {
  n: -9,
  u: -6,
  m: -3,
  k: 3,
  M: 6,
  G: 9,
  T: 12,
  P: 15,
  E: 18
};

/** A Kubernetes quantity in cores, bytes or counts; null if the text is not one. */
export function parseQuantity(text: string): number | null {
  const match = QUANTITY.exec(text);
  if (!match) {
    return null;
  }
  const [, digits, binary, decimal, exponent] = match;
  // Scaling in the text keeps 700m at 0.7, where multiplying gives 0.7000000000000001.
  const amount = binary
    ? Number(digits) * 1024 ** ('KMGTPE'.indexOf(binary) + 1)
    : Number(`${digits}e${exponent ?? DECIMAL_POWERS[decimal] ?? 0}`);
  return Number.isFinite(amount) ? amount : null;
}

/** Exactly, in thousandths, rounded up as Kubernetes rounds a pod's or a quota's amounts. */
export function parseThousandths(text: string): bigint | null {
  const match = QUANTITY.exec(text);
  if (!match) {
    return null;
  }
  const [, digits, binary, decimal, exponent] = match;
  const [whole, fraction = ''] = digits.replace(/^[+-]/, '').split('.');
  const unit = binary ? 1024n ** BigInt('KMGTPE'.indexOf(binary) + 1) : 1n;
  const scaled = BigInt(whole + fraction) * unit;
  const power = Number(exponent ?? DECIMAL_POWERS[decimal] ?? 0) + 3 - fraction.length;
  const ten = 10n ** BigInt(Math.abs(power));
  const size = power < 0 ? (scaled + ten - 1n) / ten : scaled * ten;
  return digits.startsWith('-') ? -size : size;
}

/** False where either is no quantity, as for a limit of none. */
export function exceeds(amount: string, limit: string): boolean {
  return (parseQuantity(amount) ?? 0) > (parseQuantity(limit) ?? Infinity);
}
