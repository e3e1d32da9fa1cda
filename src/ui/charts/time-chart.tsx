import type { TranslationBundle } from '@jupyterlab/translation';
import React, { type ReactNode, useMemo, useState } from 'react';
import type { Unit } from '../../core/history/amount-axis';
import { formatMemory, formatNumber } from '../../core/usage/format';
import { useTrans } from '../common/view';
import { timeLabel } from '../runs/labels';
import { Plot } from './plot';
import { Swatch } from './swatch';
import type { ITimeLines } from './time-canvas';

/** A line whose last value is older than this has ended, and its legend says when instead. */
const LATE_POINTS = 3;

const loadCanvas = async () => (await import('./time-canvas')).TimeCanvas;

/** Amounts over time. Put several in a `jp-slipway-Cards` to have them side by side. */
export function TimeChart(props: ITimeLines & { title: string; children?: ReactNode }) {
  const { title, times, series, marks, unit, children } = props;
  const trans = useTrans();
  const [hovered, setHovered] = useState<number | null>(null);
  const drawing = useMemo(() => ({ times, series, marks, unit }), [times, series, marks, unit]);
  const at = hovered === null ? -1 : times.indexOf(hovered);
  const amount = (value?: number | null) =>
    typeof value === 'number' ? amountLabel(trans, unit, value) : trans.__('no data');
  return (
    <figure className="jp-slipway-Card jp-slipway-TimeChart" aria-label={title}>
      <figcaption>
        <strong>{title}</strong>
      </figcaption>
      <Plot
        label={trans.__('Chart of %1 over time. The arrow keys read its values.', title)}
        drawing={drawing}
        load={loadCanvas}
        onHover={setHovered}
      />
      <div
        className="jp-slipway-Readout"
        role="status"
        data-side={at > times.length / 2 ? 'left' : 'right'}
      >
        {at >= 0 && (
          <>
            <div className="jp-slipway-Muted">{new Date(times[at]).toLocaleString()}</div>
            {series.map(({ label, values, hue }, index) => (
              <div key={index}>
                <Swatch look={{ hue: hue ?? index }} />
                <strong>{amount(values[at])}</strong>
                <span className="jp-slipway-Muted">{label}</span>
              </div>
            ))}
          </>
        )}
      </div>
      <table>
        <thead className="jp-slipway-Muted">
          <tr>
            <td />
            <th>{trans.__('Last')}</th>
            <th
              title={trans.__(
                'The highest point. Each is a mean, so a short peak may lie above it.'
              )}
            >
              {trans.__('Highest')}
            </th>
          </tr>
        </thead>
        <tbody>
          {series.map(({ label, values, hue }, index) => {
            const last = values.findLastIndex(value => value !== null);
            const known = values.filter(value => value !== null);
            return (
              <tr key={index}>
                <th scope="row" title={label}>
                  <Swatch look={{ hue: hue ?? index }} /> {label}
                </th>
                {last >= 0 && last < times.length - 1 - LATE_POINTS ? (
                  <td className="jp-slipway-Muted" title={amount(values[last])}>
                    {trans.__('until %1', timeLabel(times[last], Date.now()))}
                  </td>
                ) : (
                  <td>{amount(values[last])}</td>
                )}
                <td>{last >= 0 && amount(known.reduce((a, b) => Math.max(a, b)))}</td>
              </tr>
            );
          })}
          {marks.map(({ label, value }, index) => (
            <tr key={`mark ${index}`}>
              <th scope="row" title={label}>
                <Swatch /> {label}
              </th>
              <td colSpan={2}>{amount(value)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {children}
    </figure>
  );
}

function amountLabel(trans: TranslationBundle, unit: Unit, value: number): string {
  if (unit === 'number') {
    return String(Number(value.toPrecision(3)));
  }
  if (unit === 'cores') {
    const cores = formatNumber(value, value < 0.1 ? 3 : 2);
    return cores === '1' ? trans.__('1 core') : trans.__('%1 cores', cores);
  }
  return unit === 'bytes' ? formatMemory(value) : `${formatNumber(value * 100, 0)}%`;
}
