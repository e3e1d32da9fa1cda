import type { Facts } from '../../contract/facts';
import type { Notebook } from '../../contract/notebook';
import type { Step } from '../../contract/plan';
import { topOf } from './environment';
import { mayProvideModules } from './implied';

type Import = Facts['imports'][number];

/** What one step's code asks of the kernel's packages. */
export interface IUse {
  imports: Import[];
  /** Those of them that it cannot run without. */
  sure: Import[];
  /** The cells whose work it does or builds on. */
  sources: string[];
  /** Where it starts, relative to the notebook. */
  folder: string;
}

/** Tells each step's share of the imports, which are known only for all the code together. */
export class Uses {
  readonly mayProvideModules: boolean;
  private readonly spelled = new Map<number, Set<string>>();
  private readonly inCells: Set<string>;
  private readonly cellsOf = new Map<string, Set<number>>();

  constructor(
    private readonly notebook: Notebook,
    private readonly steps: Step[],
    private readonly prelude: number[],
    private readonly imports: Import[],
    /** Cells that ran in the kernel whose variables the run starts from. */
    before: number[] = []
  ) {
    for (const { id, cells, after } of steps) {
      // An earlier step's values may be of any library that it imported.
      const earlier = after.flatMap(other => [...(this.cellsOf.get(other) ?? [])]);
      this.cellsOf.set(id, new Set([...before, ...prelude, ...earlier, ...cells]));
    }
    const all = [...before, ...prelude, ...steps.flatMap(step => step.cells)];
    for (const cell of all) {
      const lines = notebook.cells[cell].source.match(/^.*\bimport\b.*/gm) ?? [];
      this.spelled.set(cell, new Set(lines.flatMap(line => line.match(/[\p{L}\d_]+/gu) ?? [])));
    }
    this.inCells = this.wordsOf(all);
    this.mayProvideModules = all.some(cell => mayProvideModules(notebook.cells[cell].source));
  }

  of(step: Step): IUse {
    const { notebook, steps, prelude } = this;
    const cells = [...this.cellsOf.get(step.id)!];
    const reached = this.wordsOf(cells);
    // Later steps pass over what the prelude fails to import.
    const own = [...(step.id === steps[0].id ? prelude : []), ...step.cells].filter(
      cell => !notebook.cells[cell].metadata.tags?.includes('raises-exception')
    );
    const isInModule = ({ module }: Import) => !this.inCells.has(topOf(module));
    const imports = this.imports.filter(one => isInModule(one) || reached.has(topOf(one.module)));
    const text = own.map(cell => notebook.cells[cell].source).join('\n');
    const unindented = new Set(
      text
        .match(/^(import|from) .*/gm)
        ?.join(' ')
        .match(/[\p{L}\d_]+/gu)
    );
    return {
      folder: step.folder,
      imports,
      sure: imports.filter(
        one =>
          one.isSure && (isInModule(one) ? steps.length === 1 : unindented.has(topOf(one.module)))
      ),
      sources: cells.map(cell => notebook.cells[cell].source)
    };
  }

  private wordsOf(cells: number[]): Set<string> {
    return new Set(cells.flatMap(cell => [...this.spelled.get(cell)!]));
  }
}

/** Each absolute import once. */
export function importsIn(facts: Facts[]): Import[] {
  const all = facts.flatMap(({ imports }) => imports).filter(({ level }) => level === 0);
  return [...new Map(all.map(one => [JSON.stringify(one), one])).values()];
}
