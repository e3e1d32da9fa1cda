import * as z from 'zod';
import type { Cell, Notebook } from '../../contract/notebook';

const ID_PREFIX = 'joined-';

const Described = z.object({
  kernelspec: z.object({ language: z.string() }).optional().catch(undefined),
  language_info: z.object({ name: z.string() }).optional().catch(undefined)
});

/** One notebook that holds the cells of several files, since a plan has only one. */
export class JoinedNotebook {
  readonly notebook: Notebook;
  private readonly ids: Set<string>;

  constructor({ metadata, cells }: Pick<Notebook, 'metadata' | 'cells'>) {
    this.notebook = { nbformat: 4, nbformat_minor: 5, metadata, cells: [...cells] };
    this.ids = new Set(cells.map(cell => cell.id));
  }

  /** Shows, in the executed notebook, where a file's cells begin. */
  addTitle(name: string, file: string): void {
    const plain = (text: string) => text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>&$#~]/g, '\\$&');
    const source = `# ${plain(name)}\n\nFrom ${plain(file)}`;
    this.add({ id: '', cell_type: 'markdown', source, metadata: {} });
  }

  addCode(source: string): number {
    return this.add({
      id: '',
      cell_type: 'code',
      source,
      metadata: {},
      execution_count: null,
      outputs: []
    });
  }

  /** Returns the cell's position. */
  add(cell: Cell): number {
    let number = this.notebook.cells.length + 1;
    while (this.ids.has(`${ID_PREFIX}${number}`)) {
      number += 1;
    }
    this.ids.add(`${ID_PREFIX}${number}`);
    return this.notebook.cells.push({ ...cell, id: `${ID_PREFIX}${number}` }) - 1;
  }
}

export function wasJoined({ id }: Cell): boolean {
  return id.startsWith(ID_PREFIX);
}

/** The language that a notebook says it is in, unless that is Python. */
export function otherLanguage({ metadata }: Notebook): string | null {
  const { kernelspec, language_info } = Described.parse(metadata);
  const language = kernelspec?.language || language_info?.name;
  return language && !/python/i.test(language) ? language : null;
}
