import type { IOutput } from '@jupyterlab/nbformat';
import type { NotebookPanel } from '@jupyterlab/notebook';
import type { JournalEvent } from '../../contract/journal';
import type { CellModel } from '../steps/cells';

interface ICodeModel extends CellModel {
  clearExecution(): void;
  outputs: {
    length: number;
    add(output: IOutput): number;
    set(index: number, output: IOutput): void;
    clear(wait?: boolean): void;
  };
}

type Rich = Extract<JournalEvent, { type: 'display' | 'update' | 'result' }>;

/** Writes a journal under its cells, as the kernel's own messages would be. */
export class OutputWriter {
  /** The id of the cell that the journal has reached. */
  current: string | undefined;
  private displays: { name: string; cell: string; position: number }[] = [];

  /** `cells` gives ids by positions in the run's notebook. One that is taken out is left alone. */
  constructor(
    private readonly panel: NotebookPanel,
    readonly cells: Map<number, string>
  ) {}

  begin(): void {
    this.current = undefined;
    this.displays = [];
    this.cells.forEach(id => this.modelOf(id)?.clearExecution());
  }

  write(events: JournalEvent[]): void {
    for (const event of joinStreams(events)) {
      if (event.type === 'cell') {
        this.current = this.cells.get(event.index);
        this.clear(false);
      } else if (event.type === 'clear') {
        this.clear(event.wait);
      } else if (event.type === 'stream') {
        this.add({ output_type: 'stream', name: event.name, text: event.text });
      } else if (event.type === 'error') {
        const { name: ename, message: evalue, traceback } = event;
        this.add({ output_type: 'error', ename, evalue, traceback });
      } else if ('data' in event) {
        this.show(event);
      }
    }
  }

  private show({ type, data, metadata, displayId }: Rich): void {
    const output = {
      data,
      metadata,
      ...(type === 'result'
        ? { output_type: 'execute_result', execution_count: null }
        : { output_type: 'display_data' })
    } as IOutput;
    for (const { cell, position } of this.displays.filter(({ name }) => name === displayId)) {
      const outputs = this.modelOf(cell)?.outputs;
      if (outputs && position < outputs.length) {
        outputs.set(position, output);
      }
    }
    const length = type === 'update' ? 0 : this.add(output);
    if (displayId && length) {
      this.displays.push({ name: displayId, cell: this.current!, position: length - 1 });
    }
  }

  private add(output: IOutput): number {
    return this.modelOf(this.current)?.outputs.add(output) ?? 0;
  }

  private clear(wait: boolean): void {
    this.displays = this.displays.filter(({ cell }) => cell !== this.current);
    this.modelOf(this.current)?.outputs.clear(wait);
  }

  /** Moving a cell gives it a new model. */
  private modelOf(id: string | undefined): ICodeModel | undefined {
    const isOurs = id !== undefined && [...this.cells.values()].includes(id);
    const cell = isOurs && this.panel.content.widgets.find(({ model }) => model.id === id);
    return cell && cell.model.type === 'code' ? (cell.model as ICodeModel) : undefined;
  }
}

function joinStreams(events: JournalEvent[]): JournalEvent[] {
  const joined: JournalEvent[] = [];
  for (const event of events) {
    const last = joined.at(-1);
    if (event.type === 'stream' && last?.type === 'stream' && last.name === event.name) {
      last.text += event.text;
    } else {
      joined.push({ ...event });
    }
  }
  return joined;
}
