import type { Request } from '../../contract/operations';
import type { Compute, StepOptions } from '../../contract/notebook';
import type { IChosen } from './choices';

export type Draft = Pick<Request<'plan'>, 'notebook' | 'split'> & {
  train: { step?: string; cells?: number[] };
};

/** A part of a file that can train. */
export interface IScope {
  key: string;
  label: string;
  /** What else runs with it. */
  help?: string;
  /** What the file says of it, where the form starts. */
  own: StepOptions;
  /** What the form's empty fields come to. */
  inherited: Compute;
  /** Absent where there is no step of the file's own to hold the choices. */
  save?(chosen: IChosen): void;
  draft(chosen: IChosen): Promise<Draft>;
}

/** The file that the form is about. */
export interface ISubject {
  readonly path: string;
  readonly takesArguments: boolean;
  /** Null while they are being read. */
  scopes(): IScope[] | null;
  /** Why they cannot be read. */
  problem(): string | null;
  /** Tell `listener` of each change of the file, until the returned function is called. */
  watch(listener: () => void): () => void;
  /** Done before a run starts. */
  prepare?(): Promise<void>;
}
