import React from 'react';
import type { RunState, StepState } from '../../contract/runs';

export type MarkKind = RunState | StepState | 'warning' | 'error';

const RING = 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13';

/** Each state has its own shape, so that none rests on colour alone. */
const STROKES: Record<MarkKind, string> = {
  pending: `${RING}M8 4.5V8l2.5 1.5`,
  running: 'M8 1.5A6.5 6.5 0 1 1 1.5 8',
  paused: `${RING}M6.5 5.5v5M9.5 5.5v5`,
  succeeded: `${RING}M5 8.2l2 2l4-4.2`,
  failed: `${RING}M5.7 5.7l4.6 4.6M10.3 5.7l-4.6 4.6`,
  cancelled: `${RING}M5 8h6`,
  waiting: RING,
  reused: 'M13.6 11.3A6.5 6.5 0 1 1 14 5.5M14.5 2v3.5H11M5 8.2l2 2l3-3.2',
  skipped: `${RING}M3.5 12.5l9-9`,
  error: `${RING}M8 4.7v4M8 11.2v.1`,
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

/** The same, outside React, for where its meaning is written beside it. */
export function markElement(kind: MarkKind): Element {
  const create = (tag: string) => document.createElementNS('http://www.w3.org/2000/svg', tag);
  const mark = create('svg');
  mark.classList.add('jp-slipway-Mark');
  mark.dataset.kind = kind;
  mark.setAttribute('viewBox', '0 0 16 16');
  mark.setAttribute('aria-hidden', 'true');
  mark.appendChild(create('path')).setAttribute('d', STROKES[kind]);
  return mark;
}
