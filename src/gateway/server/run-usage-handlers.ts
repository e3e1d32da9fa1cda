import type { runUsageOperations } from '../../contract/run-usage';
import { memoizeFor } from '../io/memo';
import { ActiveRuns } from '../usage/runs-active';
import { describeUsage } from '../usage/runs-usage';
import type { Handlers } from './handlers';
import type { Session } from './session';

/** However many tabs ask, the store is read once in this time. */
const SHARED_FOR_MS = 2000;

export function runUsageHandlers(
  session: Session
): Pick<Handlers, keyof typeof runUsageOperations> {
  const active = new ActiveRuns();
  return {
    runUsage: async ({ id, step, replica }) => describeUsage(await session.run(id), step, replica),
    activeUsage: memoizeFor(SHARED_FOR_MS, () => active.read(session.trackers()))
  };
}
