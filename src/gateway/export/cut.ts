import path from 'node:path';
import type { ITakenFile } from '../../core/export/file-trail';
import { describeGaps } from '../../core/export/gaps';
import { findNeeds } from '../../core/export/needs';
import type { IOrigin, IRepeatable } from '../../core/export/origins';
import type { ILinks } from '../../core/export/ports';
import { type IStatement, splitStatements } from '../../core/export/statements';
import { WILDCARD } from '../bundle/patterns';
import type { IHost } from '../host/host';
import { Analysers } from '../planning/analysers';
import type { IDraft } from '../planning/draft';

/** All that crosses the line around one step. */
export interface ICut {
  takes: ILinks;
  gives: ILinks;
  code: IRepeatable[];
  folders: string[];
  gaps: string[];
}

const NO_LINKS: ILinks = { values: new Map(), files: [] };
export const NO_CUT: ICut = { takes: NO_LINKS, gives: NO_LINKS, code: [], folders: [], gaps: [] };

export async function cutOut(host: IHost, draft: IDraft, at: number): Promise<ICut> {
  if (!draft.sharing) {
    return cutOutNode(draft, at);
  }
  const statementsOf = await readStatements(host, draft);
  const all = findNeeds({
    prelude: statementsOf(draft.sharing.prelude),
    steps: draft.outline.steps.map(({ cells, variables }) => ({
      statements: statementsOf(cells),
      variables
    })),
    parameters: draft.parameters,
    bundled: new Set(draft.collected.files.list().map(({ name }) => name))
  });
  const kinds = (values: [string, IOrigin][]) =>
    new Map(values.map(([name, { kind }]) => [name, kind]));
  const passed = all.flatMap(({ files }) => files);
  const names = draft.steps.map(step => step.name);
  return {
    takes: { values: kinds([...all[at].values]), files: pathsOf(all[at].files, passed) },
    gives: {
      values: kinds(all.flatMap(({ values }) => [...values]).filter(([, { step }]) => step === at)),
      files: pathsOf(passed.filter(({ from }) => from === at))
    },
    code: [...all[at].code],
    folders: [...all[at].folders],
    gaps: describeGaps(all[at], draft.outline.steps[at].edges, names)
  };
}

async function readStatements(host: IHost, { notebook, kernel, outline }: IDraft) {
  const cells = [...outline.prelude, ...outline.steps.flatMap(step => step.cells)];
  const pieces = cells.flatMap(cell =>
    splitStatements(notebook.cells[cell].source).map(piece => ({ ...piece, cell }))
  );
  const analysers = new Analysers(host);
  try {
    const { analyser } = await analysers.require(kernel);
    const facts = await analyser.facts(pieces.map(({ text }) => text));
    const byCell = new Map(cells.map(cell => [cell, [] as IStatement[]]));
    pieces.forEach((piece, at) => byCell.get(piece.cell)!.push({ ...piece, facts: facts[at] }));
    return (positions: number[]) => positions.flatMap(cell => byCell.get(cell)!);
  } finally {
    analysers.dispose();
  }
}

/** An Elyra node gets the declared outputs of all nodes before it, and no variables. */
function cutOutNode({ steps, outline }: IDraft, at: number): ICut {
  const edges = outline.steps.flatMap(step => step.edges);
  const outputsOf = (from: number) =>
    (edges.find(edge => edge.from === steps[from].name)?.files ?? []).map(name => ({
      path: path.posix.join(steps[from].folder, WILDCARD.test(name) ? '*' : name),
      from
    }));
  const before = new Set(steps[at].after);
  before.forEach(id => steps.find(step => step.id === id)!.after.forEach(one => before.add(one)));
  const taken = steps.flatMap(({ id }, from) => (before.has(id) ? outputsOf(from) : []));
  return {
    ...NO_CUT,
    takes: { ...NO_LINKS, files: pathsOf(taken) },
    gives: { ...NO_LINKS, files: pathsOf(outputsOf(at)) }
  };
}

/**
 * A step's files with computed names come in one folder, which its position tells apart. That
 * folder lacks those of `passed`, which have ports of their own.
 */
function pathsOf(files: ITakenFile[], passed: ITakenFile[] = []): string[] {
  const inFolder = new Set(files.flatMap(file => (file.path.includes('*') ? file.from : [])));
  const all = [...files, ...passed.filter(({ from }) => inFolder.has(from))];
  const inOrder = all.sort((a, b) => a.from - b.from);
  return [...new Set(inOrder.map(file => (file.path.includes('*') ? `*${file.from}` : file.path)))];
}
