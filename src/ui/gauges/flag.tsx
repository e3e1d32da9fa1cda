import React, { type ReactNode } from 'react';
import type { Flag } from '../../contract/usage';
import { formatMemoryShare } from '../../core/usage/format';
import { Mark } from '../common/mark';
import { useTrans } from '../common/view';

/** Words one flag. Its children are what can be done about it. */
export function FlagNotice({ flag, children }: { flag: Flag; children?: ReactNode }) {
  const trans = useTrans();
  return (
    <div className="jp-slipway-Flag" data-flag={flag.kind} role="status">
      <Mark kind="warning" />
      <span>
        {flag.kind === 'idle-gpu'
          ? trans._n(
              '%1 GPU is held, but has been idle since %2.',
              '%1 GPUs are held, but have been idle since %2.',
              flag.gpus,
              momentLabel(flag.since)
            )
          : trans.__('Memory is close to its limit: %1.', formatMemoryShare(flag.used, flag.limit))}
      </span>
      {children}
    </div>
  );
}

function momentLabel(time: number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : ({ month: 'short', day: 'numeric' } as const);
  return date.toLocaleString([], { ...day, hour: 'numeric', minute: '2-digit' });
}
