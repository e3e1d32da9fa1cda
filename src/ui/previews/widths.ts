import type { Table } from '../../contract/previews';

const [NARROWEST_PX, WIDEST_PX] = [56, 360];
const PADDING_PX = 20;
const LONGEST_TYPE = 24;
/** Measuring every value would be slow, and the longest are nearly always the widest. */
const MEASURED_VALUES = 5;

/** The pixels that each column needs in the theme's font. */
export function widthsOf({ columns, rows }: Table): number[] {
  const theme = getComputedStyle(document.body);
  const [size, family] = ['size1', 'family'].map(it =>
    theme.getPropertyValue(`--jp-ui-font-${it}`)
  );
  const canvas = document.createElement('canvas').getContext('2d')!;
  const measure = (text: string, weight = 'normal') => {
    canvas.font = `${weight} ${size} ${family}`;
    // In the grid all digits are equally wide.
    return canvas.measureText(text.slice(0, 100).replace(/\d/g, '0')).width;
  };
  return columns.map(({ name, type }, at) => {
    const values = rows.map(row => row[at] ?? '').sort((a, b) => b.length - a.length);
    const widest = Math.max(
      measure(name, 'bold'),
      measure(type.slice(0, LONGEST_TYPE)) * 0.85,
      ...values.slice(0, MEASURED_VALUES).map(value => measure(value))
    );
    return Math.ceil(Math.min(Math.max(widest + PADDING_PX, NARROWEST_PX), WIDEST_PX));
  });
}
