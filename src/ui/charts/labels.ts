import type { TranslationBundle } from '@jupyterlab/translation';
import type { Chart, Curve } from '../../contract/curves';

const COLOURS = 8;

/** The CSS variable of the nth line, run or rank. */
export function colourOf(index: number): string {
  return `--jp-slipway-series-${index % COLOURS}`;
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
