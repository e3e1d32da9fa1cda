import React, { type ReactNode, useCallback } from 'react';
import type { TuningDetail } from '../../contract/tuning';
import { notebookName } from '../../core/format';
import { Button, Empty } from '../common/controls';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { useManaged } from '../managed/hooks';
import { ManagedPage } from '../managed/page';
import { useFollowed } from '../resources/hooks';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { Details } from './details';
import { algorithmLabel, goalLabel, progressLabel, readTunings } from './labels';
import { Overview } from './overview';
import { Trials } from './trials';

const POLL_MS = 10_000;

export function createExperimentPage(workbench: Workbench, name: string): View {
  return new View(workbench, <ExperimentPage name={name} />);
}

function ExperimentPage({ name }: { name: string }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const shown = useManaged('experiment', readTunings, name);
  const { item, may, execute } = shown;
  const read = useCallback(() => client.call('tuning', { name }), [client, name]);
  const { value: detail, problem } = useFollowed('experiment', item && read, POLL_MS);
  const tab = (key: string, label: string, content: (detail: TuningDetail) => ReactNode) => ({
    key,
    label,
    content: detail ? content(detail) : !problem && <Empty>{trans.__('Loading…')}</Empty>
  });
  return (
    <ManagedPage
      kind="experiment"
      {...{ name, shown }}
      aside={
        item?.isArchitectureSearch ? trans.__('Architecture search') : trans.__('Katib experiment')
      }
      look={tuning => ({
        facts: [
          progressLabel(trans, tuning),
          goalLabel(trans, tuning),
          algorithmLabel(trans, tuning.algorithm),
          tuning.source && notebookName(tuning.source)
        ],
        buttons: (
          <>
            {!tuning.isArchitectureSearch && (
              <Button
                primary
                disabled={!tuning.best}
                title={
                  detail?.path
                    ? trans.__('Write them into %1', detail.path)
                    : trans.__('Write them into the notebook that was last in front')
                }
                onClick={() => execute(CommandIDs.useBestParameters)}
              >
                {trans.__('Use best parameters')}
              </Button>
            )}
            {may?.remove && (
              <Button onClick={() => execute(CommandIDs.deleteExperiment)}>
                {trans.__('Delete')}
              </Button>
            )}
          </>
        ),
        notices: !shown.trouble && (
          <Trouble
            message={problem?.message ?? detail?.trialsProblem}
            stale={Boolean(detail?.trials.length)}
          />
        ),
        tabs: [
          tab('overview', trans.__('Overview'), all => <Overview tuning={all} />),
          tab('trials', trans.__('Trials'), all => <Trials tuning={all} />),
          tab('details', trans.__('Details'), all => <Details tuning={all} />)
        ]
      })}
    />
  );
}
