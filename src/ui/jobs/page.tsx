import type { Widget } from '@lumino/widgets';
import React, { useCallback, useEffect } from 'react';
import type { JobDetail, JobKind } from '../../contract/jobs';
import { isActive } from '../../core/runs/state';
import { Button, Empty, Notice } from '../common/controls';
import { useNow } from '../common/now';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { usePlace } from '../resources/hooks';
import { Header, noticeKind } from '../run-page/header';
import { durationLabel, stateLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { sizeLabel } from './labels';
import { JobTabs } from './tabs';

const POLL_MS = 2000;

interface IJobPageProps {
  kind: JobKind;
  name: string;
  /** The palette's commands read the job's state from it. */
  host: Widget;
}

export function createJobPage(workbench: Workbench, job: IJobPageProps): Widget {
  return new View(workbench, <JobPageOfNamespace {...job} />);
}

/** In another namespace the name is another job's, and nothing of this one may remain. */
function JobPageOfNamespace(props: IJobPageProps) {
  const place = usePlace();
  return <JobPage key={place} {...props} />;
}

function JobPage({ kind, name, host }: IJobPageProps) {
  const { client, lab } = useWorkbench();
  const { app, trans } = lab;
  const read = useCallback(() => client.call('job', { kind, name }), [client, kind, name]);
  const { value: job, problem, refresh } = usePolled(read, POLL_MS);
  const isGone = problem?.code === 'not-found';
  const state = isGone ? 'gone' : job?.state;
  useEffect(() => void (host.node.dataset.state = state ?? ''), [host, state]);
  const execute = (command: string) => app.commands.execute(command, { kind, name }).then(refresh);
  return (
    <div className="jp-slipway-RunPage" data-state={state}>
      {job && !isGone && <JobHeader job={job} execute={execute} />}
      {job && isGone ? (
        <>
          <h2>{name}</h2>
          <Notice kind="info">
            {trans.__('The job was deleted. What is shown stays until this tab is closed.')}
          </Notice>
        </>
      ) : (
        <Trouble message={problem?.message} stale={job !== null} />
      )}
      {!job && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {job?.reason && !isGone && <Notice kind={noticeKind(job.state)}>{job.reason}</Notice>}
      {job && <JobTabs key={job.created} job={job} isGone={isGone} isStale={problem !== null} />}
    </div>
  );
}

function JobHeader({ job, execute }: { job: JobDetail; execute(command: string): void }) {
  const { trans } = useWorkbench().lab;
  const { name, title, state, queue, created } = job;
  const active = isActive(state);
  const facts = [
    sizeLabel(trans, job),
    queue && trans.__('Kueue decides when it runs, in the queue %1', queue),
    new Date(created).toLocaleString(),
    durationLabel(job, useNow(active))
  ];
  return (
    <Header name={name} aside={title} state={state} label={stateLabel(trans, state)} facts={facts}>
      {state === 'paused' && !queue && (
        <Button primary onClick={() => execute(CommandIDs.resumeJob)}>
          {trans.__('Resume')}
        </Button>
      )}
      {active && state !== 'paused' && !queue && (
        <Button onClick={() => execute(CommandIDs.suspendJob)}>{trans.__('Suspend')}</Button>
      )}
      <Button onClick={() => execute(CommandIDs.cancelJob)}>
        {active ? trans.__('Cancel') : trans.__('Delete')}
      </Button>
    </Header>
  );
}
