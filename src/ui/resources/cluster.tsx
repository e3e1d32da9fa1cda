import React from 'react';
import type { GpuModel, Queue, Resources } from '../../contract/resources';
import { useTrans } from '../common/view';
import { Gauge } from '../gauges/gauge';
import { Meter } from '../gauges/meter';
import { useIsStale } from './hooks';
import { amountLabel, resourceLabel } from './labels';
import { StandingNote } from './standing';

export function FreeGpus({ gpus }: { gpus: Resources['gpus'] }) {
  const trans = useTrans();
  const isStale = useIsStale(gpus);
  return (
    <>
      {gpus.models.map(model => (
        <ModelGauge key={`${model.model} ${model.resource}`} model={model} isStale={isStale} />
      ))}
      <StandingNote of={gpus} />
      {gpus.models.length === 0 && !gpus.missing && (
        <p className="jp-slipway-GaugeNote jp-slipway-Muted">
          {trans.__('No node has a GPU now.')}
        </p>
      )}
    </>
  );
}

function ModelGauge({ model, isStale }: { model: GpuModel; isStale: boolean }) {
  const trans = useTrans();
  const { total, free, freeOnOneNode, unavailable, resource } = model;
  const text =
    free === null ? trans.__('Unknown of %1', total) : trans.__('%1 of %2 free', free, total);
  const notes = [
    model.model !== resource && !resource.endsWith('/gpu') && resource,
    freeOnOneNode !== free && trans.__('At most %1 on one node', freeOnOneNode),
    unavailable > 0 && trans.__('%1 more on nodes that take no pods', unavailable)
  ].filter(Boolean);
  const used = free === null ? null : total - free;
  return (
    <Gauge name={model.model} text={isStale ? trans.__('%1 (stale)', text) : text}>
      <Meter label={model.model} text={text} used={used} limit={total} stale={isStale} />
      {notes.length > 0 && <span className="jp-slipway-Muted">{notes.join(' · ')}</span>}
    </Gauge>
  );
}

export function Queues({ queues }: { queues: Resources['queues'] }) {
  const trans = useTrans();
  return (
    <>
      {queues.queues.map(queue => (
        <QueueRow key={queue.name} queue={queue} />
      ))}
      <StandingNote of={queues} />
      {queues.queues.length === 0 && !queues.missing && (
        <p className="jp-slipway-GaugeNote jp-slipway-Muted">
          {trans.__('The namespace has no queue.')}
        </p>
      )}
    </>
  );
}

function QueueRow({ queue: { name, pending, admitted, halted, usage, held } }: { queue: Queue }) {
  const trans = useTrans();
  const text =
    pending === null ? trans.__('Unknown') : trans.__('%1 waiting, %2 admitted', pending, admitted);
  const inUse = usage
    .filter(({ amount }) => amount > 0)
    .map(one => `${resourceLabel(trans, one.resource)} ${amountLabel(one.resource, one.amount)}`);
  const notes = [
    halted !== null && trans.__('It admits nothing: %1', halted),
    inUse.length > 0 && trans.__('In use: %1', inUse.join(', ')),
    held.length > 0 && trans.__('Held, oldest first: %1', held.join(', '))
  ];
  return (
    <Gauge name={name} text={text}>
      {notes.filter(Boolean).map((note, at) => (
        <span key={at} className="jp-slipway-Muted">
          {note}
        </span>
      ))}
    </Gauge>
  );
}
