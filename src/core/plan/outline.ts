import { messageOf, parseOrRefuse } from '../../contract/errors';
import type { Facts } from '../../contract/facts';
import {
  type Compute,
  type Notebook,
  NOTEBOOK_OPTIONS_KEY,
  type Split,
  StepOptions
} from '../../contract/notebook';
import type { Outline, OutlineStep, Warning } from '../../contract/outline';
import { arrange } from '../graph/arrange';
import { drawGraph, type IGraph, type IGraphStep } from '../graph/graph';
import { cutNotebook } from '../graph/segments';
import { layCompute } from './compute';
import { describeCell } from './steps';

export interface IOutlineRequest {
  notebook: Notebook;
  /** Its cells' positions as Run All meets them. */
  order: number[];
  /** The facts of the cells that run, by position. */
  facts: Map<number, Facts>;
  split: Split;
  /** For the step of a notebook that is not cut. */
  name: string;
  /** For steps that choose none of their own. */
  compute: Compute;
}

export function outlineNotebook(request: IOutlineRequest): { outline: Outline; graph: IGraph } {
  const { notebook, facts } = request;
  const cut = cutNotebook(notebook, request.order, request.split, request.name);
  const arranged = arrange(cut, cell => facts.get(cell)!.flow);
  const graph = drawGraph(arranged, facts);
  const warnings: Warning[] = [
    ...(facts.size ? [] : [{ message: 'The notebook has no code to run.' }]),
    ...cut.warnings,
    ...arranged.warnings,
    ...graph.warnings
  ];
  const steps = graph.steps.map((step): OutlineStep => {
    const { name, cells, head, edges, variables } = step;
    const options = optionsOf(step, notebook, warnings);
    return {
      name,
      after: edges.map(edge => edge.from),
      edges,
      cells,
      head,
      variables,
      ...options,
      compute: layCompute(request.compute, options.compute),
      outputs: {
        ...Object.fromEntries(step.models.map(model => [model, true])),
        ...options.outputs
      }
    };
  });
  warnings.sort((a, b) => (a.cell ?? -1) - (b.cell ?? -1));
  return { outline: { steps, prelude: graph.prelude, warnings }, graph };
}

export function readStepOptions(saved: unknown, cell: number): StepOptions {
  return parseOrRefuse(
    StepOptions,
    saved ?? {},
    fault =>
      `The metadata.${NOTEBOOK_OPTIONS_KEY} of ${describeCell(cell)} is not valid (${fault}); correct or remove it.`
  );
}

function optionsOf({ head }: IGraphStep, notebook: Notebook, warnings: Warning[]): StepOptions {
  try {
    return readStepOptions(notebook.cells[head ?? -1]?.metadata[NOTEBOOK_OPTIONS_KEY], head!);
  } catch (error) {
    warnings.push({ cell: head!, message: messageOf(error), blocks: true });
    return StepOptions.parse({});
  }
}
