import type { TranslationBundle } from '@jupyterlab/translation';
import React, { useState } from 'react';
import type { PipelineRunDetail, PipelineStep } from '../../contract/pipelines';
import { formatDuration } from '../../core/format';
import { Empty, Notice } from '../common/controls';
import { Facts } from '../common/facts';
import { Mark } from '../common/mark';
import { useNow } from '../common/now';
import { useTrans } from '../common/view';
import { Graph } from '../graph/graph';
import { TabBar, useTab } from '../common/tab-bar';
import { stateLabel } from '../runs/labels';
import { StepLog, StepPorts } from './step-tabs';

/** The graph of a run that was not made here, beside the whole run's facts or one step's. */
export function RunSteps({ run }: { run: PipelineRunDetail }) {
  const trans = useTrans();
  const now = useNow(run.state === 'running');
  const { steps } = run;
  const [chosen, choose] = useState(
    () => steps.find(({ state }) => state === 'failed')?.id ?? null
  );
  const [tab, setTab] = useTab('log');
  const step = steps.find(({ id }) => id === chosen);
  const done = steps.filter(({ state }) => state === 'succeeded' || state === 'reused');
  const unread = run.metadataProblem && <Notice kind="info">{run.metadataProblem.message}</Notice>;
  return (
    <div className="jp-slipway-Split">
      <nav aria-label={trans.__('Steps')}>
        <button
          type="button"
          className="jp-slipway-AllSteps"
          aria-pressed={!step}
          onClick={() => choose(null)}
        >
          {trans.__('Whole run')}{' '}
          <span className="jp-slipway-Muted">
            {steps.length > 0 && trans.__('%1 of %2 done', done.length, steps.length)}
          </span>
        </button>
        {steps.length === 0 && <Empty>{trans.__('Its steps are not known.')}</Empty>}
        <Graph
          steps={steps.map(one => ({
            name: one.id,
            after: one.after,
            state: one.state ?? undefined,
            caption: progressLabel(trans, one, now),
            tooltip: one.name === one.id ? undefined : one.name
          }))}
          selected={chosen}
          onSelect={choose}
        />
      </nav>
      {step ? (
        <section>
          <header className="jp-slipway-RunPage-facts">
            {step.state && <Mark kind={step.state} />}
            <h3>{step.name}</h3>
            <span className="jp-slipway-Muted">
              {[progressLabel(trans, step, now), step.pod].filter(Boolean).join(' · ')}
            </span>
          </header>
          <TabBar
            chosen={tab}
            onChoose={setTab}
            tabs={[
              {
                key: 'log',
                label: trans.__('Log'),
                content: <StepLog key={step.id} run={run.id} step={step} />
              },
              {
                key: 'io',
                label: trans.__('Inputs and outputs'),
                content: unread ?? <StepPorts step={step} />
              }
            ]}
          />
        </section>
      ) : (
        <section className="jp-slipway-Overview">
          {run.description && <p>{run.description}</p>}
          <Values
            title={trans.__('Parameters')}
            rows={run.parameters.map(({ name, value }) => [
              name,
              value === null ? trans.__('Not set') : value || '""'
            ])}
          />
          {unread ?? (
            <Values
              title={trans.__('Metrics')}
              rows={Object.entries(run.metrics ?? {}).map(([name, n]) => [name, String(n)])}
            />
          )}
          {steps.length > 0 && (
            <Empty>{trans.__('Choose a step to see its log, inputs and outputs.')}</Empty>
          )}
        </section>
      )}
    </div>
  );
}

function Values({ title, rows }: { title: string; rows: [string, string][] }) {
  const trans = useTrans();
  return (
    <section className="jp-slipway-Values" aria-label={title}>
      <h4>
        {title} {rows.length === 0 && <span className="jp-slipway-Muted">{trans.__('None')}</span>}
      </h4>
      <Facts rows={rows} />
    </section>
  );
}

function progressLabel(trans: TranslationBundle, step: PipelineStep, now: number): string {
  const { state, started, finished } = step;
  const end = state === 'running' ? now : finished;
  return [
    state ? stateLabel(trans, state) : trans.__('Unknown'),
    state !== 'reused' && started && end && formatDuration(end - started)
  ]
    .filter(Boolean)
    .join(' · ');
}
