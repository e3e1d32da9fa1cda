import type { TranslationBundle } from '@jupyterlab/translation';
import type { Warning } from '../../contract/outline';
import type { RunSummary, StepState } from '../../contract/runs';
import { namedCells } from '../../core/notebook/step-starts';
import { readTags } from '../../core/notebook/tags';
import { burstOf } from '../burst/names';
import { computeLabel } from '../graph/labels';
import type { IOpenNotebook } from '../outline/outlines';

export interface IStepChip {
  name: string;
  compute: string;
  burst?: string;
  state?: StepState;
  reason?: string;
}

export interface ICellChips {
  steps: IStepChip[];
  isSkipped: boolean;
  isParameters: boolean;
}

/** The chips of each cell that has any, by its id. Names come from the tags, so they never lag. */
export function describeChips(
  trans: TranslationBundle,
  { source, outline }: IOpenNotebook,
  run: RunSummary | undefined
): Map<string, ICellChips> {
  const { outline: drawn, cells } = outline.state;
  const steps = drawn?.steps ?? [];
  const byName = new Map(steps.map(step => [step.name, step]));
  const byHead = new Map(steps.map(step => [cells[step.head ?? -1]?.id, step]));
  const states = new Map(run?.steps.map(step => [step.name, step]));
  const chips = new Map<string, ICellChips>();
  for (const cell of source.state.cells.filter(({ metadata }) => metadata.tags?.length)) {
    const { id, metadata } = cell;
    const tags = readTags(metadata.tags);
    const own = namedCells([cell]).map(({ name: tagged }): IStepChip => {
      const headed = byHead.get(id);
      // A recurring name that could not be joined to its first part has a number.
      const step = headed?.name.startsWith(`${tagged} (`) ? headed : byName.get(tagged);
      const name = step?.name ?? tagged;
      const { state, reason } = states.get(name) ?? {};
      const compute = step ? computeLabel(trans, step.compute) : '';
      const burst = burstOf(step, states.get(name));
      return { name, compute, burst, state, reason: reason ?? undefined };
    });
    if (own.length || tags.skip || tags.isParameters) {
      chips.set(id, { steps: own, isSkipped: tags.skip, isParameters: tags.isParameters });
    }
  }
  return chips;
}

export function describeWarnings({ outline }: IOpenNotebook): Map<string, Warning[]> {
  const { outline: drawn, cells, problem } = outline.state;
  const byCell = new Map<string, Warning[]>();
  for (const warning of (!problem && drawn?.warnings) || []) {
    const id = cells[warning.cell ?? -1]?.id;
    if (id) {
      byCell.set(id, [...(byCell.get(id) ?? []), warning]);
    }
  }
  return byCell;
}
