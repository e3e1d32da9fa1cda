import type { Widget } from '@lumino/widgets';
import React, { type ReactNode, useMemo, useState } from 'react';
import { tightest } from '../../core/resources/gauges';
import { LinkButton, Notice } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { History } from '../history/history';
import { HOUR, PeriodField, PERIODS } from '../history/period-field';
import { FlaggedPods } from '../resources/flagged';
import { useFollowed, usePlace } from '../resources/hooks';
import { QuotaGauges } from '../resources/quota';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { Activity } from './activity';
import { Components } from './components';
import { JobTallies } from './jobs';
import { DocumentationLinks } from './links';
import { RecentWork } from './recent';

const STORAGE_KEY = 'slipway:dashboard-period';
/** Jobs leave the period as time passes. */
const POLL_MS = 60_000;

export function createDashboard(workbench: Workbench): Widget {
  return new View(workbench, <Dashboard />);
}

function Dashboard() {
  const { client, connection: link, lab } = useWorkbench();
  const { app, trans } = lab;
  const { connection, lost } = useModel(link);
  const place = usePlace();
  const [seconds, setSeconds] = useState(
    () => PERIODS.find(one => String(one) === localStorage.getItem(STORAGE_KEY)) ?? HOUR
  );
  const read = useMemo(
    () => (place ? () => client.call('dashboard', { seconds }) : null),
    [client, place, seconds]
  );
  const { value, problem } = useFollowed('dashboard', read, POLL_MS);
  const fault = lost ?? connection?.problem ?? problem;
  return (
    <div className="jp-slipway-FormPage jp-slipway-Dashboard">
      <header>
        <div>
          <h2>{connection?.chosen?.namespace ?? trans.__('This machine')}</h2>
          <span className="jp-slipway-Muted">{connection?.chosen?.context}</span>
        </div>
        <PeriodField
          seconds={seconds}
          onChange={chosen => {
            localStorage.setItem(STORAGE_KEY, String(chosen));
            setSeconds(chosen);
          }}
        />
      </header>
      <Trouble message={fault?.message} stale={value !== null} />
      {connection && !place && (
        <Notice kind="info">
          {trans.__('With a cluster, this page also shows its quota, jobs and health.')}{' '}
          <LinkButton onClick={() => app.commands.execute(CommandIDs.connectCluster)}>
            {trans.__('Connect a cluster')}
          </LinkButton>
        </Notice>
      )}
      <FlaggedPods key={place} />
      {place && <Activity activity={value?.activity} />}
      <Card title={trans.__('Use over time')}>
        <HistoryWithQuota key={place} seconds={seconds} />
      </Card>
      <div className="jp-slipway-Dashboard-cards" key={`cards ${place}`}>
        <Card title={trans.__('Jobs')}>
          <JobTallies jobs={place ? value?.jobs : []} seconds={seconds} />
        </Card>
        {place && (
          <Card title={trans.__('Quota')}>
            <QuotaGauges />
          </Card>
        )}
        <Card title={trans.__('Recent work')}>
          <RecentWork recent={place ? value?.recent : []} />
        </Card>
        {place && (
          <Card title={trans.__('Components')}>
            <Components />
          </Card>
        )}
      </div>
      <DocumentationLinks />
    </div>
  );
}

function Card({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section className="jp-slipway-Dashboard-card" aria-label={title}>
      <h3>{title}</h3>
      {children}
    </section>
  );
}

function HistoryWithQuota({ seconds }: { seconds: number }) {
  const { resources } = useWorkbench();
  const limitOf = (resource: string) => (state: typeof resources.state) => {
    const rows = tightest(state.quota?.rows ?? []);
    const keys = [`requests.${resource}`, resource, `limits.${resource}`];
    return keys.map(key => rows.find(row => row.resource === key)).find(Boolean)?.hard ?? null;
  };
  const cpu = usePart(resources, limitOf('cpu'));
  const memory = usePart(resources, limitOf('memory'));
  const quota = useMemo(() => ({ cpu, memory }), [cpu, memory]);
  return <History seconds={seconds} quota={quota} />;
}
