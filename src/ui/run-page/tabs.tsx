import React from 'react';
import type { RunEvent } from '../../contract/records';
import type { RunDetail, StepDetail } from '../../contract/runs';
import { typedForm } from '../../core/plan/parameters';
import { bySecond } from '../../core/kubernetes/events';
import { Empty } from '../common/controls';
import { Facts } from '../common/facts';
import { HeadedTable } from '../common/headed-table';
import { useTrans } from '../common/view';
import { hasPods, homeLabel } from '../runs/labels';

export function Metrics({ run, steps }: { run: RunDetail; steps: StepDetail[] }) {
  const trans = useTrans();
  const hasSteps = run.steps.length > 1;
  return (
    <HeadedTable heads={[trans.__('Metric'), hasSteps && trans.__('Step'), trans.__('Value')]}>
      {steps.flatMap(step =>
        Object.entries(step.metrics).map(([name, value]) => (
          <tr key={`${step.name} ${name}`}>
            <td>{name}</td>
            {hasSteps && <td>{step.name}</td>}
            <td className="jp-mod-wide">{value}</td>
          </tr>
        ))
      )}
    </HeadedTable>
  );
}

/** The whole of a run of several steps shows when each began and ended; one step, its own events. */
export function RunEvents({ run, steps }: { run: RunDetail; steps: StepDetail[] }) {
  const trans = useTrans();
  const ours = (time: number | null, reason: string, message = '') =>
    time ? [{ time, reason, message, warning: false }] : [];
  const events = [
    ...ours(run.created, trans.__('Submitted')),
    ...(steps.length === 1 ? run.events : []),
    ...steps.flatMap(({ name, started, finished, reusedFrom }) => {
      const about = steps.length > 1 ? name : '';
      return reusedFrom
        ? ours(finished, trans.__('Step reused'), about)
        : [
            ...ours(started, trans.__('Step started'), about),
            ...ours(finished, trans.__('Step ended'), about)
          ];
    })
  ];
  events.sort(bySecond);
  return <Events events={events} />;
}

export function Events({ events }: { events: RunEvent[] }) {
  const trans = useTrans();
  if (events.length === 0) {
    return (
      <Empty>{trans.__('There are no events. Kubernetes keeps them for about an hour.')}</Empty>
    );
  }
  return (
    <HeadedTable heads={[trans.__('Time'), trans.__('Event'), trans.__('Message')]}>
      {events.map(({ time, reason, message, warning }, index) => (
        <tr key={index}>
          <td>{new Date(time).toLocaleTimeString()}</td>
          <td className={warning ? 'jp-slipway-Problem' : undefined}>
            {warning ? trans.__('Warning: %1', reason) : reason}
          </td>
          <td className="jp-mod-wide">{message}</td>
        </tr>
      ))}
    </HeadedTable>
  );
}

export function Details({ run, steps }: { run: RunDetail; steps: StepDetail[] }) {
  const trans = useTrans();
  const { image, cpu, memory, gpus } = run.compute;
  const { placement } = run;
  const onCluster = hasPods(run);
  const ofStep: [string, string | null | false][] = [
    [trans.__('Waits for'), steps[0].after.join(', ')],
    [trans.__('Attempts'), steps[0].attempts > 1 && String(steps[0].attempts)],
    [trans.__('Burst target'), placement?.target ?? steps[0].burst ?? null],
    [trans.__('Chosen because'), placement?.why ?? null],
    [trans.__('Server'), placement?.server ?? null],
    [trans.__('Namespace'), placement?.namespace ?? null],
    [trans.__('Image'), onCluster && image],
    [trans.__('CPU'), onCluster && cpu],
    [trans.__('Memory'), onCluster && memory],
    [trans.__('GPUs'), onCluster && gpus],
    [onCluster ? trans.__('Pod') : trans.__('Machine'), run.host],
    [trans.__('Python'), run.python]
  ];
  return (
    <Facts
      rows={[
        [trans.__('Run'), run.id],
        [trans.__('Notebook'), run.path ?? run.source],
        ...Object.entries(run.parameters).map(([name, json]): [string, string] => [
          trans.__('Parameter %1', name),
          typedForm(json) || '""'
        ]),
        ...(steps.length === 1 ? ofStep : []),
        [trans.__('Home'), run.steps.some(({ burst }) => burst) && homeLabel(trans, run)],
        [trans.__('Store'), run.store]
      ]}
    />
  );
}
