import type { DocumentRegistry } from '@jupyterlab/docregistry';
import { messageOf } from '../../contract/errors';
import type { Outline } from '../../contract/outline';
import type { Client } from '../client/client';
import { Model } from '../common/model';
import type { ISourceCell, NotebookSource } from './source';

const RETRY_MS = 5000;

interface IOutlineState {
  /** Null before the first answer, and while nothing watches. */
  outline: Outline | null;
  /** The cells that its positions refer to. The notebook may have moved on. */
  cells: ISourceCell[];
  problem: string | null;
  /** The step that the user picked by name, rather than by being in one of its cells. */
  chosen: string | null;
}

/** A document's steps. It asks as soon as there is a change, but only one question at a time. */
export class OutlineModel extends Model<IOutlineState> {
  private watchers = 0;
  private isAsking = false;
  private isOutdated = false;
  private retry: number | undefined;

  constructor(
    private readonly client: Client,
    readonly context: DocumentRegistry.Context,
    /** Null for a document that is read from its file. */
    readonly source: NotebookSource | null
  ) {
    super({ outline: null, cells: [], problem: null, chosen: null });
    source?.subscribe(() => this.refresh());
    context.pathChanged.connect(this.refresh, this);
  }

  /** Follow the document until the returned function is called. */
  watch(): () => void {
    this.watchers += 1;
    if (this.watchers === 1) {
      this.refresh();
    }
    return () => {
      this.watchers -= 1;
      if (!this.watchers) {
        this.update({ outline: null, problem: null });
      }
    };
  }

  refresh(): void {
    this.isOutdated = true;
    if (!this.isAsking) {
      this.isAsking = true;
      // After the rest of this edit, which may change many cells.
      queueMicrotask(() => void this.ask());
    }
  }

  private async ask(): Promise<void> {
    const { context } = this;
    while (this.isOutdated && this.watchers && !context.isDisposed) {
      this.isOutdated = false;
      clearTimeout(this.retry);
      const notebook = this.source?.state;
      const answer = await this.client.call('outline', { path: context.localPath, notebook }).then(
        outline => ({ outline, cells: notebook?.cells ?? [], problem: null }),
        (error: unknown) => {
          this.retry = window.setTimeout(() => this.refresh(), RETRY_MS);
          return { problem: messageOf(error) };
        }
      );
      if (this.watchers) {
        this.update(answer);
      }
    }
    this.isAsking = false;
  }
}
