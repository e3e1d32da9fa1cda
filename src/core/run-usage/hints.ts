import type { UsageRecord } from '../../contract/records';
import type { Hint } from '../../contract/run-usage';
import { parseQuantity } from '../kubernetes/quantity';
import type { IAttemptRecords } from '../runs/attempt';
import { IDLE_BELOW } from '../usage/flags';
import { allowancesOf, hasPods, type ISampled, recordsByMember } from './replicas';
import { type Figures, mostOf } from './spans';

const ENOUGH_MS = 60_000;
/** A GPU that told nothing for much of the time may have worked just then. */
const ENOUGH_OF_A_GPU = 0.9;
const HEADROOM = 1.25;
const MEBIBYTE = 2 ** 20;
const LEAST_SAVING = { cpu: 0.5, memory: 512 * MEBIBYTE, gpus: 1 };

/** Only an attempt that succeeded, and was sampled to its end, shows all that a step needs. */
export function hintsFor(attempt: IAttemptRecords, sampled: ISampled[]): Hint[] {
  const members = recordsByMember(attempt, sampled);
  const isWhole = (records: UsageRecord[]) =>
    records.at(-1)?.isLast &&
    records.reduce((sum, { since, time }) => sum + time - since, 0) >= ENOUGH_MS;
  if (attempt.result?.outcome !== 'succeeded' || !hasPods(attempt) || !members.every(isWhole)) {
    return [];
  }
  const allowances = allowancesOf(attempt);
  const withGpus = members.filter((_, position) => allowances[position].requests.gpus);
  const peak = (of: UsageRecord[][], figure: (record: UsageRecord) => number | null) =>
    mostOfAll(of.map(records => mostOf(records.map(figure))));
  const hint = (resource: Hint['resource'], used: number | null, size: (of: number) => string) => {
    const asked = allowances[0].requests[resource];
    if (asked === null || used === null) {
      return [];
    }
    const suggested = size(used);
    const amount = parseQuantity(suggested)!;
    const isWorthIt = amount <= asked / 2 && asked - amount >= LEAST_SAVING[resource];
    return isWorthIt ? [{ resource, asked, used, suggested }] : [];
  };
  return [
    ...hint('gpus', peak(withGpus, busyGpus), String),
    ...hint(
      'cpu',
      peak(members, ({ cpuPeak }) => cpuPeak),
      cpuFor
    ),
    ...hint(
      'memory',
      peak(members, ({ memoryPeak }) => memoryPeak),
      memoryFor
    )
  ];
}

function mostOfAll(figures: Figures): number | null {
  return figures.includes(null) ? null : mostOf(figures);
}

function busyGpus({ gpus, spans, since, time }: UsageRecord): number | null {
  const isKnown = (values: Figures) =>
    spans.reduce((sum, length, at) => sum + (typeof values[at] === 'number' ? length : 0), 0) >=
    (time - since) * ENOUGH_OF_A_GPU;
  return gpus.length && gpus.every(({ utilisation }) => isKnown(utilisation))
    ? gpus.filter(({ utilisationPeak }) => utilisationPeak! >= IDLE_BELOW).length
    : null;
}

function cpuFor(cores: number): string {
  const quarters = Math.max(Math.ceil(cores * HEADROOM * 4), 1);
  return quarters < 8 && quarters !== 4 ? `${quarters * 250}m` : String(Math.ceil(quarters / 4));
}

function memoryFor(bytes: number): string {
  const quarters = Math.max(Math.ceil((bytes * HEADROOM) / (256 * MEBIBYTE)), 1);
  return quarters < 8 && quarters !== 4 ? `${quarters * 256}Mi` : `${Math.ceil(quarters / 4)}Gi`;
}
