import { messageOf } from '../../contract/errors';
import type { RankChoice } from '../../contract/journal';
import type { RunDetail } from '../../contract/runs';
import { MergedScreen } from '../../core/log/merged';
import { isActive } from '../../core/runs/state';
import { Model } from '../common/model';
import { inSlices } from '../common/slices';
import type { IViewModel } from '../common/view';
import type { Workbench } from '../shell/workbench';

const LOG_MS = 400;
const MERGED_LOG_MS = 1000;
const DETAIL_MS = 3000;

interface IRunPageState {
  run: RunDetail | null;
  /** That of a failed run, whichever step is chosen. */
  failure: Pick<RunDetail, 'failedAt' | 'traceback'> | null;
  /** The step whose log and details are shown. Null for the whole run. */
  step: string | null;
  rank: RankChoice;
  tab: string;
  screen: MergedScreen;
  /** The screen is changed in place, so views follow this. At 0, nothing has been read. */
  revision: number;
  problem: string | null;
}

/** One run and its log. It asks only while the page is visible and something may still change. */
export class RunPageModel extends Model<IRunPageState> implements IViewModel {
  private visible = false;
  private busy = false;
  private detailAt = 0;
  private position: { offset?: number; cursor?: string } = {};
  private timer: number | undefined;
  private readonly unsubscribe: () => void;

  constructor(
    private readonly workbench: Workbench,
    private readonly id: string
  ) {
    super({
      run: null,
      failure: null,
      step: null,
      rank: 0,
      tab: 'log',
      screen: new MergedScreen(),
      revision: 0,
      problem: null
    });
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

  choose(step: string | null, rank: RankChoice = 0): void {
    if (step !== this.state.step || rank !== this.state.rank) {
      this.position = {};
      this.update({ step, rank, screen: new MergedScreen(), revision: 0 });
      this.detailAt = 0;
      void this.poll();
    }
  }

  private async poll(): Promise<void> {
    if (this.busy || !this.visible) {
      return;
    }
    clearTimeout(this.timer);
    this.busy = true;
    const { screen } = this.state;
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
    const { run, rank, problem } = this.state;
    if (!run || isActive(run.state) || this.detailAt === 0) {
      const usual = rank === 'all' ? MERGED_LOG_MS : LOG_MS;
      const pause = screen !== this.state.screen ? 0 : problem ? DETAIL_MS : usual;
      this.timer = window.setTimeout(() => this.poll(), pause);
    }
  }

  /** The state is read before the log, so that a finished run's log is whole. */
  private async read(): Promise<void> {
    const { client } = this.workbench;
    const { id } = this;
    const { screen, rank } = this.state;
    const step = this.state.step ?? undefined;
    if (Date.now() - this.detailAt > DETAIL_MS) {
      this.detailAt = Date.now();
      const run = await client.call('run', { id, step });
      let { failure } = this.state;
      if (run.state === 'failed') {
        failure = step === undefined ? run : (failure ?? (await client.call('run', { id })));
      }
      this.update({ run, failure });
    }
    for (let more = true; more && this.visible && screen === this.state.screen;) {
      const page = await client.call('log', { id, step, rank, ...this.position });
      await inSlices(page.entries, entry => screen.add(entry));
      if (screen !== this.state.screen) {
        return;
      }
      more = page.more;
      this.position = { offset: page.next, cursor: page.cursor };
      if (page.entries.length || !this.state.revision) {
        this.update({ revision: this.state.revision + 1 });
      }
    }
  }
}
