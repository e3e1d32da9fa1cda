import type { JournalEvent } from '../../contract/journal';
import type { Notebook } from '../../contract/notebook';

interface IOutput {
  output_type: string;
  [field: string]: unknown;
}

/** Builds the executed notebook from the plan's notebook and a journal, as far as that goes. */
export class ExecutedNotebook {
  readonly notebook: Notebook;
  private outputs: IOutput[] = [];
  private count = 0;
  private clearBeforeNext = false;
  private readonly displays = new Map<string, IOutput[]>();
  /** Positions, in the order in which they ran. */
  private readonly ran = new Set<number>();

  constructor(private readonly planned: Notebook) {
    this.notebook = { ...planned, cells: planned.cells.map(cell => ({ ...cell })) };
  }

  add(event: JournalEvent): void {
    if ('index' in event && !this.planned.cells[event.index]) {
      // A damaged journal. What follows belongs to no cell.
      this.outputs = [];
      return;
    }
    switch (event.type) {
      case 'cell': {
        this.forgetFrom(event.index);
        this.ran.add(event.index);
        const cell = this.notebook.cells[event.index];
        this.outputs = cell.outputs = [];
        this.count = cell.execution_count = event.count;
        this.clearBeforeNext = false;
        cell.source = event.source ?? cell.source;
        break;
      }
      case 'source':
        this.notebook.cells[event.index].source = event.source;
        break;
      case 'stream':
        this.append({ output_type: 'stream', name: event.name, text: event.text });
        break;
      case 'result':
        this.append({ output_type: 'execute_result', execution_count: this.count, ...rich(event) });
        break;
      case 'display':
      case 'update':
        this.display(event);
        break;
      case 'error':
        this.append({
          output_type: 'error',
          ename: event.name,
          evalue: event.message,
          traceback: event.traceback
        });
        break;
      case 'clear':
        this.clearBeforeNext = event.wait;
        if (!event.wait) {
          this.outputs.length = 0;
        }
        break;
    }
  }

  /** A cell that runs again begins a training's next round, which may not get as far. */
  private forgetFrom(index: number): void {
    const order = this.ran.has(index) ? [...this.ran] : [];
    for (const position of order.slice(order.indexOf(index))) {
      this.notebook.cells[position] = { ...this.planned.cells[position] };
      this.ran.delete(position);
    }
  }

  private display(event: Extract<JournalEvent, { type: 'display' | 'update' }>): void {
    const shown = this.displays.get(event.displayId ?? '') ?? [];
    shown.forEach(output => Object.assign(output, rich(event)));
    if (event.type === 'display') {
      const output = { output_type: 'display_data', ...rich(event) };
      this.append(output);
      if (event.displayId) {
        shown.push(output);
        this.displays.set(event.displayId, shown);
      }
    }
  }

  private append(output: IOutput): void {
    if (this.clearBeforeNext) {
      this.outputs.length = 0;
      this.clearBeforeNext = false;
    }
    const last = this.outputs.at(-1);
    if (output.output_type === 'stream' && last?.name === output.name && last) {
      last.text = `${last.text}${output.text}`;
    } else {
      this.outputs.push(output);
    }
  }
}

function rich({ data, metadata }: { data: object; metadata: object }) {
  return { data, metadata };
}
