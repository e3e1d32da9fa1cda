import React, { useMemo } from 'react';
import type { History as Answer } from '../../contract/history';
import { Line } from '../../contract/usage';
import { Notice } from '../common/controls';
import { useModel } from '../common/model';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useTrans, useWorkbench } from '../common/view';
import { metricLabel, sourceLabel } from './labels';
import { MetricCard } from './metric-card';

const LEAST_PAUSE_MS = 15_000;
const MOST_PAUSE_MS = 300_000;
const POLLS_PER_PERIOD = 240;

interface IHistoryProps {
  seconds: number;
  /** The hard limits of today, in cores and bytes. */
  quota: { cpu: number | null; memory: number | null };
}

/** CPU, memory and GPU memory over the last `seconds`. */
export function History({ seconds, quota }: IHistoryProps) {
  const { client, connection } = useWorkbench();
  const { connection: known, lost } = useModel(connection);
  // It waits until the earlier choice of a cluster is taken up, and starts afresh with another.
  const place = known && JSON.stringify(known.chosen);
  const read = useMemo(
    () => (place ? () => client.call('history', { seconds }) : null),
    [client, seconds, place]
  );
  const pause = Math.max((seconds * 1000) / POLLS_PER_PERIOD, LEAST_PAUSE_MS);
  const polled = usePolled(read, Math.min(pause, MOST_PAUSE_MS));
  const { value } = polled;
  const problem = polled.problem ?? lost;
  return (
    <div className="jp-slipway-History" data-source={value?.source} aria-busy={!value && !problem}>
      <Trouble message={problem?.message} stale={value !== null} />
      {value ? <Charts history={value} quota={quota} /> : !problem && <Loading />}
    </div>
  );
}

function Charts({ history, quota }: { history: Answer } & Pick<IHistoryProps, 'quota'>) {
  const trans = useTrans();
  const { source, metrics, runsMissing } = history;
  // What holds for all charts is said once.
  const fallback = source === 'samples' ? metrics[0].fallback : null;
  const said = [fallback, runsMissing].flatMap(missing => missing?.message ?? []);
  return (
    <>
      {fallback && <Notice kind="warning">{fallback.message}</Notice>}
      {runsMissing && (
        <Notice kind="warning">
          <strong>{trans.__("Slipway's runs are left out.")}</strong> {runsMissing.message}
        </Notice>
      )}
      <div className="jp-slipway-Cards">
        {metrics.map(one => (
          <MetricCard
            key={one.metric}
            history={history}
            of={one}
            quota={one.metric === 'gpuMemory' ? null : quota[one.metric]}
            said={said}
          />
        ))}
      </div>
      <div className="jp-slipway-Muted ">{sourceLabel(trans, history)}</div>
    </>
  );
}

/** It takes the charts' place, so that the page does not jump. */
function Loading() {
  const trans = useTrans();
  return (
    <div className="jp-slipway-Cards">
      {Line.shape.metric.options.map(metric => (
        <div key={metric} className="jp-slipway-Card">
          <strong>{metricLabel(trans, metric)}</strong>
          <div className="jp-slipway-History-blank jp-slipway-Muted">{trans.__('Loading…')}</div>
        </div>
      ))}
    </div>
  );
}
