import type { Plan } from '../../contract/plan';
import type { RunRecord } from '../../contract/records';
import type { EngineChoice } from '../../contract/runs';
import type { IEngineSighting } from '../../core/runs/engine';
import type { IPlanned } from '../runs/planned';

export const GOES_ON: IEngineSighting = { end: null, isStopping: false, waits: [] };

export interface IEngineOptions {
  choice: EngineChoice;
  /** Each step waits for the one before it in the notebook. */
  inOrder?: boolean;
}

export interface IEngineTicket {
  /** What the user should know of the choice. */
  notes: string[];
  /** Returns the engine's id for the run. Null where the engine does not take the plan. */
  start: ((record: RunRecord, plan: Plan, isRepeat: boolean) => Promise<string>) | null;
}

/** Something on a target that orders a run's steps, in place of a conductor. Ids are its own. */
export interface IEngine {
  /** Refuse what it would fail at. It creates nothing. */
  admit(planned: IPlanned, options: IEngineOptions): Promise<IEngineTicket>;
  sight(id: string, steps: string[]): Promise<IEngineSighting>;
  stop(id: string): Promise<void>;
  remove(id: string): Promise<void>;
}
