import type { JournalEvent } from '../../contract/journal';
import type { Plan } from '../../contract/plan';
import type { IAttemptRecords } from './attempt';
import { currentAttempt, type IRunRecords, leadsOn } from './state';

export function isClosed({ result, end }: IAttemptRecords): boolean {
  return Boolean(result ?? end);
}

/**
 * The attempts whose journals, end to end, are the run's log: what Run All would print, in its
 * order. An attempt that began before an earlier step ended is held back until it is checked.
 * The list only ever grows at its end.
 */
export function loggedAttempts({ steps, cancelled, pipeline }: IRunRecords): IAttemptRecords[] {
  const isOver = (cancelled || pipeline?.end) && steps.every(step => step.attempts.every(isClosed));
  const logged: IAttemptRecords[] = [];
  for (const step of steps) {
    const stands = (attempt: IAttemptRecords) =>
      attempt === currentAttempt(step) && (step.verdict || isOver);
    logged.push(...step.attempts.filter(a => !a.order || a.order.certain || stands(a)));
    // Pipelines may end at a failure before an earlier step has had its turn.
    if (!leadsOn(step) && (!isOver || (!cancelled && step.attempts.length))) {
      break;
    }
  }
  return logged;
}

/** A reused journal speaks of an earlier notebook, whose cells may have stood elsewhere. */
export function placeEvents(
  plan: Plan,
  { attempt, result }: IAttemptRecords
): (event: JournalEvent) => JournalEvent | null {
  if (!result?.reusedFrom) {
    return event => event;
  }
  const prelude = plan.sharing?.prelude ?? [];
  const { cells } = plan.steps.find(step => step.id === attempt.step)!;
  const now = [...prelude, ...cells];
  const all = [...prelude, ...plan.steps.flatMap(step => step.cells)];
  return event => {
    if (event.type !== 'cell') {
      return event.type === 'source' || (event.type === 'note' && event.passing) ? null : event;
    }
    const index = now[result.cells.indexOf(event.index)];
    const count = plan.sharing ? all.filter(other => other <= index).length : event.count;
    return { ...event, index, count };
  };
}
