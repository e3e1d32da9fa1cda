import path from 'node:path';
import type { Facts } from '../../contract/facts';
import type { Notebook } from '../../contract/notebook';
import { notebookName } from '../../core/format';
import { toSharing } from '../../core/graph/sharing';
import { compose, type IPart, positionsOf } from '../../core/kale/compose';
import { isKaleNotebook } from '../../core/kale/metadata';
import { kernelName, readNotebook } from '../../core/notebook/read';
import { outlineNotebook } from '../../core/plan/outline';
import { declaredParameters, parameterValues, textsIn } from '../../core/plan/parameters';
import { laySettings, withFlags } from '../../core/plan/settings';
import { runnableCells } from '../../core/plan/steps';
import { type Analysers, standInNote } from './analysers';
import { readDocument } from './documents';
import type { IOutlineRequest } from './request';
import { notebookSettings, readReferences } from './included';
import { type IStudy, planSteps } from './study';

const PRINTED_NAME = /^print\(\s*([^\W\d]\w*)\s*\)/gm;

/** Study a notebook, with those that its `notebook:` tags bring in. */
export async function studyNotebook(
  request: IOutlineRequest,
  analysers: Analysers
): Promise<IStudy> {
  const { file, split } = request;
  const document = readNotebook(await readDocument(request), path.basename(file));
  const language = await analysers.otherLanguageOf(document);
  if (language) {
    // Loaded on demand: most notebooks are in Python.
    const { studyOtherKernel } = await import('./other-kernel-study');
    return studyOtherKernel(request, analysers, document, language);
  }
  const own = notebookSettings(document);
  const wanted = kernelName(document);
  const [kernel, included] = await Promise.all([
    isKaleNotebook(document) ? analysers.orDefault(wanted) : analysers.require(wanted),
    readReferences(document, request)
  ]);
  const { notebook, order, parts } = compose(document, included);
  const runnable = new Set(runnableCells(notebook));
  const cells = order.filter(cell => runnable.has(cell));
  const found = await kernel.analyser.facts(cells.map(cell => notebook.cells[cell].source));
  const facts = new Map(cells.map((cell, at) => [cell, found[at]]));

  const { outline, graph, reusable } = outlineNotebook({
    notebook,
    order,
    facts,
    split,
    name: notebookName(file),
    selected: request.train?.cells,
    ...withFlags(own.settings, request.compute),
    parts: parts.map((part, at) => ({
      ...part,
      ...withFlags(laySettings(own.settings, included[at].settings), request.compute)
    }))
  });
  outline.warnings.unshift(
    ...standInNote(wanted, kernel).map(message => ({ message })),
    ...[own, ...included].flatMap(({ warnings }) => warnings)
  );

  return {
    outline,
    forRun({ parameters: typed }) {
      const declared = declaredParameters(notebook, facts);
      const values = parameterValues(declared, typed);
      const variables = outline.steps.flatMap(({ compute }) =>
        compute.env.map(({ value }) => value)
      );
      const texts = [...textsIn(values), ...new Set(variables)];
      const folders = factsByFolder(
        facts,
        path.dirname(file),
        parts.map((part, at) => [part, included[at].folder])
      );
      return {
        notebook,
        kernel: kernel.name,
        parameters: declared.parameters,
        values,
        steps: planSteps(outline, at => ({
          unwanted: graph.steps[at].unwanted,
          metrics: printedNames(notebook, graph.steps[at].metrics),
          key: reusable[at] ? '' : null
        })),
        sharing: graph.steps.length > 1 ? toSharing(graph, facts, declared.parameters) : null,
        programs: [...folders].map(([folder, ofFolder]) => ({
          folder,
          facts: ofFolder,
          texts,
          needs: [],
          analyse: sources => kernel.analyser.facts(sources)
        })),
        include: [own, ...included].flatMap(({ include }) => include)
      };
    }
  };
}

function printedNames({ cells }: Notebook, positions: number[]): string[] {
  return positions.flatMap(cell =>
    [...cells[cell].source.matchAll(PRINTED_NAME)].map(([, name]) => name)
  );
}

/** A cell's paths and imports count in its own working folder, and its variables in all of them. */
function factsByFolder(facts: Map<number, Facts>, home: string, parts: [IPart, string][]) {
  const folderOf = new Map(
    parts.flatMap(([part, folder]) => part.cells.map(cell => [cell, folder]))
  );
  const ours = new Set(
    parts.flatMap(([part]) => positionsOf(part).filter(cell => !folderOf.has(cell)))
  );
  const cells = [...facts].filter(([cell]) => !ours.has(cell));
  return new Map(
    [...new Set([home, ...folderOf.values()])].map(folder => [
      folder,
      cells.map(([cell, known]) =>
        (folderOf.get(cell) ?? home) === folder ? known : { ...known, imports: [], paths: [] }
      )
    ])
  );
}
