import type { Check } from '../../contract/connection';
import type { Compute } from '../../contract/notebook';
import type { Step } from '../../contract/plan';
import type { LaunchRecord, Place, RunEvent } from '../../contract/records';
import type { IObservation, IRunRecords } from '../../core/runs/state';
import type { IAttempt } from '../../core/store/layout';
import type { IStore } from '../stores/store';

export interface ILaunch {
  attempt: IAttempt;
  step: Step;
  kernel: string;
}

export interface ITargetListener {
  changed(run: string): void;
  /** Anything may have changed. */
  resync(): void;
  /** Null once changes arrive again. */
  trouble(error: unknown): void;
}

/** A place where steps run. Nothing outside `targets/` knows which kind it is dealing with. */
export interface ITarget {
  /** For people: "this machine", or a namespace. */
  readonly description: string;
  /** Whether steps run away from this machine's files and packages. */
  readonly remote: boolean;
  /** How often to look at an active run, beside what `watch` reports. */
  readonly pollMs: number;

  place(): Promise<Place>;
  store(): Promise<IStore>;
  /** Make the store readable, where that takes starting something. `image` may serve for it. */
  wake(image?: string): Promise<void>;

  /** Fill in what the user left to the target. */
  complete(compute: Compute): Promise<Compute>;
  /** Refuse what could not start. It creates nothing. */
  check(launch: ILaunch): Promise<void>;
  /** Start an attempt. Doing so twice starts it once. */
  launch(launch: ILaunch): Promise<Omit<LaunchRecord, 'version' | 'time'>>;
  observe(attempt: IAttempt, records: IRunRecords): Promise<IObservation>;
  events(attempt: IAttempt): Promise<RunEvent[]>;
  /** The end of what the runner itself printed, for one that died without a result. */
  lastOutput(attempt: IAttempt): Promise<string>;
  /** Ask the runner to store what it has and end. */
  stop(attempt: IAttempt, records: IRunRecords): Promise<void>;
  /** Remove all that the target holds of a run. */
  remove(attempt: IAttempt): Promise<void>;

  watch(listener: ITargetListener, signal: AbortSignal): void;
  checks(): Promise<Check[]>;
}
