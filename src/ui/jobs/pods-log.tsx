import React, { useMemo, useState } from 'react';
import type { JobLog } from '../../contract/jobs';
import { usePolled } from '../common/polled';
import { useTrans } from '../common/view';
import { Log } from '../run-page/log';
import { JobFeed } from './feed';

const POLL_MS = 2000;
/** After the first answer only recent lines are asked for. This allows for a slow request. */
const OVERLAP_SECONDS = 60;

type ReadLog = (wanted: { replica?: string; seconds?: number }) => Promise<JobLog>;

/** The log of some pods, merged or by replica, and the picker that chooses between those. */
export function usePodsLog(readLog: ReadLog | null, replicas: string[], isOpen: boolean) {
  const trans = useTrans();
  /** Empty for all of them. */
  const [chosen, choose] = useState('');
  const read = useMemo(() => {
    const feed = new JobFeed(trans, !chosen);
    let askedAt: number | undefined;
    return (
      readLog &&
      (async () => {
        const now = Date.now();
        const seconds = askedAt && Math.ceil(Math.abs(now - askedAt) / 1000) + OVERLAP_SECONDS;
        const log = await readLog({ replica: chosen || undefined, seconds });
        askedAt = now;
        return feed.add(log);
      })
    );
  }, [readLog, trans, chosen]);
  const { value: output, problem } = usePolled(read, isOpen ? POLL_MS : null);

  const names = [...new Set([...replicas, chosen])].filter(Boolean);
  const picker = (
    <select
      className="jp-slipway-Input"
      aria-label={trans.__('Replica')}
      value={chosen}
      onChange={({ target }) => choose(target.value)}
    >
      <option value="">{trans.__('All replicas')}</option>
      {names.map(one => (
        <option key={one}>{one}</option>
      ))}
    </select>
  );
  const view = (
    <Log
      lines={output?.lines ?? []}
      dropped={output?.dropped}
      revision={output?.revision ?? 0}
      isOpen={isOpen}
      controls={picker}
      prefixOf={position => `[${output?.replicas[position]}]`}
    />
  );
  return { output, problem, names, choose, picker, view };
}
