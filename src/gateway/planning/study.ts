import type { Notebook } from '../../contract/notebook';
import type { Outline } from '../../contract/outline';
import type { Sharing, Step } from '../../contract/plan';
import type { IDeclared } from '../../core/plan/parameters';
import { stepIds } from '../../core/plan/step-ids';
import type { IProgram } from '../bundle/collect';

/** What reading a file shows, whatever its format. */
export interface IStudy {
  outline: Outline;
  /** The rest is needed only for a run, and only if no warning blocks one. */
  forRun(run: { parameters: Record<string, string>; remote: boolean }): IRunStudy;
}

export interface IRunStudy {
  notebook: Notebook;
  kernel: string;
  parameters: IDeclared['parameters'];
  values: Record<string, string>;
  steps: Step[];
  sharing: Sharing | null;
  programs: IProgram[];
  include: string[];
}

/** The plan's steps for an outline, each with what `particular` says of it. */
export function planSteps({ steps }: Outline, particular: (at: number) => Partial<Step>): Step[] {
  const ids = stepIds(steps.map(step => step.name));
  return steps.map(({ name, edges, cells, compute, retries, timeout, outputs }, at) => ({
    id: ids.get(name)!,
    name,
    after: edges.map(edge => ids.get(edge.from)!),
    follows: edges
      .filter(({ reasons }) => reasons.includes('prev') || reasons.includes('outside'))
      .map(edge => ids.get(edge.from)!),
    cells,
    compute,
    retries,
    timeout,
    outputs,
    keep: [],
    unwanted: [],
    metrics: [],
    key: '',
    folder: '',
    kernel: null,
    environment: [],
    training: null,
    ...particular(at)
  }));
}
