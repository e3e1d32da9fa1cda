import type { Notebook, Split } from '../../contract/notebook';
import type { Warning } from '../../contract/outline';
import { listed } from '../format';
import { findReferences } from '../kale/references';
import { readTags } from '../notebook/tags';
import { describeCell } from './steps';
import { type IOutlined, type IOutlineRequest, outlineNotebook } from './outline';

/** Only Python's variables can be followed and moved, so a notebook in another language stays whole. */
export function outlineAsOneStep(request: IOutlineRequest, language: string): IOutlined {
  const outlined = outlineNotebook({ ...request, split: 'none' });
  const { outline } = outlined;
  const [step] = outline.steps;
  const cell = step.head ?? undefined;
  const kept = Object.keys(step.outputs).filter(name => step.outputs[name]);
  outline.warnings.push(...unusedTags(request.notebook, request.split, language));
  if (kept.length) {
    const message = `Variables of ${language} cannot be kept as outputs (${listed(kept)}); write them to files, which the run keeps.`;
    outline.warnings.push({ cell, message });
  }
  if (step.training) {
    outline.warnings.push({ cell, message: noTraining(language), blocks: true });
  }
  step.outputs = {};
  return outlined;
}

export function noTraining(language: string): string {
  return `Distributed training needs Python, and this notebook is in ${language}; run it as an ordinary step.`;
}

function unusedTags(notebook: Notebook, split: Split, language: string): Warning[] {
  const tags = notebook.cells.map(({ cell_type, metadata }) =>
    readTags(cell_type === 'code' ? metadata.tags : [])
  );
  const warnings: Warning[] = findReferences(notebook).map(({ cell, name }) => ({
    cell,
    message: `The tag notebook:${name} on ${describeCell(cell)} cannot be followed from a notebook in ${language}; remove the tag.`,
    blocks: true
  }));
  const tagged = tags.findIndex(({ steps, skip }) => steps.length && !skip);
  if (split === 'tags' ? tagged >= 0 : split !== 'none') {
    const unused =
      split === 'tags'
        ? 'its step tags are not used, and the settings of its first cell count for all of it'
        : `it is not cut by ${split}`;
    const message = `A notebook in ${language} runs as one step; ${unused}.`;
    warnings.push(split === 'tags' ? { cell: tagged, message } : { message });
  }
  const cell = tags.findIndex(({ isParameters, skip }) => isParameters && !skip);
  if (cell >= 0) {
    const message = `A notebook in ${language} has no parameters, so ${describeCell(cell)} runs as it is written; pass values as environment variables.`;
    warnings.push({ cell, message });
  }
  return warnings;
}
