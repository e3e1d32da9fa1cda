import React from 'react';
import { type Dashboard, WorkKind } from '../../contract/resources';
import { useTrans } from '../common/view';
import { missingLabel } from '../gauges/missing';

/** How many of each kind are at work now. */
export function Activity({ activity }: { activity?: Dashboard['activity'] }) {
  const trans = useTrans();
  const names: Record<WorkKind, string> = {
    notebook: trans.__('Active notebook servers'),
    'pipeline-run': trans.__('Active runs on Pipelines'),
    experiment: trans.__('Active Katib experiments'),
    trial: trans.__('Active trials')
  };
  return (
    <dl className="jp-slipway-Tiles">
      {WorkKind.options.map(kind => {
        const found = activity?.find(one => one.kind === kind);
        const missing = found?.staleSince ? null : found?.missing;
        const ofAll = trans.__('of %1', found?.total);
        return (
          <div key={kind} data-kind={kind} title={found?.missing?.message}>
            <dt>{names[kind]}</dt>
            <dd>
              {found && !missing && <strong>{found.active}</strong>}{' '}
              <span className="jp-slipway-Muted">
                {!found
                  ? trans.__('Loading…')
                  : missing
                    ? missingLabel(trans, missing)
                    : found.staleSince
                      ? trans.__('%1 (stale)', ofAll)
                      : ofAll}
              </span>
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
