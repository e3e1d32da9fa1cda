import React, { useMemo, useState } from 'react';
import type { JobDetail } from '../../contract/jobs';
import { isActive } from '../../core/runs/state';
import { Charts, NoCharts } from '../charts/charts';
import { Empty } from '../common/controls';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { Log } from '../run-page/log';
import { Replicas } from '../run-page/replicas';
import { TabBar } from '../run-page/tab-bar';
import { Events, Yaml } from '../run-page/tabs';
import { JobFeed } from './feed';

const POLL_MS = 2000;
/** After the first answer only recent lines are asked for. This allows for a slow request. */
const OVERLAP_SECONDS = 60;

interface IJobTabsProps {
  job: JobDetail;
  isGone: boolean;
  /** The page already says why the job cannot be read. */
  isStale: boolean;
}

export function JobTabs({ job, isGone, isStale }: IJobTabsProps) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const { kind, name, replicas } = job;
  const [tab, setTab] = useState('log');
  /** Empty for all of them. */
  const [replica, setReplica] = useState('');
  const read = useMemo(() => {
    const feed = new JobFeed(trans, !replica);
    let askedAt: number | undefined;
    return async () => {
      const now = Date.now();
      const seconds = askedAt && Math.ceil(Math.abs(now - askedAt) / 1000) + OVERLAP_SECONDS;
      const log = await client.call('jobLog', {
        kind,
        name,
        replica: replica || undefined,
        seconds
      });
      askedAt = now;
      return feed.add(log);
    };
  }, [client, trans, kind, name, replica]);
  const isOpen = isActive(job.state) && !isGone;
  const { value: output, problem } = usePolled(read, isOpen ? POLL_MS : null);

  const names = [...new Set([...replicas.map(one => one.name), replica])].filter(Boolean);
  const charted = [...names, ...(output?.replicas ?? [])].find(one => output?.charts.has(one));
  const picker = (
    <select
      className="jp-slipway-Input"
      aria-label={trans.__('Replica')}
      value={replica}
      onChange={({ target }) => setReplica(target.value)}
    >
      <option value="">{trans.__('All replicas')}</option>
      {names.map(one => (
        <option key={one}>{one}</option>
      ))}
    </select>
  );
  const log = (
    <Log
      lines={output?.lines ?? []}
      revision={output?.revision ?? 0}
      isOpen={isOpen}
      controls={picker}
      prefixOf={position => `[${output?.replicas[position]}]`}
    />
  );
  const charts = (
    <div className="jp-slipway-Charts">
      <div className="jp-slipway-Log-bar">
        {picker}
        <span className="jp-slipway-Muted">
          {charted &&
            (output?.isPartial
              ? trans.__('From the end of the log of %1', charted)
              : trans.__('From the log of %1', charted))}
        </span>
      </div>
      {!output && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {output &&
        (charted ? <Charts charts={output.charts.get(charted)!} /> : <NoCharts mayCome={isOpen} />)}
    </div>
  );
  const table = (
    <Replicas
      replicas={isGone ? [] : replicas}
      mayCome={isOpen}
      onOpen={one => {
        setReplica(one.name);
        setTab('log');
      }}
    />
  );
  return (
    <>
      {!isStale && ['log', 'charts'].includes(tab) && (
        <Trouble message={problem?.message} stale={output !== null} />
      )}
      <TabBar
        chosen={tab}
        onChoose={setTab}
        tabs={[
          { key: 'log', label: trans.__('Log'), content: log },
          { key: 'charts', label: trans.__('Charts'), content: charts },
          { key: 'replicas', label: trans.__('Replicas (%1)', job.pods), content: table },
          { key: 'events', label: trans.__('Events'), content: <Events events={job.events} /> },
          { key: 'yaml', label: trans.__('YAML'), content: <Yaml yaml={job.yaml} /> }
        ]}
      />
    </>
  );
}
