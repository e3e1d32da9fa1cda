import type { Outline, OutlineStep, Warning } from '../../contract/outline';
import { arrange } from '../graph/arrange';
import { drawGraph, type IGraph } from '../graph/graph';
import { cutNotebook } from '../graph/segments';
import { endWith, withoutIdlePreparation } from '../graph/selection';
import { relocate } from '../kale/compose';
import { cutComposition } from '../kale/retag';
import { type IChoicesRequest, StepChoices } from './step-choices';

export interface IOutlineRequest extends IChoicesRequest {
  /** Its cells' positions as Run All meets them. */
  order: number[];
  /** For the step of a notebook that is not cut. */
  name: string;
  /** Positions of cells that become the last step. */
  selected?: number[];
}

export interface IOutlined {
  outline: Outline;
  graph: IGraph;
  /** For each step, whether `--reuse` may skip it. */
  reusable: boolean[];
}

export function outlineNotebook(request: IOutlineRequest): IOutlined {
  const { notebook, order, facts, split, parts = [] } = request;
  const whole =
    parts.length && split === 'tags'
      ? cutComposition({ notebook, order, parts }, request.name)
      : cutNotebook(notebook, order, split, request.name);
  const cut = request.selected ? endWith(whole, request.selected) : whole;
  const moved = arrange(cut, cell => facts.get(cell)!.flow);
  const arranged = request.selected ? withoutIdlePreparation(moved) : moved;
  const graph = drawGraph(arranged, facts);
  const choices = new StepChoices(request);
  const chosen = graph.steps.map(step => choices.of(step));
  const steps = graph.steps.map((step, at): OutlineStep => {
    const { name, cells, head, edges, variables } = step;
    const { compute, retries, timeout, outputs, training } = chosen[at];
    return {
      name,
      after: edges.map(edge => edge.from),
      edges,
      cells,
      head,
      variables,
      compute,
      retries,
      timeout,
      training,
      outputs: { ...Object.fromEntries(step.models.map(model => [model, true])), ...outputs }
    };
  });
  const warnings = [
    ...(facts.size ? [] : [{ message: 'The notebook has no code to run.' }]),
    ...cut.warnings,
    ...arranged.warnings,
    ...graph.warnings,
    ...choices.warnings(request.selected?.reduce((a, b) => Math.min(a, b)))
  ]
    .map(warning => (parts.length ? relocate(warning, parts) : warning))
    .sort((a: Warning, b: Warning) => (a.cell ?? -1) - (b.cell ?? -1));
  return {
    outline: { steps, prelude: graph.prelude, warnings },
    graph,
    reusable: chosen.map(({ reusable }) => reusable ?? true)
  };
}
