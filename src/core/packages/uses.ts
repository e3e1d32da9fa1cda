import type { Facts } from '../../contract/facts';
import type { Notebook } from '../../contract/notebook';
import type { Step } from '../../contract/plan';
import { topOf } from './environment';
import { impliedPackages, mayProvideModules, namedModules, namedPrograms } from './implied';
import { pipRequestsIn } from './pip-lines';

type Import = Facts['imports'][number];

/** What one step's code asks of the kernel's packages. */
export interface IUse {
  imports: Import[];
  /** Those of them that it cannot run without. */
  sure: Import[];
  /** Of the cells whose work it does or builds on, enough to show all that those ask for. */
  sources: string[];
  /** Where it starts, relative to the notebook. */
  folder: string;
}

const IMPORT =
  /\bfrom[ \t]+(?=\S)([\p{L}\d_]*)(?![\p{L}\d_])\S*[ \t]+import\b|\bimport[ \t]+([^#;\n]+)/gu;

/** Tells each step's share of the imports, which are known only for all the code together. */
export class Uses {
  readonly mayProvideModules: boolean;
  private readonly inCells: Set<string>;
  private readonly sourcesOf = new Map<string, Set<string>>();

  constructor(
    private readonly notebook: Notebook,
    private readonly steps: Step[],
    private readonly prelude: number[],
    private readonly imports: Import[],
    /** Cells that ran in the kernel whose variables the run starts from. */
    before: number[] = []
  ) {
    // One cell stands for all that ask for the same, or a long chain of steps would cost its square.
    const byNeeds = new Map<string, string>();
    const telling = (cells: number[]) =>
      cells.map(cell => {
        const { source } = notebook.cells[cell];
        const finders = [importedIn, impliedPackages, namedModules, namedPrograms, pipRequestsIn];
        const needs = JSON.stringify(finders.map(find => find(source)));
        return byNeeds.get(needs) ?? byNeeds.set(needs, source).get(needs)!;
      });
    const common = telling([...before, ...prelude]);
    for (const { id, cells, after } of steps) {
      // An earlier step's values may be of any library that it imported.
      const earlier = after.flatMap(other => [...(this.sourcesOf.get(other) ?? [])]);
      this.sourcesOf.set(id, new Set([...common, ...earlier, ...telling(cells)]));
    }
    this.inCells = new Set([...byNeeds.values()].flatMap(importedIn));
    this.mayProvideModules = [...before, ...prelude, ...steps.flatMap(step => step.cells)].some(
      cell => mayProvideModules(notebook.cells[cell].source)
    );
  }

  of(step: Step): IUse {
    const { notebook, steps, prelude } = this;
    const sources = [...this.sourcesOf.get(step.id)!];
    const reached = new Set(sources.flatMap(importedIn));
    // Later steps pass over what the prelude fails to import.
    const own = [...(step.id === steps[0].id ? prelude : []), ...step.cells]
      .map(cell => notebook.cells[cell])
      .filter(({ metadata }) => !metadata.tags?.includes('raises-exception'));
    const unindented = new Set(
      own.flatMap(({ source }) => source.match(/^(import|from) .*/gm) ?? []).flatMap(importedIn)
    );
    const isInModule = ({ module }: Import) => !this.inCells.has(topOf(module));
    const imports = this.imports.filter(one => isInModule(one) || reached.has(topOf(one.module)));
    const isSure = (one: Import) =>
      one.isSure && (isInModule(one) ? steps.length === 1 : unindented.has(topOf(one.module)));
    return { folder: step.folder, imports, sure: imports.filter(isSure), sources };
  }
}

/** The top modules that its text seems to import. */
function importedIn(source: string): string[] {
  return [...source.matchAll(IMPORT)].flatMap(
    ([, from, list]) => from ?? list.split(',').map(one => one.trim().split(/[\s.]/, 1)[0])
  );
}

/** Each absolute import once. */
export function importsIn(facts: Facts[]): Import[] {
  const all = facts.flatMap(({ imports }) => imports).filter(({ level }) => level === 0);
  return [...new Map(all.map(one => [JSON.stringify(one), one])).values()];
}
