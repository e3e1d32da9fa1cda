import React, { useMemo } from 'react';
import type { Flag } from '../../contract/usage';
import { usePolled } from '../common/polled';
import { useWorkbench } from '../common/view';
import { FlagNotice } from '../gauges/flag';
import { ownerKindLabel } from './labels';
import { OwnerName, StopButton } from './owners';

const POLL_MS = 15_000;
const MOST_SHOWN = 5;

/** The pods, other than runs', that hold an idle GPU or are short of memory. Asking samples them. */
export function FlaggedPods() {
  const { client, lab } = useWorkbench();
  const read = useMemo(() => () => client.call('podReadings', {}), [client]);
  const { value, problem } = usePolled(read, POLL_MS);
  const isIdle = ({ flags }: { flags: Flag[] }) => Number(flags.some(f => f.kind === 'idle-gpu'));
  // A flag that cannot be renewed may no longer be true, and invites a stop.
  const flagged = (problem ? [] : (value?.pods ?? []))
    .filter(({ flags }) => flags.length)
    .sort((a, b) => isIdle(b) - isIdle(a));
  const more = flagged.length - MOST_SHOWN;
  // No flag must not be taken for no idle GPU.
  const unread = value?.pods.filter(({ gpusMissing }) => gpusMissing) ?? [];
  const refusal = value?.running && value.missing?.why === 'forbidden' ? value.missing : null;
  return (
    <>
      {flagged.slice(0, MOST_SHOWN).map(({ pod, flags }) => (
        <FlaggedPod key={pod} pod={pod} flags={flags} />
      ))}
      {more > 0 && (
        <span className="jp-slipway-Muted">
          {lab.trans._n('%1 more pod is flagged.', '%1 more pods are flagged.', more)}
        </span>
      )}
      {(refusal ?? unread.length > 0) && (
        <details className="jp-slipway-GaugeNote jp-slipway-Muted">
          <summary>
            {refusal
              ? lab.trans.__("Other pods' use cannot be read.")
              : lab.trans._n(
                  'The GPUs of %1 pod cannot be read.',
                  'The GPUs of %1 pods cannot be read.',
                  unread.length
                )}
          </summary>
          {refusal?.message}
          {unread.slice(0, MOST_SHOWN).map(({ pod, gpusMissing }) => (
            <div key={pod}>
              {pod}: {gpusMissing!.message}
            </div>
          ))}
        </details>
      )}
    </>
  );
}

function FlaggedPod({ pod, flags }: { pod: string; flags: Flag[] }) {
  const { client, lab } = useWorkbench();
  const read = useMemo(() => () => client.call('podOwner', { pod }), [client, pod]);
  const { value: owner } = usePolled(read, null);
  // This server's own gauges tell of its memory, with a gentler fix.
  const shown = flags.filter(({ kind }) => kind === 'idle-gpu' || !owner?.isSelf);
  if (!owner || shown.length === 0) {
    return null;
  }
  return (
    <div className="jp-slipway-FlaggedPod" title={pod}>
      <span>
        {owner.isSelf ? lab.trans.__('This server') : <OwnerName owner={owner} />}{' '}
        <span className="jp-slipway-Muted">{ownerKindLabel(lab.trans, owner)}</span>
      </span>
      {shown.map(flag => (
        <FlagNotice key={flag.kind} flag={flag}>
          <StopButton owner={owner} />
        </FlagNotice>
      ))}
    </div>
  );
}
