import type { Bill } from '../../contract/run-usage';
import { asPlaced } from '../burst/steps';
import type { IAttemptRecords } from '../runs/attempt';
import { runningTime } from '../runs/running-time';
import type { StateOf } from '../runs/state';
import { hourlyCost } from '../training/members';
import { allowancesOf, hasPods, type ISampled, recordsByMember } from './replicas';
import { sumOf } from './spans';

const HOUR_MS = 3_600_000;

/** Of one step. Each attempt has the size and the price of the place where it ran. */
export function billOf(
  attempts: IAttemptRecords[],
  sampled: ISampled[],
  stateOf: StateOf,
  now: number
): Bill {
  const bills = attempts.map((attempt): Bill => {
    const { compute, training } = asPlaced(attempt).step;
    const time = runningTime([attempt], stateOf, now);
    const forItsTime = (rate: number) => rate && (time === null ? null : (rate * time) / HOUR_MS);
    const price = hasPods(attempt) ? hourlyCost(compute, training) : null;
    return {
      gpuHours: forItsTime(gpusHeld(attempt, sampled)),
      cost: price === null ? null : forItsTime(price)
    };
  });
  return {
    gpuHours: sumOf(bills.map(({ gpuHours }) => gpuHours)),
    cost: bills.length ? sumOf(bills.map(({ cost }) => cost)) : null
  };
}

/** This machine may have fewer than were asked for, and nodes may share them. */
function gpusHeld(attempt: IAttemptRecords, sampled: ISampled[]): number {
  if (hasPods(attempt)) {
    return allowancesOf(attempt).reduce((sum, { requests }) => sum + requests.gpus, 0);
  }
  const records = recordsByMember(attempt, sampled).flat();
  return new Set(records.flatMap(({ gpus }) => gpus.map(({ id }) => id))).size;
}
