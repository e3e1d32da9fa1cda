import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import type { PipelinesConnection } from '../../contract/pipelines';
import { Empty, LinkButton, Section } from '../common/controls';
import { wasUnfolded } from '../common/folds';
import { useModel } from '../common/model';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { Fault, faultLabel, NoPipelines } from './faults';
import { usePipelines } from './hooks';

function serverLabel(trans: TranslationBundle, { version }: PipelinesConnection): string {
  return version ? trans.__('Kubeflow Pipelines %1', version) : trans.__('Kubeflow Pipelines');
}

/** The state of the connection, and the way to what is in it. It is there only with a cluster. */
export function PipelinesSection() {
  const { connection: model, lab } = useWorkbench();
  const { app, trans } = lab;
  const { connection, lost } = useModel(model);
  const { place, link, problem } = usePipelines();
  if (!place) {
    return null;
  }
  const browse = (tab: string, label: string) => (
    <LinkButton onClick={() => app.commands.execute(CommandIDs.browsePipelines, { tab })}>
      {label}
    </LinkButton>
  );
  // What the target picker above already says is not said again.
  const isSaid = Boolean(lost) || problem?.message === connection?.problem?.message;
  const summary = link?.problem
    ? faultLabel(trans, link.problem.fault)
    : link?.state === 'none'
      ? trans.__('None')
      : '';
  return (
    <Section
      id="pipelines"
      title={trans.__('Pipelines')}
      summary={summary}
      open={wasUnfolded('pipelines') ?? (link !== null && link.state !== 'none')}
    >
      {!isSaid && <Trouble message={problem?.message} stale={link !== null} />}
      {!link && (!problem || isSaid) && (
        <Empty>{problem ? trans.__('It cannot be asked now.') : trans.__('Loading…')}</Empty>
      )}
      {link?.state === 'none' && <NoPipelines />}
      {link && <Fault link={link} />}
      {link?.state === 'ready' && (
        <>
          <div className="jp-slipway-Connection" data-state={problem ? 'stale' : 'live'}>
            <span title={link.endpoint ?? undefined}>
              {problem
                ? trans.__('%1 (stale)', serverLabel(trans, link))
                : serverLabel(trans, link)}
            </span>
          </div>
          <nav className="jp-slipway-Links" aria-label={trans.__('Browse Pipelines')}>
            {browse('runs', trans.__('All runs'))}
            {browse('experiments', trans.__('Experiments'))}
            {browse('published', trans.__('Published'))}
          </nav>
        </>
      )}
    </Section>
  );
}
