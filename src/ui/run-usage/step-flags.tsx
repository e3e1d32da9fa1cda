import React from 'react';
import type { ReplicaUsage } from '../../contract/run-usage';
import { joinedFlags } from '../../core/run-usage/joined-flags';
import { Button } from '../common/controls';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { FlagNotice } from '../gauges/flag';

/** The flags of a step's replicas, each kind once. `id` is the run's. */
export function StepFlags({ id, replicas }: { id: string; replicas: ReplicaUsage[] }) {
  const { app, trans } = useWorkbench().lab;
  return (
    <>
      {joinedFlags(replicas.flatMap(({ flags }) => flags)).map(flag => (
        <FlagNotice key={flag.kind} flag={flag}>
          <Button onClick={() => app.commands.execute(CommandIDs.cancelRun, { id })}>
            {trans.__('Cancel run…')}
          </Button>
        </FlagNotice>
      ))}
    </>
  );
}
