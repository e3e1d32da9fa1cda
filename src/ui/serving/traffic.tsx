import React, { useMemo, useState } from 'react';
import type { Traffic } from '../../contract/serving';
import { endsOf, LEAST_STEP_MS } from '../../core/history/window';
import { TimeChart } from '../charts/time-chart';
import { Empty } from '../common/controls';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useTrans, useWorkbench } from '../common/view';
import { HOUR, PeriodField } from '../history/period-field';

export function TrafficTab({ name }: { name: string }) {
  const { client, lab } = useWorkbench();
  const [seconds, setSeconds] = useState(HOUR);
  const read = useMemo(
    () => () => client.call('modelTraffic', { name, seconds }),
    [client, name, seconds]
  );
  const { value, problem } = usePolled(read, Math.max(LEAST_STEP_MS, seconds * 4));
  return (
    <div className="jp-slipway-Traffic">
      <PeriodField seconds={seconds} onChange={setSeconds} />
      <Trouble message={problem?.message} stale={value !== null} />
      {value?.source ? (
        <Charts traffic={value} source={value.source} />
      ) : (
        !problem && <Empty>{value?.missing?.message ?? lab.trans.__('Loading…')}</Empty>
      )}
    </div>
  );
}

function Charts({ traffic, source }: { traffic: Traffic; source: NonNullable<Traffic['source']> }) {
  const trans = useTrans();
  const [rates, latencies] = useMemo(() => {
    const chart = (lines: [string, Traffic['requests']][]) => ({
      times: endsOf(traffic.window),
      series: lines.flatMap(([label, values]) => (values.length ? { label, values } : [])),
      marks: [],
      unit: 'number' as const
    });
    return [
      chart([
        [trans.__('All'), traffic.requests],
        [trans.__('Errors'), traffic.errors]
      ]),
      chart([
        [trans.__('Median'), traffic.median],
        [trans.__('95th percentile'), traffic.slow]
      ])
    ];
  }, [trans, traffic]);
  const counter = {
    knative: trans.__('As Knative counted them, which sees no test requests.'),
    istio: trans.__('As Istio counted them, which sees no test requests.'),
    runtime: trans.__('As the runtime counted them. Latency is that of the prediction alone.')
  }[source];
  return (
    <>
      <div className="jp-slipway-Cards">
        <TimeChart title={trans.__('Requests per second')} {...rates} />
        <TimeChart title={trans.__('Latency in milliseconds')} {...latencies} />
      </div>
      <div className="jp-slipway-Muted">{counter}</div>
    </>
  );
}
