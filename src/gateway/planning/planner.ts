import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import { type Notebook, NOTEBOOK_OPTIONS_KEY } from '../../contract/notebook';
import type { Outline } from '../../contract/outline';
import type { Step } from '../../contract/plan';
import { notebookName } from '../../core/format';
import type { IGraph } from '../../core/graph/graph';
import { toSharing } from '../../core/graph/sharing';
import { kernelName, readNotebook, readOptions } from '../../core/notebook/read';
import { outlineNotebook } from '../../core/plan/outline';
import { declaredParameters, parameterValues, textsIn } from '../../core/plan/parameters';
import { stepIds } from '../../core/plan/step-ids';
import { runnableCells } from '../../core/plan/steps';
import { collectFiles } from '../bundle/collect';
import { bundledFile, type IHost } from '../host/host';
import { findInterpreter } from '../host/kernels';
import { decodeText, errorCode, isInside } from '../io/files';
import { Analyser } from './analyser';
import type { IDraft, IDraftRequest, IOutlineRequest } from './draft';
import { fileWarnings } from './file-warnings';

const PRINTED_NAME = /^print\(\s*([^\W\d]\w*)\s*\)/gm;

/** Turns notebooks into drafts. It reads only; nothing is stored or started. */
export class Planner {
  private readonly analysers = new Map<string, Analyser>();

  constructor(private readonly host: IHost) {}

  /** Faults that would refuse a run are among its warnings. */
  async outline(request: IOutlineRequest): Promise<Outline> {
    return (await this.study(request)).outline;
  }

  async draft(request: IDraftRequest): Promise<IDraft> {
    const { file, root, remote } = request;
    const { notebook, options, kernel, analyser, facts, outline, graph } =
      await this.study(request);
    const fault = outline.warnings.find(warning => warning.blocks);
    if (fault) {
      throw new SlipwayError('invalid', fault.message);
    }
    const declared = declaredParameters(notebook, facts);
    const values = parameterValues(declared, request.parameters);
    const computes = outline.steps.map(step => step.compute);
    const variables = new Set(computes.flatMap(({ env }) => env.map(({ value }) => value)));
    const collected = await collectFiles({
      notebook: file,
      root,
      facts: [...facts.values()],
      texts: [...textsIn(values), ...variables],
      include: [...options.include, ...(request.include ?? [])],
      exclude: [this.host.home],
      analyse: sources => analyser.facts(sources)
    });
    const mounted = computes.flatMap(({ volumes, secrets }) => [...volumes, ...secrets]);
    const mounts = [...new Set(mounted.flatMap(mount => mount.path || []))];
    const outside = remote
      ? collected.outside.filter(({ name }) => !mounts.some(mount => isInside(mount, name)))
      : [];
    const keep = outside.map(entry => entry.name);
    return {
      file,
      notebook,
      kernel,
      parameters: declared.parameters,
      values,
      outline: { steps: outline.steps, prelude: outline.prelude },
      steps: planSteps(notebook, outline, graph, keep),
      sharing: graph.steps.length > 1 ? toSharing(graph, facts, declared.parameters) : null,
      collected,
      warnings: [
        ...outline.warnings,
        ...fileWarnings(collected.held, outside, !remote && mounted.length > 0)
      ]
    };
  }

  dispose(): void {
    this.analysers.forEach(analyser => analyser.dispose());
  }

  private async study(request: IOutlineRequest) {
    const { file, split } = request;
    const notebook = readNotebook(request.notebook ?? (await readText(file)), path.basename(file));
    const options = readOptions(notebook.metadata[NOTEBOOK_OPTIONS_KEY]);
    const compute = { ...options.compute, ...request.compute };
    const kernel = kernelName(notebook);
    const analyser = await this.analyserFor(kernel);
    const order = [...notebook.cells.keys()];
    const cells = runnableCells(notebook);
    const found = await analyser.facts(cells.map(index => notebook.cells[index].source));
    const facts = new Map(cells.map((index, position) => [index, found[position]]));
    const name = notebookName(file);
    const drawn = outlineNotebook({ notebook, order, facts, split, name, compute });
    return { notebook, options, kernel, analyser, facts, ...drawn };
  }

  private async analyserFor(kernel: string): Promise<Analyser> {
    const interpreter = await findInterpreter(this.host, kernel);
    const key = JSON.stringify(interpreter);
    const analyser =
      this.analysers.get(key) ?? new Analyser(interpreter, bundledFile(this.host, 'analysis.pyz'));
    this.analysers.set(key, analyser);
    return analyser;
  }
}

function planSteps(notebook: Notebook, outline: Outline, graph: IGraph, keep: string[]): Step[] {
  const ids = stepIds(outline.steps.map(step => step.name));
  return outline.steps.map(({ name, edges, cells, compute, retries, timeout, outputs }, at) => ({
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
    keep,
    unwanted: graph.steps[at].unwanted,
    metrics: graph.steps[at].metrics.flatMap(cell =>
      [...notebook.cells[cell].source.matchAll(PRINTED_NAME)].map(([, variable]) => variable)
    ),
    key: '',
    folder: '',
    kernel: null,
    environment: []
  }));
}

async function readText(file: string): Promise<string> {
  try {
    return decodeText(await readFile(file));
  } catch (error) {
    throw errorCode(error) === 'ENOENT'
      ? new SlipwayError('not-found', `There is no notebook at ${file}; check the path.`)
      : new SlipwayError(
          'invalid',
          `${file} cannot be read (${messageOf(error)}); name a readable .ipynb file.`
        );
  }
}
