import React, { useMemo } from 'react';
import type { Component } from '../../contract/resources';
import { Empty } from '../common/controls';
import { Mark, type MarkKind } from '../common/mark';
import { usePolled } from '../common/polled';
import { useWorkbench } from '../common/view';

const POLL_MS = 60_000;

/** The platform's health, as far as the account can see. */
export function Components() {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const read = useMemo(() => () => client.call('components', {}), [client]);
  const { value, problem } = usePolled(read, POLL_MS);
  if (!value) {
    return <Empty>{problem ? trans.__('They cannot be asked now.') : trans.__('Loading…')}</Empty>;
  }
  const looks: Record<Component['status'], [MarkKind, string]> = {
    healthy: ['succeeded', trans.__('Healthy')],
    degraded: ['warning', trans.__('Degraded')],
    down: ['failed', trans.__('Down')],
    installed: ['waiting', trans.__('Installed; health cannot be seen')],
    absent: ['skipped', trans.__('Not installed')],
    unknown: ['warning', trans.__('Unknown')]
  };
  return (
    <ul className="jp-slipway-Dashboard-list">
      {value.map(({ name, status, detail }) => {
        const [mark, label] = looks[status];
        return (
          <li key={name} data-status={status} title={detail}>
            <Mark kind={mark} />
            <span>{name}</span>
            <span className="jp-slipway-Muted">
              {problem ? trans.__('%1 (stale)', label) : label}
            </span>
            {(mark === 'warning' || mark === 'failed') && (
              <p className="jp-slipway-Muted">{detail}</p>
            )}
          </li>
        );
      })}
    </ul>
  );
}
