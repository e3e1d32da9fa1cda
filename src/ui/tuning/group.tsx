import React from 'react';
import { useTrans } from '../common/view';
import { ManagedGroup } from '../managed/group';
import { CommandIDs } from '../shell/ids';
import { progressLabel, readingLabel, readTunings } from './labels';

export function ExperimentsGroup() {
  const trans = useTrans();
  return (
    <ManagedGroup
      kind="experiment"
      title={trans.__('Katib experiments')}
      read={readTunings}
      empty={trans.__('Nothing is being tuned. Open a notebook with parameters, and choose Tune…')}
      open={CommandIDs.openExperiment}
      create={{
        label: trans.__('Tune…'),
        command: CommandIDs.tune,
        refused: trans.__('This account may not create experiments.')
      }}
      look={tuning => ({
        facts: [
          progressLabel(trans, tuning),
          typeof tuning.best?.objective === 'number' &&
            trans.__('Best %1: %2', tuning.metric, readingLabel(tuning.best.objective)),
          tuning.isArchitectureSearch && trans.__('Architecture search')
        ]
      })}
    />
  );
}
