import React from 'react';
import type { Replica } from '../../contract/training';
import { Empty, LinkButton } from '../common/controls';
import { HeadedTable } from '../common/headed-table';
import { Mark } from '../common/mark';
import { useTrans } from '../common/view';
import { stateLabel } from '../runs/labels';

interface IReplicasProps {
  replicas: Replica[];
  /** They may yet be created. */
  mayCome: boolean;
  /** Show a replica's log, or that of one of its ranks. */
  onOpen(replica: Replica, rank?: number): void;
}

export function Replicas({ replicas, mayCome, onOpen }: IReplicasProps) {
  const trans = useTrans();
  if (replicas.length === 0) {
    return (
      <Empty>
        {mayCome ? trans.__('No replica has started yet.') : trans.__('No replicas are known.')}
      </Empty>
    );
  }
  const hasRanks = replicas.some(({ ranks }) => ranks.length);
  const hasPods = replicas.some(({ pod }) => pod);
  return (
    <HeadedTable
      className="jp-slipway-Replicas"
      heads={[
        trans.__('Replica'),
        trans.__('State'),
        trans.__('Restarts'),
        hasRanks && trans.__('Ranks'),
        hasPods && trans.__('Pod'),
        trans.__('Node'),
        trans.__('Reason')
      ]}
    >
      {replicas.map(replica => {
        const { name, state, restarts, ranks, pod, node, reason } = replica;
        return (
          <tr key={name} data-state={state}>
            <th scope="row">
              <LinkButton title={trans.__('Show its log')} onClick={() => onOpen(replica)}>
                {name}
              </LinkButton>
            </th>
            <td>
              <span className="jp-slipway-RunPage-facts">
                <Mark kind={state === 'stopped' ? 'cancelled' : state} />
                {state === 'stopped' ? trans.__('Stopped') : stateLabel(trans, state)}
              </span>
            </td>
            <td>{restarts}</td>
            {hasRanks && (
              <td>
                <span className="jp-slipway-Ranks">
                  {ranks.map(rank => (
                    <LinkButton
                      key={rank}
                      aria-label={trans.__('Log of rank %1', rank)}
                      onClick={() => onOpen(replica, rank)}
                    >
                      {rank}
                    </LinkButton>
                  ))}
                </span>
              </td>
            )}
            {hasPods && <td>{pod ?? '–'}</td>}
            <td>{node ?? '–'}</td>
            <td className="jp-mod-wide">{reason}</td>
          </tr>
        );
      })}
    </HeadedTable>
  );
}
