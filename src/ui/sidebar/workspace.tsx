import React from 'react';
import { Section } from '../common/controls';
import { useTrans } from '../common/view';
import { useUnfolded } from '../managed/group';
import { WORKSPACE } from '../managed/model';
import { usePlace } from '../resources/hooks';
import { ModelsGroup } from '../serving/group';
import { ExperimentsGroup } from '../tuning/group';

/** The rest of the platform. It is there only with a cluster. */
export function WorkspaceSection() {
  const trans = useTrans();
  const place = usePlace();
  const { open, onToggle } = useUnfolded(WORKSPACE);
  return (
    place && (
      <Section title={trans.__('Workspace')} {...{ open, onToggle }}>
        {open && (
          <div key={place} className="jp-slipway-Workspace">
            <ExperimentsGroup />
            <ModelsGroup />
          </div>
        )}
      </Section>
    )
  );
}
