import React, { useMemo, useState } from 'react';
import type { JobSummary } from '../../contract/jobs';
import { isActive } from '../../core/runs/state';
import { Empty, LinkButton, Notice, Section } from '../common/controls';
import { wasUnfolded } from '../common/folds';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { useNow } from '../common/now';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { useFollowed } from '../resources/hooks';
import { durationLabel, stateLabel, timeLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import { sizeLabel } from './labels';

/** Changes are announced. This is for the reasons that come with time alone. */
const POLL_MS = 10_000;
const PAGE = 50;

/** The namespace's training jobs that are not the user's runs. It is there only with a cluster. */
export function JobsSection() {
  const { connection } = useModel(useWorkbench().connection);
  const { context, namespace } = connection?.chosen ?? {};
  return namespace && connection?.state !== 'none' ? (
    <Jobs key={`${context}/${namespace}`} namespace={namespace} />
  ) : null;
}

function Jobs({ namespace }: { namespace: string }) {
  const { client, connection: link, lab } = useWorkbench();
  const { connection, lost } = useModel(link);
  const { trans } = lab;
  const [open, setOpen] = useState(wasUnfolded('jobs') ?? true);
  const [limit, setLimit] = useState(PAGE);
  const read = useMemo(() => (open ? () => client.call('jobs', {}) : null), [client, open]);
  const { value, problem } = useFollowed('jobs', read, POLL_MS);
  const active = value?.jobs.filter(({ state }) => isActive(state)).length;
  const [refusal, ...others] = [...new Set(value?.problems.map(({ message }) => message))].sort();
  // What the target picker above already says is not said again.
  const isSaid = Boolean(lost) || problem?.message === connection?.problem?.message;
  return (
    <Section
      id="jobs"
      title={trans.__('Other jobs')}
      summary={active ? trans._n('%1 active', '%1 active', active) : ''}
      open={open}
      onToggle={setOpen}
    >
      {!isSaid && <Trouble message={problem?.message} stale={value !== null} />}
      {refusal && (
        <Notice kind="warning">
          {refusal}
          {others.length > 0 && (
            <details>
              <summary>
                {trans._n(
                  '%1 more kind cannot be listed',
                  '%1 more kinds cannot be listed',
                  others.length
                )}
              </summary>
              {others.map(message => (
                <p key={message}>{message}</p>
              ))}
            </details>
          )}
        </Notice>
      )}
      {!value && (!problem || isSaid) && (
        <Empty>{problem ? trans.__('They cannot be listed now.') : trans.__('Loading…')}</Empty>
      )}
      {value?.jobs.length === 0 && value.problems.length === 0 && (
        <Empty>{trans.__('There are no other training jobs in %1.', namespace)}</Empty>
      )}
      <ul className="jp-slipway-Runs">
        {value?.jobs.slice(0, limit).map(job => (
          <JobRow
            key={`${job.kind}/${job.name}`}
            job={job}
            stale={problem !== null && isActive(job.state)}
          />
        ))}
      </ul>
      {value && value.jobs.length > limit && (
        <LinkButton onClick={() => setLimit(limit + PAGE)}>
          {trans.__('Show older jobs')}
        </LinkButton>
      )}
    </Section>
  );
}

function JobRow({ job, stale }: { job: JobSummary; stale: boolean }) {
  const { app, trans } = useWorkbench().lab;
  const { kind, name, title, reason } = job;
  const now = useNow(isActive(job.state));
  const state = stateLabel(trans, job.state);
  const facts = [
    [stale ? trans.__('%1 (stale)', state) : state, durationLabel(job, now)],
    [title, sizeLabel(trans, job)],
    [isActive(job.state) && reason]
  ].map(row => row.filter(Boolean).join(' · '));
  return (
    <li className="jp-slipway-JobRow" data-state={job.state}>
      <button
        type="button"
        className="jp-slipway-RunRow-open"
        title={reason ?? name}
        onClick={() => app.commands.execute(CommandIDs.openJob, { kind, name })}
      >
        <Mark kind={stale ? 'warning' : job.state} />
        <span className="jp-slipway-RunRow-name">{name}</span>
        <time className="jp-slipway-Muted">{timeLabel(job.created, now)}</time>
        {facts.filter(Boolean).map((text, index) => (
          <span key={index} className="jp-slipway-RunRow-facts jp-slipway-Muted">
            {text}
          </span>
        ))}
      </button>
    </li>
  );
}
