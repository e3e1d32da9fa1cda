import type { Check } from '../../contract/connection';
import type { Step } from '../../contract/plan';
import type { LaunchRecord, Place, RunEvent } from '../../contract/records';
import type { TargetName } from '../../contract/runs';
import type { Room } from '../../contract/training';
import type { IAttemptRecords, IObservation } from '../../core/runs/attempt';
import type { IAttempt } from '../../core/store/layout';
import type { IHost } from '../host/host';
import type { IStore } from '../stores/store';
import type { IEngine } from './engine';

/** Enough for another process to open the same target. */
export interface ITargetAddress {
  name: TargetName;
  context?: string;
  namespace?: string;
}

export interface ILaunch {
  attempt: IAttempt;
  step: Step;
  kernel: string;
  /** Environment variables, for where the user sets none of that name. */
  variables: Record<string, string>;
}

/** What a check found that is no refusal in itself. */
export interface IClearance {
  room: Room | null;
  notes: string[];
  /** What would happen now. A run does not keep it, since that says what did. */
  forecast?: string;
}

export interface ITargetListener {
  changed(run: string): void;
  /** Anything may have changed. */
  resync(): void;
  /** Null once changes arrive again. */
  trouble(error: unknown): void;
}

/** Starts, follows and removes attempts. */
export interface IPerformer {
  /** Fill in what the user left to the target. */
  complete(step: Step): Promise<Step>;
  /** Refuse what could not start. It creates nothing. */
  check(launch: ILaunch): Promise<IClearance>;
  /** What `launch` would create, for people to read. It holds no credentials. */
  manifests(launch: ILaunch): Promise<object[]>;
  /** Call `start` if all of the attempt can start now, and say whether it was called. */
  whenThereIsRoom(launch: ILaunch, start: () => Promise<void>): Promise<boolean>;
  /** Start an attempt. Doing so twice starts it once. */
  launch(launch: ILaunch): Promise<Omit<LaunchRecord, 'version' | 'time'>>;
  /** After a `launch` that was cut short: finish it if anything began, else undo it and give null. */
  mendLaunch?(launch: ILaunch): Promise<Omit<LaunchRecord, 'version' | 'time'> | null>;
  observe(records: IAttemptRecords): Promise<IObservation>;
  events(attempt: IAttempt, launch?: LaunchRecord | null): Promise<RunEvent[]>;
  /** The end of what the runner itself printed, for one that died without a result. */
  lastOutput(attempt: IAttempt, launch?: LaunchRecord | null): Promise<string>;
  /** Ask the runner to store what it has and end. */
  stop(records: IAttemptRecords): Promise<void>;
  /** Stop a training without ending it, so that it stores its checkpoints and frees its nodes. */
  suspend(records: IAttemptRecords): Promise<void>;
  unsuspend(records: IAttemptRecords, launch: ILaunch): Promise<void>;
  /** Free what a training that has ended still holds. */
  release?(records: IAttemptRecords): Promise<void>;
  /** Remove all that the target holds of an attempt. */
  remove(attempt: IAttempt, step: Step): Promise<void>;
  /** See that something at home follows an attempt that was sent to a burst target. True if nothing did. */
  tend?(records: IAttemptRecords): Promise<boolean>;
}

/** Where a run has its records, and its steps run unless they burst. Only `targets/` knows which kind. */
export interface ITarget extends IPerformer {
  readonly host: IHost;
  readonly address: ITargetAddress;
  /** For people: "this machine", or a namespace. */
  readonly description: string;
  /** Whether steps run away from this machine's files and packages. */
  readonly remote: boolean;
  /** How often to look at an active run, beside what `watch` reports. */
  readonly pollMs: number;
  /** How many steps of one run may be under way together. */
  readonly stepsAtOnce: number;
  readonly engine?: IEngine;
  /** This process is all that a pod has, so it can start no other that outlives it. */
  readonly isRelay?: boolean;

  place(): Promise<Place>;
  store(): Promise<IStore>;
  /** Make the store readable, where that takes starting something. `image` may serve for it. */
  wake(image?: string): Promise<void>;

  watch(listener: ITargetListener, signal: AbortSignal): void;
  checks(): Promise<Check[]>;
}
