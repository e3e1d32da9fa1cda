import type { NotebookPanel } from '@jupyterlab/notebook';
import type { Arrived, CellsPage } from '../../contract/cells';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { RunSummary } from '../../contract/runs';
import { isActive } from '../../core/runs/state';
import { Model } from '../common/model';
import type { Workbench } from '../shell/workbench';
import { arrive } from './arrival';
import { OutputWriter } from './outputs';
import { setAwaited } from './remembered';

const SHORTEST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 2000;
const MOST_NOTES = 4;

export interface ITripState {
  /** `ready` waits for the user to bring the variables. `over` ends a run that kept none. */
  phase: 'packing' | 'sending' | 'away' | 'ready' | 'returning' | 'home' | 'over';
  /** The ids of its cells, in the order in which they run. */
  cells: string[];
  /** The one that the run has reached. */
  current: string | undefined;
  target: string;
  /** The variables that went out. */
  sent: string[];
  run: RunSummary | null;
  arrived: Arrived | null;
  notes: string[];
  problem: string | null;
  /** Nothing of it is shown or followed any more. */
  isClosed: boolean;
}

/** Some cells' way out and back, as one view of their notebook shows it. */
export class Trip extends Model<ITripState> {
  private writer: OutputWriter | undefined;

  constructor(
    readonly workbench: Workbench,
    readonly panel: NotebookPanel,
    start: Pick<ITripState, 'phase' | 'cells' | 'target'>
  ) {
    super({
      ...start,
      ...{ current: undefined, sent: [], run: null, arrived: null, notes: [] },
      ...{ problem: null, isClosed: false }
    });
  }

  get isUnderWay(): boolean {
    return !this.state.isClosed && !['ready', 'home', 'over'].includes(this.state.phase);
  }

  /** The user has run the cell here, so its output is no longer the run's to write. */
  release(id: string): void {
    this.writer?.cells.forEach((cell, index, all) => cell === id && all.delete(index));
    if (['home', 'over'].includes(this.state.phase)) {
      this.close();
    }
  }

  close(): void {
    this.setAwaited(false);
    this.update({ isClosed: true });
  }

  /** Show the run's output until it ends. `cells` gives ids by positions in its notebook. */
  async follow(run: RunSummary, cells: Map<number, string>, bringsAtOnce: boolean): Promise<void> {
    const { client } = this.workbench;
    const writer = (this.writer = new OutputWriter(this.panel, cells));
    this.update({ phase: 'away', run });
    this.setAwaited(true);
    void client.call('run', { id: run.id }).then(
      ({ warnings }) => this.note(warnings),
      () => undefined
    );
    let place: Pick<CellsPage, 'attempt' | 'offset'> = { attempt: 0, offset: 0 };
    for (let pause = 0; !this.state.isClosed;) {
      try {
        const page = await client.call('cellsPage', { id: run.id, ...place });
        if (this.state.isClosed) {
          return;
        }
        if (page.attempt !== place.attempt) {
          writer.begin();
        }
        writer.write(page.events);
        place = { attempt: page.attempt, offset: page.offset };
        this.note(page.events.flatMap(event => (event.type === 'note' ? event.text : [])));
        this.update({ run: page.run, current: writer.current, problem: null });
        if (!page.more && !isActive(page.run.state)) {
          return page.run.state !== 'succeeded'
            ? this.end(null)
            : bringsAtOnce
              ? this.bring()
              : this.update({ phase: 'ready' });
        }
        pause = page.more ? 0 : page.events.length ? SHORTEST_PAUSE_MS : longer(pause);
      } catch (error) {
        if (error instanceof SlipwayError && error.code === 'not-found') {
          return this.end(error.message);
        }
        this.update({ problem: messageOf(error) });
        pause = LONGEST_PAUSE_MS;
      }
      await new Promise(resolve => setTimeout(resolve, pause));
    }
  }

  /** Whatever goes wrong here, the run still has the variables, and the user can try again. */
  async bring(): Promise<void> {
    this.update({ phase: 'returning', problem: null, arrived: null });
    try {
      const arrived = await arrive(this.workbench, this.panel, this.state.run!.id);
      this.setAwaited(!arrived);
      this.update({ phase: arrived ? 'home' : 'ready', arrived });
    } catch (error) {
      if (error instanceof SlipwayError && error.code === 'conflict') {
        this.end(error.message);
      } else {
        this.update({ phase: 'ready', problem: messageOf(error) });
      }
    }
  }

  private end(problem: string | null): void {
    this.setAwaited(false);
    this.update({ phase: 'over', problem });
  }

  private note(more: string[]): void {
    this.update({ notes: [...new Set([...this.state.notes, ...more])].slice(-MOST_NOTES) });
  }

  private setAwaited(isAwaited: boolean): void {
    if (this.state.run && !this.panel.isDisposed) {
      setAwaited(this.panel.context.path, this.state.run.id, isAwaited);
    }
  }
}

function longer(pause: number): number {
  return Math.min(Math.max(pause * 1.2, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
}
