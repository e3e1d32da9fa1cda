import React from 'react';
import { Empty, Section } from '../common/controls';
import { useTrans } from '../common/view';
import { useUnfolded } from '../managed/group';
import { WORKSPACE } from '../managed/model';
import { usePlace } from '../resources/hooks';
import { ServersGroup } from '../servers/group';
import { ModelsGroup } from '../serving/group';
import { SharingGroup } from '../sharing/group';
import { BoardsGroup } from '../tensorboards/group';
import { ExperimentsGroup } from '../tuning/group';
import { VolumesGroup } from '../volumes/group';

/** The rest of the platform. */
export function WorkspaceSection() {
  const trans = useTrans();
  const place = usePlace();
  const { open, onToggle } = useUnfolded(WORKSPACE);
  return (
    <Section id={WORKSPACE} title={trans.__('Workspace')} {...{ open, onToggle }}>
      {open && place && (
        <div key={place} className="jp-slipway-Workspace">
          <ExperimentsGroup />
          <ModelsGroup />
          <BoardsGroup />
          <ServersGroup />
          <VolumesGroup />
          <SharingGroup />
        </div>
      )}
      {open && !place && (
        <div className="jp-slipway-Workspace">
          <BoardsGroup />
          <Empty>{trans.__('Tuning, serving, servers and volumes need a cluster.')}</Empty>
        </div>
      )}
    </Section>
  );
}
