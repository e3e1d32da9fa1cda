import React, { useMemo } from 'react';
import type { ReplicaUsage, UsageSeries } from '../../contract/run-usage';
import { type Figures, mostOf } from '../../core/run-usage/spans';
import { TimeChart } from '../charts/time-chart';
import { useTrans } from '../common/view';

/** One replica over time, with what it asked for and may have. */
export function UsageCharts({ series, replica }: { series: UsageSeries; replica?: ReplicaUsage }) {
  const trans = useTrans();
  const charts = useMemo(() => {
    const { window, gpus } = series;
    const times = series.cpu.map((_, at) => window.start + at * window.step);
    const mark = (label: string, value?: number | null) => (value ? [{ label, value }] : []);
    const amount = (title: string, resource: 'cpu' | 'memory') => {
      const [request, limit] = [replica?.requests[resource], replica?.limits[resource]];
      return {
        title,
        unit: resource === 'cpu' ? ('cores' as const) : ('bytes' as const),
        series: [{ label: trans.__('Used'), values: series[resource] }],
        marks:
          request === limit
            ? mark(trans.__('Request and limit'), limit)
            : [...mark(trans.__('Request'), request), ...mark(trans.__('Limit'), limit)]
      };
    };
    const ofEach = (pick: (gpu: UsageSeries['gpus'][number]) => Figures) =>
      gpus.map((gpu, at) => ({ label: `${at}: ${gpu.name}`, values: pick(gpu) }));
    const ofGpus = [
      {
        title: trans.__('GPU utilisation'),
        unit: 'ratio' as const,
        series: ofEach(gpu => gpu.utilisation),
        marks: []
      },
      {
        title: trans.__('GPU memory'),
        unit: 'bytes' as const,
        series: ofEach(gpu => gpu.memory),
        marks: mark(trans.__('Capacity'), mostOf(gpus.map(gpu => gpu.memoryTotal)))
      }
    ];
    return [
      amount(trans.__('CPU'), 'cpu'),
      amount(trans.__('Memory'), 'memory'),
      ...(gpus.length ? ofGpus : [])
    ].map(chart => ({ ...chart, times }));
  }, [series, replica, trans]);
  return (
    <div className="jp-slipway-Cards">
      {charts.map(chart => (
        <TimeChart key={chart.title} {...chart} />
      ))}
    </div>
  );
}
