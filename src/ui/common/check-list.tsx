import React from 'react';
import type { Check } from '../../contract/connection';
import { Mark, type MarkKind } from './mark';
import { useTrans } from './view';

export function CheckList({ checks, busy }: { checks: Check[]; busy: boolean }) {
  const trans = useTrans();
  const marks: Record<Check['status'], [MarkKind, string]> = {
    ok: ['succeeded', trans.__('Fine')],
    warning: ['warning', trans.__('Warning')],
    failed: ['failed', trans.__('Failed')],
    skipped: ['cancelled', trans.__('Not checked')]
  };
  return (
    <ul className="jp-slipway-Checks" aria-busy={busy}>
      {checks.map(({ name, status, detail, fix }, at) => (
        <li key={at} data-status={status}>
          <Mark kind={marks[status][0]} label={marks[status][1]} />
          <div>
            <strong>{name}</strong>
            <div className="jp-slipway-Muted">{detail}</div>
            {fix && <div>{fix}</div>}
          </div>
        </li>
      ))}
    </ul>
  );
}
