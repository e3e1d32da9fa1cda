import type {
  Forecast,
  ScheduledRun,
  ScheduleEngine,
  ScheduleFacts
} from '../../contract/schedules';
import type { IDraft } from '../planning/draft';

/** A run as its engine knows it. Its `id` is the one that it has in the store, or will have. */
export interface IFiring extends ScheduledRun {
  /** The time of the schedule that it stands for. */
  due: number;
  /** The hash of the template that it runs. */
  template: string | null;
  /** Of a CronJob's job. */
  manifest?: object;
  /** What it shows to be amiss with its schedule. */
  problem?: string;
}

/** The facts of a schedule whose draft is not stored yet. */
export type Terms = Omit<ScheduleFacts, 'template'>;

/** One schedule, as its engine had it when it was read. */
export interface IKept {
  readonly id: string;
  readonly name: string;
  readonly engine: ScheduleEngine;
  readonly enabled: boolean;
  readonly created: number;
  readonly problem: string | null;
  /** Null for one that Slipway did not make. */
  readonly facts: ScheduleFacts | null;
  /** `last` is when it was last due. */
  forecast(now: number, last: number | null): Forecast;
  latest(): Promise<IFiring | null>;
  /** The newest of its runs that failed, were stopped, or still go on. */
  unsuccessful(): Promise<IFiring[]>;
  setEnabled(enabled: boolean): Promise<void>;
  /** If it fails, the schedule goes on as it was. */
  update(draft: IDraft, terms: Terms): Promise<void>;
  realign(): Promise<void>;
  /** Remove what an interrupted or postponed change left behind. */
  tidy(): Promise<void>;
  /** A run that is under way is not stopped. */
  remove(): Promise<void>;
}

/** Where the schedules of one engine live. */
export interface IKeeper {
  readonly engine: ScheduleEngine;
  /** Those that Slipway made. */
  own(): Promise<IKept[]>;
  /** The newest of the rest. */
  others(count: number): Promise<IKept[]>;
  find(id: string): Promise<IKept | null>;
  create(id: string, draft: IDraft, terms: Terms, experiment?: string): Promise<void>;
}

export const NO_FORECAST: Forecast = { next: [], clockChanges: [], drift: 0, expressions: [] };

export function withNotes(terms: Terms, notes: string[]): Terms {
  return { ...terms, notes: [...new Set([...terms.notes, ...notes])] };
}
