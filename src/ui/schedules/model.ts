import { Notification } from '@jupyterlab/apputils';
import type { ScheduledRun, ScheduleFailure } from '../../contract/schedules';
import type { Client } from '../client/client';
import { wasUnfolded } from '../common/folds';
import { Model } from '../common/model';
import type { ConnectionModel } from '../connection/model';
import { CommandIDs } from '../shell/ids';
import type { ILab } from '../shell/lab';

const RETRY_MS = 60_000;

/** `revision` grows whenever the list of schedules may have changed. */
export class SchedulesModel extends Model<{ open: boolean; revision: number }> {
  private place = '';
  private timer: number | undefined;
  private isDue = false;

  constructor(
    private readonly lab: ILab,
    private readonly client: Client,
    connection: ConnectionModel
  ) {
    super({ open: wasUnfolded('schedules') ?? true, revision: 0 });
    connection.subscribe(() => {
      const { chosen, store } = connection.state.connection ?? {};
      const place = chosen && store ? JSON.stringify([chosen, store]) : '';
      if (place !== this.place) {
        this.place = place;
        void this.review();
      }
    });
    document.addEventListener('visibilitychange', () => this.isDue && void this.review());
  }

  /** Call after changing a schedule, and when one of its runs has ended. */
  changed(): void {
    this.update({ revision: this.state.revision + 1 });
    void this.review();
  }

  /** The gateway gives each failure once, so only a tab that can be seen asks. */
  private async review(): Promise<void> {
    clearTimeout(this.timer);
    this.isDue = document.hidden;
    if (!this.place || this.isDue) {
      return;
    }
    // The sidebar says what is wrong with the connection.
    const { failures, againMs } = await this.client
      .call('reviewSchedules', {})
      .catch(() => ({ failures: [], againMs: RETRY_MS }));
    for (const schedule of new Set(failures.map(failure => failure.schedule))) {
      this.announce(failures.filter(failure => failure.schedule === schedule));
    }
    clearTimeout(this.timer);
    if (againMs !== null) {
      this.timer = window.setTimeout(() => this.review(), againMs);
    }
  }

  /** One schedule's, the latest first. */
  private announce(failures: ScheduleFailure[]): void {
    const { trans } = this.lab;
    const [latest] = failures;
    const time = new Date(latest.created).toLocaleString([], {
      dateStyle: 'medium',
      timeStyle: 'short'
    });
    const message =
      failures.length === 1
        ? trans.__('The scheduled run of %1 on %2 failed.', latest.name, time)
        : trans.__(
            '%1 scheduled runs of %2 failed, the last on %3.',
            failures.length,
            latest.name,
            time
          );
    const open = { label: trans.__('Open'), callback: () => openScheduledRun(this.lab, latest) };
    Notification.error(message, { actions: [open], autoClose: false });
  }
}

export function openScheduledRun({ app }: ILab, { id, pipelineRun }: ScheduledRun): void {
  void (id
    ? app.commands.execute(CommandIDs.openRun, { id })
    : pipelineRun
      ? app.commands.execute(CommandIDs.openPipelineRun, { id: pipelineRun })
      : app.commands.execute(CommandIDs.showSchedules));
}
