import React, { useMemo } from 'react';
import type { QuotaRow } from '../../contract/resources';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { amountLabel, ownerKindLabel } from './labels';
import { OwnerName, StopButton } from './owners';
import { StandingNote } from './standing';

/** One holder may take another's place with no change of the gauge. */
const POLL_MS = 10_000;

/** Who holds what one gauge shows, and who waits for it. */
export function Holders({ row, waiting }: { row: QuotaRow; waiting: number }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const { quota, resource, used } = row;
  const read = useMemo(
    () => () => client.call('holders', { quota: quota ?? undefined, resource }),
    [client, quota, resource]
  );
  const { value, problem } = usePolled(read, POLL_MS, `${used} ${waiting}`);
  const amount = (figure: number) => amountLabel(resource, figure);
  return (
    <div className="jp-slipway-Holders">
      <Trouble message={problem?.message} stale={value !== null} />
      {value && <StandingNote of={{ missing: value.missing, staleSince: null }} />}
      {!value && !problem && <span className="jp-slipway-Muted">{trans.__('Loading…')}</span>}
      {value?.holders.length === 0 && !value.missing && (
        <span className="jp-slipway-Muted">{trans.__('Nothing holds any.')}</span>
      )}
      <ul>
        {value?.holders.map(holder => (
          <li key={`${holder.title}/${holder.name}`}>
            <OwnerName owner={holder} />
            <span>{holder.amount > 0 && amount(holder.amount)}</span>
            <span className="jp-slipway-Muted">
              {[
                ownerKindLabel(trans, holder),
                holder.isSelf && trans.__('this server'),
                holder.pending > 0 && trans.__('%1 in pending pods', amount(holder.pending)),
                holder.waiting > 0 &&
                  (holder.amount
                    ? trans.__('%1 more waiting', amount(holder.waiting))
                    : trans.__('%1 waiting', amount(holder.waiting)))
              ]
                .filter(Boolean)
                .join(' · ')}
            </span>
            <StopButton owner={holder} />
          </li>
        ))}
      </ul>
      {value && value.others > 0 && (
        <span className="jp-slipway-Muted">
          {trans._n('And %1 more.', 'And %1 more.', value.others)}
        </span>
      )}
    </div>
  );
}
