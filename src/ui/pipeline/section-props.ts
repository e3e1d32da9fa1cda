import type { NotebookOptions } from '../../contract/notebook';
import type { Preview } from '../../contract/plan';
import type { OptionChanges } from '../../core/notebook/saved-options';
import type { PlanModel } from './plan-model';

/** What each section about the things that come along is given. */
export interface ISectionProps {
  plan: PlanModel;
  /** Null before the first plan, and where that was refused. */
  preview: Preview | null;
  options: NotebookOptions;
  onChange(changes: Pick<OptionChanges, 'compute' | 'include' | 'copy'>): void;
}
