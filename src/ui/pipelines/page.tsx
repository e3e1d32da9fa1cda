import { refreshIcon } from '@jupyterlab/ui-components';
import type { Widget } from '@lumino/widgets';
import React, { useEffect } from 'react';
import { IconButton, LinkButton } from '../common/controls';
import { keep } from '../common/page-memory';
import { useWorkbench, View } from '../common/view';
import { TabBar } from '../common/tab-bar';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { ExperimentsTab } from './experiments-tab';
import { WithPipelines } from './faults';
import { usePipelines } from './hooks';
import { PublishedTab } from './published-tab';
import { RunsTab } from './runs-tab';

export function createBrowser(workbench: Workbench): Widget {
  return new View(workbench, <Browser />);
}

function Browser() {
  const { pipelines, lab } = useWorkbench();
  const { app, trans } = lab;
  const { link, tab } = usePipelines();
  useEffect(() => keep(WidgetIDs.pipelines, { tab }), [tab]);
  return (
    <div className="jp-slipway-RunPage jp-slipway-PipelinesPage">
      <header>
        <div>
          <h2>{trans.__('Kubeflow Pipelines')}</h2>
          {link?.endpoint && (
            <span className="jp-slipway-Muted">
              {[link.namespace, link.endpoint, link.version].filter(Boolean).join(' · ')}
            </span>
          )}
        </div>
        {link?.state === 'ready' && (
          <div className="jp-slipway-Links">
            {link.hasSavedCredential && (
              <LinkButton onClick={() => app.commands.execute(CommandIDs.signOutPipelines)}>
                {trans.__('Sign out')}
              </LinkButton>
            )}
            <IconButton
              icon={refreshIcon}
              label={trans.__('Refresh')}
              onClick={() => pipelines.changed()}
            />
          </div>
        )}
      </header>
      <WithPipelines>
        <TabBar
          chosen={tab}
          onChoose={key => pipelines.update({ tab: key })}
          tabs={[
            { key: 'runs', label: trans.__('Runs'), content: <RunsTab /> },
            { key: 'experiments', label: trans.__('Experiments'), content: <ExperimentsTab /> },
            { key: 'published', label: trans.__('Published'), content: <PublishedTab /> }
          ]}
        />
      </WithPipelines>
    </div>
  );
}
