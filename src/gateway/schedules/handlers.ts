import pLimit from 'p-limit';
import type { Input } from '../../contract/operations';
import type { Session } from '../server/session';
import type { IKept } from './keeper';
import { previewSchedule } from './proposal';
import { Review } from './review';
import { type Drafter, Schedules } from './schedules';
import { Sources } from './source';

export function scheduleHandlers(session: Session) {
  const { cluster } = session;
  const sources = new Sources(session.root);
  const draft: Drafter = request =>
    session.draft({ ...request, target: 'cluster', wait: false, engine: 'auto' });
  const schedules = () =>
    new Schedules(cluster.require(), cluster.current!.tracker, sources, draft);
  const review = () => new Review(cluster.require(), cluster.current!.tracker);
  // A change reads a schedule and then replaces it, so two must not overlap.
  const inTurn = pLimit(1);
  const change =
    (action: (kept: IKept) => Promise<void>) =>
    ({ id }: { id: string }) =>
      inTurn(() => schedules().change(id, action));

  return {
    previewSchedule: async (input: Input<'previewSchedule'>) =>
      previewSchedule(cluster.require(), await draft(input), input),
    createSchedule: (input: Input<'createSchedule'>) => inTurn(() => schedules().create(input)),
    schedules: async (input: Input<'schedules'>) => schedules().list(input),
    schedule: async ({ id }: Input<'schedule'>) => schedules().describe(id),
    scheduleFailures: async ({ since }: Input<'scheduleFailures'>) => ({
      failures: await review().failuresSince(since)
    }),
    reviewSchedules: () => inTurn(() => review().carryOut()),
    enableSchedule: change(kept => kept.setEnabled(true)),
    disableSchedule: change(kept => kept.setEnabled(false)),
    realignSchedule: change(kept => kept.realign()),
    updateSchedule: (input: Input<'updateSchedule'>) => inTurn(() => schedules().update(input)),
    deleteSchedule: ({ id }: Input<'deleteSchedule'>) =>
      inTurn(() => schedules().remove(id)).then(() => ({}))
  };
}
