import React, { useMemo } from 'react';
import type { PipelineStep } from '../../contract/pipelines';
import { ids } from '../../core/lineage/ids';
import { MergedScreen } from '../../core/log/merged';
import { isActive } from '../../core/runs/state';
import { Empty, LinkButton } from '../common/controls';
import { HeadedTable } from '../common/headed-table';
import { Trouble } from '../common/trouble';
import { useTrans, useWorkbench } from '../common/view';
import { Log } from '../run-page/log';
import { CommandIDs } from '../shell/ids';
import { useRead } from './hooks';

const POLL_MS = 2000;
const LONGEST_VALUE = 2000;

export function StepLog({ run, step }: { run: string; step: PipelineStep }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const { id, state } = step;
  const hasNone = state === 'waiting' || state === 'skipped' || state === 'reused';
  const isOpen = state !== null && isActive(state);
  const read = useMemo(
    () => (hasNone ? null : () => client.call('pipelineStepLog', { id: run, step: id })),
    [client, run, id, hasNone]
  );
  const { value, problem } = useRead(read, isOpen ? POLL_MS : null);
  const { text, cut } = value ?? {};
  const lines = useMemo(() => {
    const screen = new MergedScreen();
    if (cut) {
      screen.add({ kind: 'note', text: `${trans.__('Earlier lines are left out.')}\n` });
    }
    if (text) {
      screen.add({ kind: 'stdout', text });
    }
    return screen.lines;
  }, [trans, text, cut]);
  if (hasNone) {
    const why = {
      waiting: trans.__('The step has not begun.'),
      skipped: trans.__('The step did not run.'),
      reused: trans.__("The step did not run: its outputs came from Pipelines' cache.")
    };
    return <Empty>{why[state]}</Empty>;
  }
  return (
    <div className="jp-slipway-Log">
      <Trouble message={problem?.message} stale={value !== null} />
      {!value && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {value && <Log lines={lines} revision={1} isOpen={isOpen} prefixOf={String} />}
    </div>
  );
}

export function StepPorts({ step: { state, inputs, outputs } }: { step: PipelineStep }) {
  const trans = useTrans();
  const [none, later] = [trans.__('None'), trans.__('Not known yet')];
  const isWaiting = state === 'waiting';
  return (
    <div className="jp-slipway-Io">
      <Ports title={trans.__('Inputs')} ports={inputs} empty={isWaiting ? later : none} />
      <Ports
        title={trans.__('Outputs')}
        ports={outputs}
        empty={isWaiting || (state && isActive(state)) ? later : none}
      />
    </div>
  );
}

interface IPortsProps {
  title: string;
  ports: PipelineStep['inputs'];
  empty: string;
}

function Ports({ title, ports, empty }: IPortsProps) {
  const { app, trans } = useWorkbench().lab;
  const cut = (text: string) =>
    text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
  const rows = [
    ...Object.entries(ports?.parameters ?? {}).map(([name, value]) => (
      <tr key={`parameter ${name}`}>
        <td>{name}</td>
        <td>{trans.__('Parameter')}</td>
        <td>{cut(value) || '""'}</td>
      </tr>
    )),
    ...(ports?.artifacts ?? []).map(({ id, name, type, uri, metadata }) => (
      <tr key={`${id} ${name}`}>
        <td>
          <LinkButton
            title={trans.__('Preview and lineage')}
            onClick={() =>
              app.commands.execute(CommandIDs.openArtifact, { id: ids.foreign('artifact', id) })
            }
          >
            {name}
          </LinkButton>
        </td>
        <td title={type}>{type.replace(/^system\./, '')}</td>
        <td>
          {Object.entries(metadata).map(([key, value]) => (
            <div key={key}>
              {key} = {cut(typeof value === 'string' ? value : JSON.stringify(value))}
            </div>
          ))}
          <div className="jp-slipway-Muted jp-slipway-Id">{uri}</div>
        </td>
      </tr>
    ))
  ];
  return (
    <section className="jp-slipway-Ports" aria-label={title}>
      <h4>
        {title}{' '}
        {rows.length === 0 && (
          <span className="jp-slipway-Muted">{ports ? empty : trans.__('Unknown')}</span>
        )}
      </h4>
      {rows.length > 0 && (
        <HeadedTable heads={[trans.__('Name'), trans.__('Kind'), trans.__('Value')]}>
          {rows}
        </HeadedTable>
      )}
    </section>
  );
}
