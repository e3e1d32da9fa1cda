/** With the fewest digits that tell it from its neighbours of that width. */
export function floatText(value: number, bits: 16 | 32 | 64): string {
  if (!Number.isFinite(value)) {
    return Number.isNaN(value) ? 'NaN' : `${value < 0 ? '-' : ''}inf`;
  }
  let shortest = value;
  const rounded = bits === 32 ? Math.fround : roundToHalf;
  for (let digits = 1; bits < 64 && digits <= 9; digits++) {
    shortest = Number(value.toPrecision(digits));
    if (rounded(shortest) === value) {
      break;
    }
  }
  const text = Object.is(value, -0) ? '-0' : `${shortest}`;
  return /[.e]/.test(text) ? text : `${text}.0`;
}

function roundToHalf(value: number): number {
  const step = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), -14) - 10);
  return Math.round(value / step) * step;
}

export function halfOf(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, (bits & 1023) / 1024];
  if (exponent === 31) {
    return fraction ? NaN : sign * Infinity;
  }
  return sign * (exponent ? 2 ** (exponent - 15) * (1 + fraction) : 2 ** -14 * fraction);
}
