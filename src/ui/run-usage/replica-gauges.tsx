import React from 'react';
import type { ReplicaUsage } from '../../contract/run-usage';
import { sumOf } from '../../core/run-usage/spans';
import { formatMemory, formatMemoryShare, formatNumber } from '../../core/usage/format';
import { useTrans } from '../common/view';
import { Gauge } from '../gauges/gauge';
import { Meter } from '../gauges/meter';
import { coresLabel, figureLabel, percentLabel, samplingLabel } from './labels';

interface IRow {
  name: string;
  used: number | null;
  limit: number | null;
  format(used: number): string;
  title?: string;
  isFullFine?: boolean;
}

/** What one replica uses now. Its GPUs are shown together. */
export function ReplicaGauges({ replica }: { replica: ReplicaUsage }) {
  const trans = useTrans();
  const { name, state, latest, limits, gpusMissing } = replica;
  const note = samplingLabel(trans, replica, true);
  const rows: IRow[] = [];
  if (latest && state !== 'ended') {
    const { cpu, memory, gpus } = latest;
    const memoryRow = (name: string, used: number | null, limit: number | null): IRow => ({
      ...{ name, used, limit },
      format: bytes => (limit ? formatMemoryShare(bytes, limit) : formatMemory(bytes))
    });
    const cores = (used: number) =>
      limits.cpu
        ? `${formatNumber(used)} / ${coresLabel(trans, limits.cpu)}`
        : coresLabel(trans, used);
    rows.push(
      { name: trans.__('CPU'), used: cpu, limit: limits.cpu, format: cores },
      memoryRow(trans.__('Memory'), memory, limits.memory)
    );
    if (gpus.length) {
      const load = sumOf(gpus.map(({ utilisation }) => utilisation));
      const each = gpus.map(
        gpu => `${gpu.name}: ${figureLabel(trans, gpu.utilisation, percentLabel)}`
      );
      rows.push(
        {
          name: trans._n('GPU', '%1 GPUs', gpus.length),
          used: load && load / gpus.length,
          limit: 1,
          isFullFine: true,
          format: percentLabel,
          title: each.join('\n')
        },
        memoryRow(
          trans.__('GPU memory'),
          sumOf(gpus.map(gpu => gpu.memory)),
          sumOf(gpus.map(gpu => gpu.memoryTotal))
        )
      );
    }
  }
  return (
    <div className="jp-slipway-ReplicaGauges" data-replica={name} data-state={state}>
      {(name || note) && (
        <div className="jp-slipway-Muted">{[name, note].filter(Boolean).join(' · ')}</div>
      )}
      {rows.map(({ name, used, limit, format, title, isFullFine }) => {
        const text = figureLabel(trans, used, format);
        return (
          <Gauge key={name} {...{ name, text, title }}>
            {(limit !== null || used === null) && (
              <Meter
                label={name}
                {...{ text, used, limit, isFullFine }}
                stale={state === 'stale'}
              />
            )}
          </Gauge>
        );
      })}
      {gpusMissing && state !== 'ended' && (
        <div className="jp-slipway-Muted">{gpusMissing.message}</div>
      )}
    </div>
  );
}
