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
