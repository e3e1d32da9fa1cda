import React, { useMemo } from 'react';
import type { History, MetricHistory } from '../../contract/history';
import { endsOf } from '../../core/history/window';
import { TimeChart } from '../charts/time-chart';
import { useTrans } from '../common/view';
import { missingLabel } from '../gauges/missing';
import { lineLabel, metricLabel } from './labels';

/** A line has the same look in every chart. */
const HUES = { namespace: 0, runs: 0, others: 1, server: 2, requested: 7 };

interface IMetricCardProps {
  history: History;
  of: MetricHistory;
  quota: number | null;
  /** Messages that the page shows already. */
  said: string[];
}

/** One metric's chart, or why there is none. */
export function MetricCard({ history, of, quota, said }: IMetricCardProps) {
  const { metric, source, lines, missing, fallback } = of;
  const trans = useTrans();
  const title = metricLabel(trans, metric);
  const drawn = useMemo(
    () => ({
      times: endsOf(history.window),
      series: lines.map(line => ({
        label: lineLabel(trans, line.of),
        values: line.values,
        hue: HUES[line.of]
      })),
      marks: quota === null ? [] : [{ label: trans.__('Quota now'), value: quota }]
    }),
    [trans, history.window, lines, quota]
  );
  const notes = [
    source !== history.source && !missing && trans.__("From Slipway's own samples."),
    missing?.message,
    fallback?.message !== missing?.message && fallback?.message
  ].filter(note => note && !said.includes(note));
  const footer = notes.length > 0 && <div className="jp-slipway-Muted">{notes.join(' ')}</div>;
  return missing && lines.length === 0 ? (
    <figure className="jp-slipway-Card" aria-label={title}>
      <figcaption>
        <strong>{title}</strong>
      </figcaption>
      <div className="jp-slipway-History-blank" data-why={missing.why}>
        <strong>{missingLabel(trans, missing, trans.__('No data'))}</strong>
        {footer}
      </div>
    </figure>
  ) : (
    <TimeChart title={title} unit={metric === 'cpu' ? 'cores' : 'bytes'} {...drawn}>
      {footer}
    </TimeChart>
  );
}
