/** Firefox ignores a height above 17.8 million pixels, and Chromium stops at 33.5 million. */
const MOST_PIXELS = 16e6;
const SPARE_ROWS = 20;

export interface IWindow {
  first: number;
  end: number;
  /** Of the first row, in a box of `height`. */
  top: number;
  height: number;
}

/** Which of `count` equal rows to draw, and where. Rows that no box could hold scroll faster than it. */
export function windowOf(
  count: number,
  rowPixels: number,
  scrolled: number,
  shown: number
): IWindow {
  const whole = count * rowPixels;
  const height = Math.min(whole, MOST_PIXELS);
  const range = Math.max(height - shown, 1);
  const offset = Math.min(Math.max(scrolled, 0), range);
  // At either end the rows keep pace with the box, so that the spare ones lie inside it.
  const edge = (SPARE_ROWS + 1) * rowPixels;
  const share = Math.min(Math.max((offset - edge) / (range - 2 * edge || 1), 0), 1);
  const skipped = Math.round(share * (whole - height));
  const first = Math.max(Math.floor((offset + skipped) / rowPixels) - SPARE_ROWS, 0);
  const end = Math.min(Math.ceil((offset + skipped + shown) / rowPixels) + SPARE_ROWS, count);
  return { first, end, top: first * rowPixels - skipped, height };
}
