import type { Widget } from '@lumino/widgets';
import React from 'react';
import type { RunSummary } from '../../contract/runs';
import type { StepInput, StepOutput } from '../../contract/step-io';
import { stripAnsi } from '../../core/log/screen';
import { LinkButton } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { RunPageModel } from '../run-page/model';
import { contentLabel, emptyLabels, useStepIo } from '../run-page/step-io';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';

const MOST_NAMES = 12;
const LOG_LINES = 5;
const LONGEST_LINE = 500;

/** What a step of a run read, made and last printed, to stand between its chip and its code. */
export function createStepCard(workbench: Workbench, id: string, step: string): Widget {
  const model = new RunPageModel(workbench, id);
  model.choose(step);
  const view = new View(workbench, <CardOfRun id={id} step={step} model={model} />, model);
  view.addClass('jp-slipway-StepCard');
  view.node.dataset.lmSuppressShortcuts = 'true';
  view.node.setAttribute('role', 'group');
  view.node.setAttribute('aria-label', workbench.lab.trans.__('%1 in the latest run', step));
  return view;
}

interface ICardProps {
  step: string;
  model: RunPageModel;
}

function CardOfRun({ id, ...props }: ICardProps & { id: string }) {
  const run = usePart(useWorkbench().runs, ({ runs }) => runs?.get(id));
  return run ? <Card run={run} {...props} /> : null;
}

function Card({ run, step, model }: ICardProps & { run: RunSummary }) {
  const { app, trans } = useWorkbench().lab;
  const { value, problem } = useStepIo(run, step);
  const { screen, revision, problem: logProblem } = useModel(model);
  const io = value?.steps[0];
  const { state, reason } = run.steps.find(({ name }) => name === step) ?? {};
  const loading = trans.__('Loading…');
  const [noInputs, noOutputs] = io ? emptyLabels(trans, io, state) : [loading, loading];
  const tail = screen.lines
    .slice(-LOG_LINES * 4)
    .filter(({ kind, text }) => kind !== 'cell' && text.trim())
    .slice(-LOG_LINES)
    .map(({ text }) => stripAnsi(text).slice(0, LONGEST_LINE));
  const open = (tab: string) => () =>
    app.commands.execute(CommandIDs.openRun, { id: run.id, step, tab });
  const names = (all: (StepInput | StepOutput)[] = [], unlisted = 0, empty: string) => {
    const more = Math.max(0, all.length - MOST_NAMES) + unlisted;
    return (
      <dd>
        {all.slice(0, MOST_NAMES).map(one => (
          <span key={`${one.kind} ${one.name}`}>
            <code>{one.name}</code>{' '}
            <span className="jp-slipway-Muted">
              {'from' in one && one.from !== null
                ? trans.__('from %1', one.from)
                : `${one.kind === 'parameter' || one.kind === 'metric' ? '= ' : ''}${contentLabel(one).slice(0, 40)}`}
            </span>
          </span>
        ))}
        {more > 0 && <span className="jp-slipway-Muted">{trans.__('and %1 more', more)}</span>}
        {all.length === 0 && <span className="jp-slipway-Muted">{empty}</span>}
      </dd>
    );
  };
  return (
    <>
      <Trouble message={problem?.message ?? logProblem} stale={Boolean(io)} />
      {reason && <div>{reason}</div>}
      <dl>
        <dt>
          <LinkButton onClick={open('io')}>{trans.__('Inputs')}</LinkButton>
        </dt>
        {names(io?.inputs, io?.unlisted.inputs, problem && !io ? '' : noInputs)}
        <dt>
          <LinkButton onClick={open('io')}>{trans.__('Outputs')}</LinkButton>
        </dt>
        {names(io?.outputs, io?.unlisted.outputs, problem && !io ? '' : noOutputs)}
        <dt>
          <LinkButton title={trans.__("Open the step's whole log")} onClick={open('log')}>
            {trans.__('Log')}
          </LinkButton>
        </dt>
        <dd>
          {tail.length ? (
            <pre>{tail.join('\n')}</pre>
          ) : (
            <span className="jp-slipway-Muted">
              {revision ? trans.__('No output') : !logProblem && loading}
            </span>
          )}
        </dd>
      </dl>
    </>
  );
}
