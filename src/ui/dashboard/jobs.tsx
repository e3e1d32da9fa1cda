import React from 'react';
import type { Dashboard, Tally } from '../../contract/resources';
import { tallyOf } from '../../core/resources/work';
import { Empty } from '../common/controls';
import { HeadedTable } from '../common/headed-table';
import { useModel } from '../common/model';
import { useWorkbench } from '../common/view';
import { missingLabel } from '../gauges/missing';

/** Jobs by kind, and Slipway's own runs, which outlast their jobs. */
export function JobTallies({ jobs, seconds }: { jobs?: Dashboard['jobs']; seconds: number }) {
  const { runs: model, lab } = useWorkbench();
  const { trans } = lab;
  const { runs, more, problem, problems } = useModel(model);
  if (!jobs || !(runs ?? problem)) {
    return <Empty>{trans.__('Loading…')}</Empty>;
  }
  const since = Date.now() - seconds * 1000;
  const all = [...(runs?.values() ?? [])];
  const isCut = more && all.every(({ created }) => created >= since);
  const columns: [keyof Tally, string][] = [
    ['created', trans.__('Created')],
    ['waiting', trans.__('Waiting')],
    ['running', trans.__('Running')],
    ['completed', trans.__('Completed')],
    ['failed', trans.__('Failed')]
  ];
  const unread = problem ?? problems.at(0)?.message;
  const cells = (tally: Tally) => columns.map(([key]) => <td key={key}>{tally[key]}</td>);
  const instead = (text: string) => (
    <td colSpan={columns.length} className="jp-slipway-Muted">
      {text}
    </td>
  );
  return (
    <>
      <HeadedTable
        className="jp-slipway-Tallies"
        heads={[trans.__('Kind'), ...columns.map(([, label]) => label)]}
      >
        {jobs.map(({ kind, title, tally, missing, staleSince }) => (
          <tr key={kind} data-kind={kind} title={missing?.message}>
            <th scope="row">{staleSince ? trans.__('%1 (stale)', title) : title}</th>
            {missing && !staleSince ? instead(missingLabel(trans, missing)) : cells(tally)}
          </tr>
        ))}
        <tr data-kind="run" title={unread}>
          <th scope="row">
            {isCut ? trans.__('Your newest %1 runs', all.length) : trans.__('Your runs')}
          </th>
          {unread ? instead(trans.__('Not all can be read')) : cells(tallyOf(all, since))}
        </tr>
      </HeadedTable>
      {jobs.length > 0 && (
        <p className="jp-slipway-Muted">
          {trans.__(
            'Waiting and running are as of now; what is paused or cancelled counts only as created. Jobs that were deleted or cleaned up are not counted, but your runs are, on every target.'
          )}
        </p>
      )}
    </>
  );
}
