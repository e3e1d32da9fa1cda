import React, { useCallback, useState } from 'react';
import type { PipelineRun } from '../../contract/pipelines';
import { formatDuration } from '../../core/format';
import { isActive } from '../../core/runs/state';
import { Checkbox, LinkButton, Notice } from '../common/controls';
import { Mark } from '../common/mark';
import { usePart } from '../common/model';
import { useSettled } from '../common/settled';
import { useWorkbench } from '../common/view';
import { stateLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import { useRead } from './hooks';
import { PagedTable, Search, usePaged, When } from './paged';

const POLL_MS = 5000;
/** The most that one answer holds. Older ones are reached from the Experiments tab. */
const MOST_EXPERIMENTS = 200;
const MOST_METRICS = 4;
const OTHERS = ' ';

export function RunsTab() {
  const { client, pipelines, lab } = useWorkbench();
  const { trans } = lab;
  const chosen = usePart(pipelines, state => state.experiment);
  const [typed, setTyped] = useState('');
  const [archived, setArchived] = useState(false);
  const search = useSettled(typed.trim());
  const experiment = chosen?.id;
  const paged = usePaged(
    useCallback(
      paging => client.call('pipelineRuns', { ...paging, search, experiment, archived }),
      [client, search, experiment, archived]
    ),
    POLL_MS
  );
  const { value: experiments } = useRead(
    useCallback(() => client.call('experiments', { limit: MOST_EXPERIMENTS }), [client]),
    POLL_MS * 6
  );
  const names = new Map(
    [...(experiments?.items ?? []), ...(chosen ? [chosen] : [])].map(one => [one.id, one.name])
  );
  const filter = (id: string) =>
    pipelines.update(
      id === OTHERS
        ? { tab: 'experiments' }
        : { experiment: id ? { id, name: names.get(id)! } : null }
    );
  const unread = paged.value?.items.length ? paged.value.metadataProblem : null;
  return (
    <div className="jp-slipway-Browser">
      <div className="jp-slipway-Browser-bar">
        <Search label={trans.__('Search runs by name')} value={typed} onChange={setTyped} />
        <select
          className="jp-slipway-Input"
          aria-label={trans.__('Experiment')}
          value={experiment ?? ''}
          onChange={({ target }) => filter(target.value)}
        >
          <option value="">{trans.__('All experiments')}</option>
          {[...names].map(([id, name]) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
          {experiments?.next && <option value={OTHERS}>{trans.__('An older one…')}</option>}
        </select>
        <Checkbox label={trans.__('Archived')} checked={archived} onChange={setArchived} />
      </div>
      {unread && <Notice kind="info">{unread.message}</Notice>}
      <PagedTable
        paged={paged}
        label={trans.__('Runs')}
        headings={[
          trans.__('Run'),
          trans.__('State'),
          trans.__('Started'),
          trans.__('Duration'),
          trans.__('Experiment'),
          trans.__('Metrics'),
          trans.__('Actions')
        ]}
        empty={
          search || experiment
            ? trans.__('No run matches.')
            : archived
              ? trans.__('No run is archived.')
              : trans.__('No runs yet. Run a notebook of several steps on the cluster.')
        }
        row={run => <Row key={run.id} run={run} experiment={names.get(run.experiment ?? '')} />}
      />
    </div>
  );
}

function Row({ run, experiment }: { run: PipelineRun; experiment?: string }) {
  const { app, trans } = useWorkbench().lab;
  const { id, state, archived, duration } = run;
  const execute = (command: string) => () => app.commands.execute(command, { id });
  const open = run.run
    ? () => app.commands.execute(CommandIDs.openRun, { id: run.run })
    : execute(CommandIDs.openPipelineRun);
  return (
    <tr data-state={state}>
      <td className="jp-mod-name">
        <LinkButton onClick={open}>{run.name}</LinkButton>
        {run.recurringRun && <span className="jp-slipway-Muted"> {trans.__('scheduled')}</span>}
      </td>
      <td title={run.reason ?? undefined}>
        <span className="jp-slipway-RunPage-facts">
          <Mark kind={state} />
          {stateLabel(trans, state)}
        </span>
      </td>
      <td>
        <When time={run.created} />
      </td>
      <td>{duration !== null && formatDuration(duration)}</td>
      <td className="jp-mod-name">{experiment}</td>
      <td className="jp-mod-name">
        <Metrics metrics={run.metrics} />
      </td>
      <td>
        {!isActive(state) || archived ? (
          <LinkButton
            onClick={execute(
              archived ? CommandIDs.restorePipelineRun : CommandIDs.archivePipelineRun
            )}
          >
            {archived ? trans.__('Restore') : trans.__('Archive')}
          </LinkButton>
        ) : (
          <LinkButton
            onClick={
              run.run
                ? () => app.commands.execute(CommandIDs.cancelRun, { id: run.run })
                : execute(CommandIDs.cancelPipelineRun)
            }
          >
            {trans.__('Cancel')}
          </LinkButton>
        )}
      </td>
    </tr>
  );
}

function Metrics({ metrics }: Pick<PipelineRun, 'metrics'>) {
  const { trans } = useWorkbench().lab;
  if (!metrics) {
    return <span className="jp-slipway-Muted">{trans.__('Unknown')}</span>;
  }
  const all = Object.entries(metrics);
  const short = (value: number) => (Number.isInteger(value) ? value : Number(value.toPrecision(4)));
  return (
    <span className="jp-slipway-Links" title={all.map(pair => pair.join(' = ')).join('\n')}>
      {all.slice(0, MOST_METRICS).map(([name, value]) => (
        <span key={name}>
          <span className="jp-slipway-Muted">{name}</span> {short(value)}
        </span>
      ))}
      {all.length > MOST_METRICS && (
        <span className="jp-slipway-Muted">
          {trans.__('and %1 more', all.length - MOST_METRICS)}
        </span>
      )}
    </span>
  );
}
