import type { runUsageOperations } from '../../contract/run-usage';
import { memoizeFor } from '../io/memo';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import { ActiveRuns } from './runs-active';
import { describeUsage } from './runs-usage';

/** However many tabs ask, the store is read once in this time. */
const SHARED_FOR_MS = 2000;

export function runUsageHandlers(session: Session): HandlersOf<typeof runUsageOperations> {
  const active = new ActiveRuns();
  return {
    runUsage: async ({ id, step, replica }) => describeUsage(await session.run(id), step, replica),
    activeUsage: memoizeFor(SHARED_FOR_MS, () => active.read(session.trackers()))
  };
}
