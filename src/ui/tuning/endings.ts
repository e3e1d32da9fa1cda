import { Notification } from '@jupyterlab/apputils';
import type { Client } from '../client/client';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { ILab } from '../shell/lab';
import { readTunings } from './labels';

/** Katib ends an experiment some time after its last run. */
const LOOKS_MS = [8000, 20_000, 60_000];
const NOTICE_MS = 8000;

/** Announces an experiment's end once, in place of each of its trials'. */
export class ExperimentEndings {
  private readonly timers = new Map<string, number>();
  private readonly announced = new Set<string>();

  constructor(
    private readonly lab: ILab,
    private readonly client: Client
  ) {}

  /** One of its trials has ended. */
  expect(name: string, [pause, ...later] = LOOKS_MS): void {
    const look = async () => {
      this.timers.delete(name);
      if (!(await this.announce(name).catch(() => false)) && later.length) {
        this.expect(name, later);
      }
    };
    clearTimeout(this.timers.get(name));
    this.timers.set(name, window.setTimeout(look, pause));
  }

  private async announce(name: string): Promise<boolean> {
    const { app, trans } = this.lab;
    const { items } = await readTunings(this.client);
    const { phase, created } = items.find(one => one.name === name) ?? {};
    if (phase !== 'succeeded' && phase !== 'failed') {
      return phase === undefined;
    }
    if (!this.announced.has(`${name} ${created}`)) {
      this.announced.add(`${name} ${created}`);
      const isShown = app.shell.currentWidget?.id === WidgetIDs.managed('experiment', name);
      const callback = () => void app.commands.execute(CommandIDs.openExperiment, { name });
      Notification.emit(
        phase === 'failed'
          ? trans.__('The experiment %1 failed.', name)
          : trans.__('The experiment %1 has finished.', name),
        phase === 'failed' ? 'error' : 'success',
        { actions: [{ label: trans.__('Open'), callback }], autoClose: isShown ? 0 : NOTICE_MS }
      );
    }
    return true;
  }
}
