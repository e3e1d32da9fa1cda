import React, { useCallback } from 'react';
import type { ServerShare, ServerUsage } from '../../contract/readings';
import { formatMemoryShare, formatNumber } from '../../core/usage/format';
import { Empty, LinkButton } from '../common/controls';
import { useModel } from '../common/model';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useTrans, useWorkbench } from '../common/view';
import { Gauge } from '../gauges/gauge';
import { missingLabel } from '../gauges/missing';
import { Meter } from '../gauges/meter';
import { Sparkline } from '../gauges/sparkline';
import { FlagNotice } from '../gauges/flag';
import { GpuGauges } from './gpu';

const POLL_MS = 5000;
/** JupyterLab's own, the gentlest first. Not every version has each. */
const KERNEL_COMMANDS = ['running:show-panel', 'kernelmenu:shutdownAll'];

/** What this Jupyter server uses, with its kernels and terminals. */
export function ServerGauges() {
  const { client, connection, lab } = useWorkbench();
  const { lost } = useModel(connection);
  const read = useCallback(() => client.call('serverUsage', {}), [client]);
  const { value: usage, problem } = usePolled(read, POLL_MS);
  const stale = problem !== null;
  const { trans } = lab;
  return (
    <div className="jp-slipway-Server" data-stale={stale}>
      {/* The target picker says it when the server is lost. */}
      {!lost && <Trouble message={problem?.message} stale={usage !== null} />}
      {lost && stale && <p className="jp-slipway-Muted">{trans.__('These figures are stale.')}</p>}
      {usage ? <Gauges {...{ usage, stale }} /> : !stale && <Empty>{trans.__('Loading…')}</Empty>}
    </div>
  );
}

function Gauges({ usage, stale }: { usage: ServerUsage; stale: boolean }) {
  const trans = useTrans();
  const { cpu, memory, disk, gpus, gpusMissing, isPod } = usage;
  const flag = usage.flags.find(({ kind }) => kind === 'memory-near-limit');
  const cores = (used: number, of: number) =>
    trans.__('%1 / %2 cores', formatNumber(used), formatNumber(of));
  const noteOf = ({ basis }: ServerShare) =>
    ({
      limit: undefined,
      unlimited: trans.__('No limit: compared with the machine.'),
      machine: trans.__('Of the whole machine.')
    })[basis];
  return (
    <>
      <Share name={trans.__('CPU')} {...cpu} format={cores} note={noteOf(cpu)} stale={stale} />
      <Share
        name={trans.__('Memory')}
        {...memory}
        format={formatMemoryShare}
        note={noteOf(memory)}
        stale={stale}
      />
      {flag && (
        <FlagNotice flag={flag}>
          <KernelActions />
        </FlagNotice>
      )}
      <Share
        name={trans.__('Disk')}
        {...disk}
        format={formatMemoryShare}
        unknown={disk.missing ? missingLabel(trans, disk.missing) : undefined}
        note={disk.missing?.message}
        stale={stale}
      />
      {gpus.map((gpu, index) => (
        <GpuGauges key={gpu.id} {...{ gpu, index, isPod }} />
      ))}
      {gpusMissing && (
        <Gauge
          name={trans.__('GPU')}
          text={missingLabel(trans, gpusMissing, trans.__('None found'))}
          title={gpusMissing.message}
        >
          {gpusMissing.why !== 'absent' && (
            <span className="jp-slipway-Muted">{gpusMissing.message}</span>
          )}
        </Gauge>
      )}
    </>
  );
}

interface IShareProps extends Omit<ServerShare, 'basis'> {
  name: string;
  format(used: number, of: number): string;
  unknown?: string;
  note?: string;
  stale: boolean;
}

function Share({ name, used, of, recent, format, unknown, note, stale }: IShareProps) {
  const trans = useTrans();
  const text = used !== null && of !== null ? format(used, of) : (unknown ?? trans.__('Unknown'));
  return (
    <Gauge {...{ name, text }}>
      <span className="jp-slipway-Server-share">
        <Meter label={name} limit={of} {...{ text, used, stale }} />
        <Sparkline values={recent} top={of} />
      </span>
      {note && <span className="jp-slipway-Muted">{note}</span>}
    </Gauge>
  );
}

function KernelActions() {
  const { app, trans } = useWorkbench().lab;
  const labels = [trans.__('Show kernels'), trans.__('Shut down all kernels…')];
  return (
    <span className="jp-slipway-Server-actions">
      {KERNEL_COMMANDS.map(
        (id, at) =>
          app.commands.hasCommand(id) && (
            <LinkButton key={id} onClick={() => app.commands.execute(id)}>
              {labels[at]}
            </LinkButton>
          )
      )}
    </span>
  );
}
