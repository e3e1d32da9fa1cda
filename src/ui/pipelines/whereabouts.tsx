import type { Widget } from '@lumino/widgets';
import React, { type ReactNode, useEffect, useMemo } from 'react';
import { toProblem } from '../../contract/errors';
import type { PipelineRunDetail } from '../../contract/pipelines';
import { consoleAddress } from '../../core/pipelines/console';
import type { Client } from '../client/client';
import { LinkButton } from '../common/controls';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { faultLabel } from './faults';
import { usePipelines, useRead } from './hooks';

/** A run that was deleted is an answer, and not a failure to try again. */
export function readRun(client: Client, id: string): Promise<{ run: PipelineRunDetail | null }> {
  return client.call('pipelineRun', { id }).then(
    run => ({ run }),
    (error: unknown) =>
      toProblem(error).code === 'not-found' ? { run: null } : Promise.reject(error)
  );
}

interface IWhereaboutsProps {
  id: string;
  /** Null until Pipelines has answered. */
  run: PipelineRunDetail | null;
  children?: ReactNode;
}

/** One line on where a run is in Pipelines. */
export function Whereabouts({ id, run, children }: IWhereaboutsProps) {
  const { pipelines, lab } = useWorkbench();
  const { app, trans } = lab;
  const { link } = usePipelines();
  const { baseUrl } = app.serviceManager.serverSettings;
  const address = link?.endpoint && consoleAddress(link.endpoint, baseUrl, id);
  const { experiment, experimentName: name, archived } = run ?? {};
  const browse = (chosen: { id: string; name: string }) => {
    pipelines.update({ experiment: chosen });
    return app.commands.execute(CommandIDs.browsePipelines, { tab: 'runs' });
  };
  return (
    <div className="jp-slipway-Links" role="group" aria-label={trans.__('Kubeflow Pipelines')}>
      <span>
        {trans.__('On Kubeflow Pipelines')} <code className="jp-slipway-Id">{id}</code>
      </span>
      {experiment && name && (
        <LinkButton onClick={() => browse({ id: experiment, name })}>
          {trans.__('Experiment: %1', name)}
        </LinkButton>
      )}
      {address && (
        <a className="jp-slipway-Link" href={address} target="_blank" rel="noopener noreferrer">
          {trans.__('Open in Kubeflow')} <span aria-hidden>↗</span>
        </a>
      )}
      {archived && <strong>{trans.__('Archived')}</strong>}
      {run && (
        <LinkButton
          title={
            archived ? undefined : trans.__("Hide it from Pipelines' lists. Nothing is deleted.")
          }
          onClick={() =>
            app.commands.execute(
              archived ? CommandIDs.restorePipelineRun : CommandIDs.archivePipelineRun,
              { id }
            )
          }
        >
          {archived ? trans.__('Restore') : trans.__('Archive')}
        </LinkButton>
      )}
      {children}
    </div>
  );
}

/** For one of our runs, whose page is made from the store and so works without Pipelines. */
export function OwnWhereabouts({ id, host }: { id: string; host: Widget }) {
  const { client, lab } = useWorkbench();
  const { app, trans } = lab;
  const { link } = usePipelines();
  const isReady = link?.state === 'ready';
  const read = useMemo(() => (isReady ? () => readRun(client, id) : null), [client, id, isReady]);
  const { value, problem } = useRead(read, null);
  const archived = value?.run?.archived;
  useEffect(
    () => void Object.assign(host.node.dataset, { pipelineRun: id, archived }),
    [host, id, archived]
  );
  const note = value && !value.run ? trans.__('Pipelines no longer has it.') : problem?.message;
  return (
    <Whereabouts id={id} run={value?.run ?? null}>
      {link?.problem ? (
        <LinkButton
          title={link.problem.message}
          onClick={() => app.commands.execute(CommandIDs.browsePipelines)}
        >
          {trans.__('Pipelines cannot be used: %1', faultLabel(trans, link.problem.fault))}
        </LinkButton>
      ) : (
        note && <span className="jp-slipway-Muted">{note}</span>
      )}
    </Whereabouts>
  );
}
