import type { NotebookOptions } from '../../contract/notebook';
import type { Warning } from '../../contract/outline';
import type { Step } from '../../contract/plan';
import type { IHost } from '../host/host';
import type { IStore } from '../stores/store';
import type { ITarget } from '../targets/target';
import type { IDraftRequest } from './request';
import type { IRunStudy } from './study';

/** What is known of a run before its files are collected. */
export interface ISituation {
  host: IHost;
  request: IDraftRequest;
  study: IRunStudy;
  /** Those of the notebook. Other kinds of file have the defaults. */
  options: NotebookOptions;
}

/** How one kind of thing that a notebook leans on comes along: its data, packages or secrets. */
export interface IProvision<Shown> {
  /** The steps that it was given, with what they need for it. */
  steps: Step[];
  warnings: Warning[];
  /** For the panel. Null where nothing of this kind has to travel. */
  shown: Shown | null;
  /**
   * Stores or creates what the steps refer to, once nothing has refused the run. The steps that it
   * returns must have the same pods. Without a target, no cluster may be asked or changed.
   */
  supply?(steps: Step[], to: ISupplyLine): Promise<Step[]>;
}

export interface ISupplyLine {
  store: IStore;
  target: ITarget | null;
  /** For what the plan should tell the user. */
  note(message: string): void;
}
