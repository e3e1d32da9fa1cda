import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Notebook } from '../../contract/notebook';
import type { Outline } from '../../contract/outline';
import { type IWants, wantsOf } from '../../core/cells/wants';
import { notebookName } from '../../core/format';
import { drawGraph } from '../../core/graph/graph';
import { cutNotebook, type ISegment } from '../../core/graph/segments';
import { toSharing } from '../../core/graph/sharing';
import { ANY_NAME } from '../../core/graph/tracer';
import { kernelName, readNotebook } from '../../core/notebook/read';
import { otherLanguage } from '../../core/plan/joined';
import { withFlags } from '../../core/plan/settings';
import { StepChoices } from '../../core/plan/step-choices';
import { runnableCells } from '../../core/plan/steps';
import type { Analysers } from '../planning/analysers';
import { readDocument } from '../planning/documents';
import type { IOutlineRequest } from '../planning/request';
import { notebookSettings } from '../planning/included';
import { type IStudy, planSteps } from '../planning/study';

/** What the kernel's values say of the files that the cells will use. */
export interface IKernelHints {
  sources: string[];
  paths: string[];
}

export interface ICellsStudy extends IStudy {
  wants: IWants & { sources: string[] };
}

/** The selected cells as a run's only step, with the settings of the step that the first is in. */
export async function studyCells(
  request: IOutlineRequest,
  analysers: Analysers,
  selected: number[],
  hints: IKernelHints
): Promise<ICellsStudy> {
  const { file } = request;
  const notebook = readNotebook(await readDocument(request), path.basename(file));
  const cells = codeAmong(notebook, selected);
  const kernel = await analysers.orDefault(kernelName(notebook));
  const sources = cells.map(cell => notebook.cells[cell].source);
  const found = await kernel.analyser.facts([...sources, ...hints.sources]);
  const facts = new Map(cells.map((cell, at) => [cell, found[at]]));

  const own = notebookSettings(notebook);
  const settings = withFlags(own.settings, request.compute);
  const choices = new StepChoices({ notebook, facts, split: 'tags', ...settings });
  const segments = segmentsUpTo(notebook, cells[0], notebookName(file));
  const { compute, retries, timeout, training } = segments.map(one => choices.of(one)).at(-1)!;
  const { name, head } = segments.at(-1)!;
  const graph = drawGraph(
    { prelude: [], segments: [{ name, head, cells, prev: [], metrics: [] }], warnings: [] },
    facts
  );
  const { variables } = graph.steps[0];
  const options = { compute, retries, timeout, training, outputs: {} };
  const outline: Outline = {
    // They do not run, but a training's framework is told from them.
    prelude: runnableCells(notebook).filter(cell => cell < cells[0]),
    steps: [{ name, head, cells, after: [], edges: [], variables, ...options }],
    warnings: [
      ...own.warnings,
      ...choices.warnings(0).filter(({ cell }) => cell === head),
      ...graph.warnings.filter(({ blocks }) => blocks)
    ]
  };
  // The kernel is the step after it, and may read any name.
  const sharing = { ...toSharing(graph, facts, []), lastUse: { [ANY_NAME]: 1 } };
  const uses = cells.map(cell => ({ use: sharing.uses[cell], facts: facts.get(cell)! }));
  return {
    outline,
    wants: { ...wantsOf(uses), sources },
    forRun: () => ({
      notebook,
      kernel: kernel.name,
      parameters: [],
      values: {},
      steps: planSteps(outline, () => ({ key: null })),
      sharing,
      programs: [
        {
          folder: path.dirname(file),
          facts: [...found.slice(cells.length), ...facts.values()],
          texts: [...hints.paths, ...compute.env.map(({ value }) => value)],
          needs: [],
          analyse: texts => kernel.analyser.facts(texts)
        }
      ],
      include: own.include
    })
  };
}

/** A skipped cell runs too, as it does when it is run in the kernel. */
function codeAmong(notebook: Notebook, selected: number[]): number[] {
  const language = otherLanguage(notebook);
  if (language) {
    throw new SlipwayError(
      'invalid',
      `This notebook's kernel speaks ${language}, and only Python's variables can travel; choose a Python kernel.`
    );
  }
  const chosen = new Set(selected);
  const cells = notebook.cells.flatMap(({ cell_type, source }, at) =>
    chosen.has(at) && cell_type === 'code' && source.trim() ? [at] : []
  );
  if (cells.length === 0) {
    throw new SlipwayError('invalid', 'The selection has no code; select one or more code cells.');
  }
  return cells;
}

function segmentsUpTo(notebook: Notebook, cell: number, name: string): ISegment[] {
  const { segments } = cutNotebook(notebook, [...notebook.cells.keys()], 'tags', name);
  return segments.filter(({ head }, at) => at === 0 || head! <= cell);
}
