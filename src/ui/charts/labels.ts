import type { TranslationBundle } from '@jupyterlab/translation';
import type { Chart, Curve } from '../../contract/curves';

/** A line's dashes and gaps in pixels, one pattern for each colour. */
const DASHES = [[], [6, 3], [8, 3, 2, 3], [2, 2], [14, 4], [8, 2, 2, 2, 2, 2], [2, 6], [4, 6]];

/** How a line is told from the others. */
export interface ILineLook {
  /** Which colour and which dashes it has. */
  hue: number;
  isHeavy?: boolean;
}

export function strokeOf({ hue, isHeavy }: ILineLook): { dashes: number[]; width: number } {
  return { dashes: DASHES[hue % DASHES.length], width: isHeavy ? 3 : 1.5 };
}

/** The CSS variable of the nth line, run or rank. */
export function colourOf(index: number): string {
  return `--jp-slipway-series-${index % DASHES.length}`;
}

export function numberLabel(value: number, digits = 4): string {
  const size = Math.abs(value);
  return size !== 0 && (size < 1e-3 || size >= 1e7)
    ? Number(value.toPrecision(digits)).toExponential()
    : String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

export function valueLabel({ isPercent }: Pick<Curve, 'isPercent'>, value: Curve['last']): string {
  return typeof value === 'string' ? value : `${numberLabel(value)}${isPercent ? '%' : ''}`;
}

export function axisLabel(trans: TranslationBundle, axis: Chart['axis']): string {
  return {
    step: trans.__('by step'),
    epoch: trans.__('by epoch'),
    count: trans.__('in the order printed')
  }[axis];
}

export function positionLabel(trans: TranslationBundle, axis: Chart['axis'], x: number): string {
  const at = Number(x.toFixed(2));
  return {
    step: trans.__('step %1', at),
    epoch: trans.__('epoch %1', at),
    count: trans.__('no. %1', at)
  }[axis];
}
