import React from 'react';
import { useTrans } from '../common/view';
import { ManagedGroup } from '../managed/group';
import { CommandIDs } from '../shell/ids';
import { readModels, replicasLabel } from './labels';

export function ModelsGroup() {
  const trans = useTrans();
  return (
    <ManagedGroup
      kind="inferenceservice"
      title={trans.__('Served models')}
      read={readModels}
      empty={trans.__('No model is served here.')}
      open={CommandIDs.openModel}
      create={{
        label: trans.__('Deploy…'),
        command: CommandIDs.deploy,
        refused: trans.__('This account may not deploy models.')
      }}
      look={model => ({
        facts: [
          model.phase === 'ready' && replicasLabel(trans, model),
          [model.artifact?.name, model.format].filter(Boolean).join(' · ')
        ]
      })}
    />
  );
}
