import React from 'react';
import type { Standing } from '../../contract/usage';
import { useTrans } from '../common/view';
import { missingLabel } from '../gauges/missing';
import { timeLabel } from '../runs/labels';

/** Why figures are missing or old, in one quiet line: a stock account always lacks some. */
export function StandingNote({ of: { missing, staleSince } }: { of: Standing }) {
  const trans = useTrans();
  if (!missing) {
    return null;
  }
  const label = staleSince
    ? trans.__('Stale since %1.', timeLabel(staleSince, Date.now()))
    : trans.__('%1.', missingLabel(trans, missing));
  return (
    <p
      className="jp-slipway-GaugeNote jp-slipway-Muted"
      data-why={staleSince ? 'stale' : missing.why}
      title={missing.message}
    >
      {/* The target picker says at length why the cluster is away. */}
      <strong>{label}</strong> {missing.why !== 'unreachable' && missing.message}
    </p>
  );
}
