import React from 'react';
import type { RunDetail } from '../../contract/runs';
import { useTrans } from '../common/view';

/** Where the step that the run's details are about was sent, and why if Slipway chose. */
export function PlacementFacts({ run: { placement, steps, step } }: { run: RunDetail }) {
  const trans = useTrans();
  if (!placement) {
    return null;
  }
  const { target, namespace, server, why } = placement;
  return (
    <div className="jp-slipway-Placement">
      {steps.length > 1 && <strong>{step}: </strong>}
      {trans.__('Sent to %1, namespace %2 at %3.', target, namespace, server)} {why}
    </div>
  );
}
