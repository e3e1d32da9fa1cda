import React, { useCallback } from 'react';
import type { JobDetail } from '../../contract/jobs';
import { isActive } from '../../core/runs/state';
import { Charts, NoCharts } from '../charts/charts';
import { Empty } from '../common/controls';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { Yaml } from '../common/yaml';
import { Replicas } from '../run-page/replicas';
import { TabBar, useTab } from '../common/tab-bar';
import { Events } from '../run-page/tabs';
import { usePodsLog } from './pods-log';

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
  const [tab, setTab] = useTab('log');
  const readLog = useCallback(
    (wanted: { replica?: string; seconds?: number }) =>
      client.call('jobLog', { kind, name, ...wanted }),
    [client, kind, name]
  );
  const isOpen = isActive(job.state) && !isGone;
  const {
    output,
    problem,
    names,
    choose,
    picker,
    view: log
  } = usePodsLog(
    readLog,
    replicas.map(one => one.name),
    isOpen
  );
  const charted = [...names, ...(output?.replicas ?? [])].find(one => output?.charts.has(one));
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
        choose(one.name);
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
