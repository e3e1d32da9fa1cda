import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Client } from '../client/client';
import { OutlineModel } from './model';
import { NotebookSource } from './source';

export interface IOpenNotebook {
  source: NotebookSource;
  outline: OutlineModel;
}

/** One outline for each open notebook, shared by all views of it. */
export class Outlines {
  private readonly open = new WeakMap<NotebookPanel['context'], IOpenNotebook>();

  constructor(private readonly client: Client) {}

  of({ context }: NotebookPanel): IOpenNotebook {
    if (!this.open.has(context)) {
      const source = new NotebookSource(context.model);
      this.open.set(context, { source, outline: new OutlineModel(this.client, context, source) });
    }
    return this.open.get(context)!;
  }
}
