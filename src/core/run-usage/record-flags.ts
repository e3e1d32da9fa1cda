import type { UsageRecord } from '../../contract/records';
import type { Flag } from '../../contract/usage';
import { flagsOf, IDLE_BELOW } from '../usage/flags';
import { latestReadings } from './spans';

/** The spans that a runner keeps as it sampled them. */
const UNTHINNED = 90;

export function flagsOfRecord(record: UsageRecord, memoryLimit: number | null): Flag[] {
  return flagsOf(latestReadings(record, UNTHINNED), memoryLimit).map(flag =>
    flag.kind === 'idle-gpu' ? { ...flag, since: idleStarts(record)[flag.gpus - 1] } : flag
  );
}

/** When each GPU last worked, earliest first. That may lie far back among the thinned spans. */
function idleStarts({ since, spans, gpus }: UsageRecord): number[] {
  return gpus
    .map(({ utilisation }) => {
      const busy = spans.findLastIndex((_, at) => (utilisation[at] ?? 1) >= IDLE_BELOW);
      return spans.slice(0, busy + 1).reduce((time, length) => time + length, since);
    })
    .sort((a, b) => a - b);
}
