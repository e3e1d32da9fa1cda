import React from 'react';
import type { RunState } from '../../contract/runs';

export type MarkKind = RunState | 'warning';

const RING = 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13';

/** Each state has its own shape, so that none rests on colour alone. */
const STROKES: Record<MarkKind, string> = {
  pending: `${RING}M8 4.5V8l2.5 1.5`,
  running: 'M8 1.5A6.5 6.5 0 1 1 1.5 8',
  paused: `${RING}M6.5 5.5v5M9.5 5.5v5`,
  succeeded: `${RING}M5 8.2l2 2l4-4.2`,
  failed: `${RING}M5.7 5.7l4.6 4.6M10.3 5.7l-4.6 4.6`,
  cancelled: `${RING}M5 8h6`,
  warning: 'M8 2L1.5 13.5h13zM8 6.5v3M8 11.5v.1'
};

export function Mark({ kind, label }: { kind: MarkKind; label?: string }) {
  return (
    <svg
      className="jp-slipway-Mark"
      data-kind={kind}
      viewBox="0 0 16 16"
      role="img"
      aria-label={label}
      aria-hidden={!label}
    >
      <path d={STROKES[kind]} />
    </svg>
  );
}
