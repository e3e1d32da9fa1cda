import { messageOf } from '../../contract/errors';
import type { RunDetail } from '../../contract/runs';
import { LogScreen } from '../../core/log/screen';
import { isActive } from '../../core/runs/state';
import { Model } from '../common/model';
import type { IViewModel } from '../common/view';
import type { Workbench } from '../shell/workbench';

const LOG_MS = 400;
const DETAIL_MS = 3000;

interface IRunPageState {
  run: RunDetail | null;
  /** How far the log has been read. The screen is changed in place, so views follow this. */
  offset: number;
  problem: string | null;
}

/** One run and its log. It asks only while the page is visible and something may still change. */
export class RunPageModel extends Model<IRunPageState> implements IViewModel {
  readonly screen = new LogScreen();
  private visible = false;
  private busy = false;
  private detailAt = 0;
  private timer: number | undefined;
  private readonly unsubscribe: () => void;

  constructor(
    private readonly workbench: Workbench,
    private readonly id: string
  ) {
    super({ run: null, offset: 0, problem: null });
    let listed = '';
    this.unsubscribe = workbench.runs.subscribe(() => {
      const now = JSON.stringify(workbench.runs.state.runs?.get(id));
      if (now !== listed) {
        listed = now;
        this.detailAt = 0;
        void this.poll();
      }
    });
  }

  dispose(): void {
    this.visible = false;
    this.unsubscribe();
  }

  setVisible(visible: boolean): void {
    this.visible = visible;
    void this.poll();
  }

  private async poll(): Promise<void> {
    if (this.busy || !this.visible) {
      return;
    }
    clearTimeout(this.timer);
    this.busy = true;
    if (!document.hidden) {
      await this.read().then(
        () => this.state.problem && this.update({ problem: null }),
        (error: unknown) => {
          this.detailAt = 0;
          this.update({ problem: messageOf(error) });
        }
      );
    }
    this.busy = false;
    const { run, problem } = this.state;
    if (!run || isActive(run.state) || this.detailAt === 0) {
      this.timer = window.setTimeout(() => this.poll(), problem ? DETAIL_MS : LOG_MS);
    }
  }

  /** The state is read before the log, so that a finished run's log is whole. */
  private async read(): Promise<void> {
    const { client } = this.workbench;
    const { id } = this;
    if (Date.now() - this.detailAt > DETAIL_MS) {
      this.detailAt = Date.now();
      this.update({ run: await client.call('run', { id }) });
    }
    for (let more = true; more && this.visible;) {
      const page = await client.call('log', { id, offset: this.state.offset });
      page.entries.forEach(entry => this.screen.add(entry));
      more = page.more;
      if (page.next !== this.state.offset) {
        this.update({ offset: page.next });
      }
    }
  }
}
