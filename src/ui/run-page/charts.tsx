import React, { type ReactNode, useMemo } from 'react';
import type { Curves } from '../../contract/curves';
import type { RunDetail } from '../../contract/runs';
import { isActive } from '../../core/runs/state';
import { Charts, NoCharts } from '../charts/charts';
import { Button, Empty } from '../common/controls';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';

const POLL_MS = 1500;

interface IRunChartsProps {
  run: RunDetail;
  step: string | null;
  rank: number;
  controls: ReactNode;
}

export function RunCharts({ run: { id, state, steps }, step, rank, controls }: IRunChartsProps) {
  const { client, lab } = useWorkbench();
  const { app, trans } = lab;
  const read = useMemo(() => {
    let last: Curves | undefined;
    return async () => {
      const curves = await client.call('curves', { id, step: step ?? undefined, rank });
      // The same object again draws nothing.
      return (last = last && JSON.stringify(last) === JSON.stringify(curves) ? last : curves);
    };
  }, [client, id, step, rank]);
  const { value, problem } = usePolled(read, isActive(state) ? POLL_MS : null);
  return (
    <div className="jp-slipway-Charts">
      <div className="jp-slipway-Log-bar">
        {controls}
        <span className="jp-slipway-Muted" role="status">
          {value?.more && trans.__('Reading the log…')}
        </span>
        <Button onClick={() => app.commands.execute(CommandIDs.compareRuns, { ids: [id] })}>
          {trans.__('Compare…')}
        </Button>
      </div>
      <Trouble message={problem?.message} stale={value !== null} />
      {!value && !problem && <Empty>{trans.__('Loading…')}</Empty>}
      {value?.steps.length === 0 && !value.more && <NoCharts mayCome={isActive(state)} />}
      {value?.steps.map(({ name, charts }) => (
        <React.Fragment key={name}>
          {step === null && steps.length > 1 && <h4>{name}</h4>}
          <Charts charts={charts} />
        </React.Fragment>
      ))}
    </div>
  );
}
