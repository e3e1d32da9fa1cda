import React from 'react';
import type { Work } from '../../contract/resources';
import { Empty } from '../common/controls';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { useWorkbench } from '../common/view';
import { ownerKindLabel } from '../resources/labels';
import { OwnerName } from '../resources/owners';
import { stateLabel, timeLabel } from '../runs/labels';

const MOST_SHOWN = 10;

/** The user's runs among the namespace's other work, newest first. */
export function RecentWork({ recent }: { recent?: Work[] }) {
  const { runs: model, lab } = useWorkbench();
  const { trans } = lab;
  const runs = [...(useModel(model).runs?.values() ?? [])];
  if (!recent) {
    return <Empty>{trans.__('Loading…')}</Empty>;
  }
  const isOwn = ({ name }: Work) => runs.some(run => run.pipelineRun === name);
  const all = [
    ...runs.map(({ id, state, created }): Work => ({
      kind: 'run',
      title: '',
      name: id,
      state,
      created
    })),
    ...recent.filter(work => !isOwn(work))
  ].sort((a, b) => b.created - a.created);
  if (all.length === 0) {
    return <Empty>{trans.__('Nothing has run here yet.')}</Empty>;
  }
  return (
    <ul className="jp-slipway-Dashboard-list">
      {all.slice(0, MOST_SHOWN).map(work => (
        <li key={`${work.title}/${work.name}`}>
          <Mark kind={work.state} />
          <OwnerName owner={work} />
          <span className="jp-slipway-Muted">
            {[
              ownerKindLabel(trans, work),
              work.kind === 'notebook' && work.state === 'paused'
                ? trans.__('Stopped')
                : stateLabel(trans, work.state),
              timeLabel(work.created, Date.now())
            ].join(' · ')}
          </span>
        </li>
      ))}
    </ul>
  );
}
