import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import type { RunDetail, StepDetail } from '../../contract/runs';
import { formatDuration } from '../../core/format';
import { LinkButton } from '../common/controls';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { useNow } from '../common/now';
import { useTrans, useWorkbench } from '../common/view';
import { Graph } from '../graph/graph';
import { stateLabel, timeLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';

interface IStepsProps {
  run: RunDetail;
  /** Null for the whole run. */
  chosen: string | null;
  onChoose(name: string | null): void;
}

export function RunSteps({ run, chosen, onChoose }: IStepsProps) {
  const trans = useTrans();
  const { runs } = useModel(useWorkbench().runs);
  const now = useNow(run.state === 'running');
  // The Runs list tells runs apart by their times, and an id is too long for a row.
  const whence = (id: string) => {
    const created = runs?.get(id)?.created;
    return created ? timeLabel(created, now) : id;
  };
  const done = run.steps.filter(({ state }) => state === 'succeeded' || state === 'reused');
  const steps = run.steps.map(step => ({
    name: step.name,
    after: step.after,
    state: step.state,
    burst: step.burst,
    caption: step.reusedFrom
      ? trans.__('Reused from %1', whence(step.reusedFrom))
      : progressLabel(trans, step, now),
    tooltip: step.reusedFrom
      ? trans.__('Reused from %1', step.reusedFrom)
      : (step.reason ?? undefined)
  }));
  return (
    <nav aria-label={trans.__('Steps')}>
      <button
        type="button"
        className="jp-slipway-AllSteps"
        aria-pressed={chosen === null}
        onClick={() => onChoose(null)}
      >
        {trans.__('All steps')}{' '}
        <span className="jp-slipway-Muted">
          {trans.__('%1 of %2 done', done.length, run.steps.length)}
        </span>
      </button>
      <Graph steps={steps} selected={chosen} onSelect={onChoose} />
    </nav>
  );
}

/** The chosen step, and its reason unless the run's own says the same. */
export function StepHeader({ run, step }: { run: RunDetail; step: StepDetail }) {
  const { app, trans } = useWorkbench().lab;
  const now = useNow(step.state === 'running');
  const { name, state, reason, reusedFrom } = step;
  return (
    <header>
      <div className="jp-slipway-RunPage-facts">
        <Mark kind={state} />
        <h3>{name}</h3>
        {reusedFrom ? (
          <LinkButton onClick={() => app.commands.execute(CommandIDs.openRun, { id: reusedFrom })}>
            {trans.__('Reused from %1', reusedFrom)}
          </LinkButton>
        ) : (
          <span className="jp-slipway-Muted">{progressLabel(trans, step, now)}</span>
        )}
      </div>
      {reason && !run.reason?.includes(reason) && <div className="jp-slipway-Muted">{reason}</div>}
    </header>
  );
}

function progressLabel(trans: TranslationBundle, step: StepDetail, now: number): string {
  const { state, started, finished, attempts } = step;
  const end = state === 'running' ? now : finished;
  return [
    stateLabel(trans, state),
    started && end && formatDuration(end - started),
    attempts > 1 && trans.__('attempt %1', attempts)
  ]
    .filter(Boolean)
    .join(' · ');
}
