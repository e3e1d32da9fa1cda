import React, { type ReactNode, useEffect, useRef, useState } from 'react';
import { LinkButton, Section } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { useWorkbench } from '../common/view';
import { missingLabel } from '../gauges/missing';
import { RunningJobs } from '../run-usage/running';
import { ServerGauges } from '../server-usage/server';
import { CommandIDs } from '../shell/ids';
import { FreeGpus, Queues } from './cluster';
import { FlaggedPods } from './flagged';
import { usePlace } from './hooks';
import { QuotaGauges } from './quota';
import { gpuQuotaLabel } from './status';

/** What is folded away is neither watched nor polled. */
export function ResourcesSection() {
  const { resources: model, lab } = useWorkbench();
  const { app, trans } = lab;
  const open = usePart(model, state => state.open);
  const shown = usePart(model, state => state.shown);
  const summary = usePart(model, state => gpuQuotaLabel(trans, state.quota));
  const place = usePlace();
  const node = useRef<HTMLDivElement>(null);
  useEffect(() => void (shown && node.current?.scrollIntoView({ block: 'start' })), [shown]);
  return (
    <div ref={node} className="jp-slipway-Resources">
      <Section
        id="resources"
        title={trans.__('Resources')}
        summary={summary}
        open={open}
        onToggle={isOpen => model.update({ open: isOpen })}
      >
        {open && (
          <>
            <FlaggedPods key={`flags ${place}`} />
            {place && <Namespace key={place} />}
            <Part title={trans.__('Running jobs')}>
              <RunningJobs />
            </Part>
            <Part title={trans.__('This server')}>
              <ServerGauges />
            </Part>
            <LinkButton onClick={() => app.commands.execute(CommandIDs.openDashboard)}>
              {trans.__('Open Dashboard')}
            </LinkButton>
          </>
        )}
      </Section>
    </div>
  );
}

function Namespace() {
  const { resources: model, lab } = useWorkbench();
  const { trans } = lab;
  const { gpus, queues } = useModel(model).resources ?? {};
  const hasQueues = queues && (queues.missing?.why !== 'absent' || queues.queues.length > 0);
  return (
    <>
      <QuotaGauges />
      {gpus && (
        <Part
          title={trans.__('Free GPUs')}
          summary={gpus.missing && !gpus.models.length ? missingLabel(trans, gpus.missing) : ''}
          folded={gpus.models.length === 0}
        >
          <FreeGpus gpus={gpus} />
        </Part>
      )}
      {hasQueues && (
        <Part
          title={trans.__('Queues')}
          summary={queues.missing ? missingLabel(trans, queues.missing) : ''}
          folded={queues.queues.length === 0}
        >
          <Queues queues={queues} />
        </Part>
      )}
    </>
  );
}

function Part(props: { title: string; summary?: string; folded?: boolean; children: ReactNode }) {
  const { title, summary, folded = false, children } = props;
  const [chosen, setChosen] = useState<boolean | null>(null);
  const open = chosen ?? !folded;
  return (
    <Section {...{ title, summary, open }} onToggle={now => now !== open && setChosen(now)}>
      {open && children}
    </Section>
  );
}
