import React, { useMemo, useState } from 'react';
import type { QuotaRow } from '../../contract/resources';
import { groupBy } from '../../core/group-by';
import { shareOf } from '../../core/resources/gauges';
import { Empty } from '../common/controls';
import { useModel } from '../common/model';
import { usePolled } from '../common/polled';
import { useTrans, useWorkbench } from '../common/view';
import { Gauge } from '../gauges/gauge';
import { Meter } from '../gauges/meter';
import { Holders } from './holders';
import { useIsStale, useTopic } from './hooks';
import { amountLabel, resourceLabel, usedLabel } from './labels';
import { StandingNote } from './standing';

/** A gauge for each quota; with none, the requests in use. */
export function QuotaGauges() {
  const { client, resources: model, lab } = useWorkbench();
  const { trans } = lab;
  useTopic('resources');
  const { quota, resources, edited } = useModel(model);
  const hasQuota = Boolean(quota?.rows.length);
  const shown = hasQuota ? quota : resources?.requests;
  const isStale = useIsStale(shown);
  const readShare = useMemo(
    () => edited && (() => client.call('share', edited.draft).catch(() => [])),
    [client, edited]
  );
  const limits = quota?.rows.map(row => `${row.quota} ${row.resource}`).join();
  // The form itself says why a draft cannot be run.
  const { value: adding } = usePolled(readShare, null, limits);
  if (!quota || !shown) {
    return <Empty>{trans.__('Loading…')}</Empty>;
  }
  const groups = [...groupBy(shown.rows, row => row.quota)].sort(
    ([, [a]], [, [b]]) => a.scopes.length - b.scopes.length
  );
  return (
    <div className="jp-slipway-Quota">
      <StandingNote of={quota} />
      {!hasQuota && !(quota.missing && shown.missing) && (
        <p className="jp-slipway-GaugeNote jp-slipway-Muted">
          {quota.missing
            ? trans.__('These are the requests in use.')
            : trans.__('The namespace has no quota. These are the requests in use.')}
        </p>
      )}
      {groups.map(([name, rows]) => (
        <div key={name} role="group" aria-label={name ?? trans.__('Requests in use')}>
          {(groups.length > 1 || rows[0].scopes.length > 0) && (
            <p className="jp-slipway-Quota-name">
              {name}{' '}
              <span className="jp-slipway-Muted">
                {rows[0].scopes.length > 0 && trans.__('Only for: %1', rows[0].scopes.join(', '))}
              </span>
            </p>
          )}
          {rows.map(row => (
            <QuotaGauge
              key={row.resource}
              row={row}
              waiting={shareOf(resources?.waiting.shares, row)}
              adding={shareOf(adding, row)}
              adder={edited?.name ?? ''}
              isStale={isStale}
            />
          ))}
        </div>
      ))}
      {!hasQuota && shown.missing?.why !== quota.missing?.why && <StandingNote of={shown} />}
      {resources?.waiting.missing?.why === 'forbidden' && !shown.missing && (
        <p className="jp-slipway-GaugeNote jp-slipway-Muted" data-why="forbidden">
          {trans.__('More may be waiting.')} {resources.waiting.missing.message}
        </p>
      )}
    </div>
  );
}

interface IQuotaGaugeProps {
  row: QuotaRow;
  waiting: number;
  adding: number;
  /** The name of the job that is being edited. */
  adder: string;
  isStale: boolean;
}

function QuotaGauge({ row, waiting, adding, adder, isStale }: IQuotaGaugeProps) {
  const trans = useTrans();
  const [isOpen, setOpen] = useState(false);
  const { resource, used, hard, inert } = row;
  const name = resourceLabel(trans, resource);
  const text = usedLabel(trans, row);
  const shownText = isStale ? trans.__('%1 (stale)', text) : text;
  const added = amountLabel(resource, adding);
  const isOver = used !== null && hard !== null && used + adding > hard + Number.EPSILON * hard;
  const notes = [
    inert && trans.__('Kubernetes counts nothing against %1.', resource),
    !inert && used === null && hard !== null && trans.__('Not counted yet'),
    waiting > 0 && trans.__('%1 waiting', amountLabel(resource, waiting)),
    adding > 0 &&
      (isOver
        ? trans.__('%1 would add %2: too much', adder, added)
        : trans.__('%1 would add %2', adder, added))
  ].filter(Boolean);
  return (
    <div className="jp-slipway-QuotaGauge" data-resource={resource}>
      <button
        type="button"
        aria-expanded={isOpen}
        aria-label={[name, shownText, ...notes].join(', ')}
        title={trans.__('Show who holds %1', resource)}
        disabled={inert}
        onClick={() => setOpen(!isOpen)}
      >
        <Gauge name={name} text={shownText}>
          {hard !== null && !inert && (
            <Meter label={name} limit={hard} stale={isStale} {...{ text, used, waiting, adding }} />
          )}
          {notes.length > 0 && <span className="jp-slipway-Muted">{notes.join(' · ')}</span>}
        </Gauge>
      </button>
      {isOpen && <Holders row={row} waiting={waiting} />}
    </div>
  );
}
