import type { TranslationBundle } from '@jupyterlab/translation';
import React, { type ReactNode, useMemo } from 'react';
import type { RunSummary, StepState } from '../../contract/runs';
import type { StepInput, StepIo, StepOutput } from '../../contract/step-io';
import { formatBytes, listed } from '../../core/format';
import { typedForm } from '../../core/plan/parameters';
import { isActive } from '../../core/runs/state';
import { Empty, LinkButton } from '../common/controls';
import { HeadedTable } from '../common/headed-table';
import { type IPolled, usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';

const POLL_MS = 3000;
const LONGEST_VALUE = 200;

/** Of one step, or with null of them all. It is asked for only until the run is over. */
export function useStepIo(run: RunSummary, step: string | null): IPolled<{ steps: StepIo[] }> {
  const { client } = useWorkbench();
  const { id, state } = run;
  const read = useMemo(
    () => () => client.call('stepIo', { id, step: step ?? undefined }),
    [client, id, step]
  );
  return usePolled(read, isActive(state) ? POLL_MS : null);
}

/** Why a list of inputs, and one of outputs, is empty. */
export function emptyLabels(
  trans: TranslationBundle,
  { basis }: StepIo,
  state: StepState | undefined
): [string, string] {
  if (basis === 'seen') {
    return [trans.__('None'), trans.__('None')];
  }
  const later = trans.__('Known when the step ends');
  return state && (isActive(state) || state === 'waiting')
    ? [later, later]
    : basis === 'none'
      ? [trans.__('The step did not run'), trans.__('The step did not run')]
      : [trans.__('Not recorded'), trans.__('None')];
}

/** A parameter's or a metric's value, a class, a size. */
export function contentLabel({ kind, value, size }: StepInput | StepOutput): string {
  const text =
    value === null
      ? ''
      : kind === 'parameter'
        ? typedForm(value) || '""'
        : kind === 'variable'
          ? value.split('.').at(-1)!
          : value;
  return [
    text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text,
    size !== null && formatBytes(size)
  ]
    .filter(Boolean)
    .join(', ');
}

interface IStepIoProps {
  run: RunSummary;
  /** Null for the whole run. */
  step: string | null;
  onChoose(step: string): void;
}

export function StepIoTab({ run, step, onChoose }: IStepIoProps) {
  const { trans } = useWorkbench().lab;
  const { value, problem } = useStepIo(run, step);
  return (
    <div className="jp-slipway-Io">
      <Trouble message={problem?.message} stale={value !== null} />
      {!value && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {value?.steps.length === 1 && <OneStep run={run} io={value.steps[0]} onChoose={onChoose} />}
      {value && value.steps.length > 1 && (
        <AllSteps run={run} steps={value.steps} onChoose={onChoose} />
      )}
    </div>
  );
}

type Choosing = Pick<IStepIoProps, 'run' | 'onChoose'>;

function stateOf({ steps }: RunSummary, io: StepIo): StepState | undefined {
  return steps.find(({ name }) => name === io.name)?.state;
}

function AllSteps({ run, steps, onChoose }: Choosing & { steps: StepIo[] }) {
  const { trans } = useWorkbench().lab;
  const names = (all: { name: string }[], unlisted: number) =>
    listed([...new Set(all.map(({ name }) => name)), ...Array<string>(unlisted).fill('')], 8);
  return (
    <HeadedTable heads={[trans.__('Step'), trans.__('Inputs'), trans.__('Outputs')]}>
      {steps.map(io => (
        <tr key={io.name}>
          <td>
            <LinkButton onClick={() => onChoose(io.name)}>{io.name}</LinkButton>
          </td>
          {(['inputs', 'outputs'] as const).map((side, at) => (
            <td key={side} className="jp-mod-half">
              {names(io[side], io.unlisted[side]) || (
                <span className="jp-slipway-Muted">
                  {emptyLabels(trans, io, stateOf(run, io))[at]}
                </span>
              )}
            </td>
          ))}
        </tr>
      ))}
    </HeadedTable>
  );
}

function OneStep({ run, io, onChoose }: Choosing & { io: StepIo }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const [noInputs, noOutputs] = emptyLabels(trans, io, stateOf(run, io));
  const link = (step: string) => <LinkButton onClick={() => onChoose(step)}>{step}</LinkButton>;
  const origin = ({ kind, name, from }: StepInput) =>
    from !== null
      ? link(from)
      : kind === 'parameter'
        ? Object.hasOwn(run.parameters, name)
          ? trans.__('Set for this run')
          : trans.__('Its default')
        : name.startsWith('/')
          ? trans.__('Read in place')
          : trans.__('Sent with the run');
  const destination = ({ name, to, isKept }: StepOutput) =>
    [
      ...to.map(link),
      ...(isKept
        ? [
            <a className="jp-slipway-Link" href={client.fileUrl(run.id, name, io.name)} download>
              {trans.__('Kept: download')}
            </a>
          ]
        : [])
    ].map((part, at) => (
      <React.Fragment key={at}>
        {at > 0 && ' · '}
        {part}
      </React.Fragment>
    ));
  return (
    <>
      <Side
        title={trans.__('Inputs')}
        note={
          io.basis === 'expected' && io.inputs.length
            ? trans.__('As its code names them. What it reads is recorded when it ends.')
            : ''
        }
        heading={trans.__('From')}
        rows={io.inputs.map(input => [input, origin(input)])}
        unlisted={io.unlisted.inputs}
        empty={noInputs}
      />
      <Side
        title={trans.__('Outputs')}
        heading={trans.__('To')}
        rows={io.outputs.map(output => [output, destination(output)])}
        unlisted={io.unlisted.outputs}
        empty={noOutputs}
      />
    </>
  );
}

interface ISideProps {
  title: string;
  note?: string;
  heading: string;
  rows: [StepInput | StepOutput, ReactNode][];
  unlisted: number;
  empty: string;
}

function Side({ title, note, heading, rows, unlisted, empty }: ISideProps) {
  const { trans } = useWorkbench().lab;
  const kinds = {
    parameter: trans.__('Parameter'),
    variable: trans.__('Variable'),
    file: trans.__('File'),
    metric: trans.__('Metric')
  };
  return (
    <section aria-label={title}>
      <h4>
        {title} <span className="jp-slipway-Muted">{rows.length ? note : empty}</span>
      </h4>
      {rows.length > 0 && (
        <HeadedTable heads={[trans.__('Name'), trans.__('Kind'), trans.__('Value'), heading]}>
          {rows.map(([one, other]) => (
            <tr key={`${one.kind} ${one.name}`}>
              <td>{one.name}</td>
              <td>{kinds[one.kind]}</td>
              <td>{contentLabel(one)}</td>
              <td>{other}</td>
            </tr>
          ))}
        </HeadedTable>
      )}
      {unlisted > 0 && <Empty>{trans.__('And %1 more.', unlisted)}</Empty>}
    </section>
  );
}
