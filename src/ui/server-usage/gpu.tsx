import React from 'react';
import type { ServerGpu } from '../../contract/readings';
import { formatMemory, formatMemoryShare, formatNumber } from '../../core/usage/format';
import { useTrans } from '../common/view';
import { Gauge } from '../gauges/gauge';
import { Sparkline } from '../gauges/sparkline';

/** Cards slow down to stay below about this. */
const HOT_CELSIUS = 100;

export function GpuGauges(props: { gpu: ServerGpu; index: number; isPod: boolean }) {
  const { gpu, index, isPod } = props;
  const { memoryTotal, powerLimit } = gpu;
  const trans = useTrans();
  const watts = (amount: number) => formatNumber(amount, 0);
  const figures = [
    {
      key: 'utilisation',
      name: trans.__('Utilisation'),
      top: 1,
      format: (share: number) => trans.__('%1%', Math.round(share * 100))
    },
    {
      key: 'memory',
      name: trans.__('Memory'),
      top: memoryTotal,
      format: (used: number) =>
        memoryTotal === null ? formatMemory(used) : formatMemoryShare(used, memoryTotal)
    },
    {
      key: 'temperature',
      name: trans.__('Temperature'),
      top: HOT_CELSIUS,
      format: (degrees: number) => trans.__('%1 °C', degrees)
    },
    {
      key: 'power',
      name: trans.__('Power'),
      top: powerLimit,
      format: (drawn: number) =>
        powerLimit === null
          ? trans.__('%1 W', watts(drawn))
          : trans.__('%1 / %2 W', watts(drawn), watts(powerLimit))
    }
  ] as const;
  const title = trans.__('GPU %1: %2', index, gpu.name);
  return (
    <div className="jp-slipway-ServerGpu" role="group" aria-label={title}>
      <span className="jp-slipway-ServerGpu-name">{title}</span>
      {isPod && !gpu.isHeld && (
        <span className="jp-slipway-Muted">
          {trans.__('On this node, but not known to be reserved for this server.')}
        </span>
      )}
      {figures.map(({ key, name, top, format }) => {
        const figure = gpu[key];
        return (
          <Gauge
            key={key}
            name={name}
            text={figure === null ? trans.__('Not reported') : format(figure)}
          >
            <Sparkline values={gpu.recent[key]} top={top} />
          </Gauge>
        );
      })}
    </div>
  );
}
