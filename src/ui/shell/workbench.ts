import { showErrorMessage } from '@jupyterlab/apputils';
import { messageOf } from '../../contract/errors';
import { PLUGIN_ID } from '../../contract/settings';
import { markCells } from '../cell-marks/marks';
import { Client } from '../client/client';
import { followEvents } from '../client/events';
import { ConnectionModel } from '../connection/model';
import { DoctorModel } from '../doctor/model';
import { Outlines } from '../outline/outlines';
import { TypedParameters } from '../pipeline/typed-parameters';
import { ProfilesModel } from '../profiles/model';
import { LatestRuns } from '../runs/latest';
import { RunsModel } from '../runs/model';
import { announceEnd, showRunsInStatusBar } from '../runs/status';
import type { ILab } from './lab';

/** The models that all panels and commands share, kept current by one stream of events. */
export class Workbench {
  readonly client: Client;
  readonly connection: ConnectionModel;
  readonly runs: RunsModel;
  readonly latestRuns: LatestRuns;
  readonly outlines: Outlines;
  readonly doctor: DoctorModel;
  readonly profiles: ProfilesModel;
  readonly typedParameters = new TypedParameters();

  constructor(readonly lab: ILab) {
    this.client = new Client(lab.app.serviceManager.serverSettings, lab.trans);
    this.connection = new ConnectionModel();
    this.runs = new RunsModel(this.client, run => announceEnd(lab, run));
    this.latestRuns = new LatestRuns(this.client, this.runs);
    this.outlines = new Outlines(this.client);
    this.doctor = new DoctorModel(this.client);
    this.profiles = new ProfilesModel(this.client, this.connection);
    lab.settings?.pluginChanged.connect(
      (_, id) => id === PLUGIN_ID && this.profiles.refresh(),
      this
    );
    showRunsInStatusBar(lab, this.runs);
    markCells(this);
    followEvents(this.client, {
      opened: () => void this.runs.refresh(),
      lost: problem => this.connection.update({ lost: problem }),
      event: event =>
        event.type === 'connection'
          ? this.connection.update({ connection: event.connection, lost: null })
          : this.runs.apply(event)
    });
  }

  /** Do something that the user asked for, and show its failure. */
  async reporting<T>(action: () => Promise<T>): Promise<T | undefined> {
    try {
      return await action();
    } catch (error) {
      void showErrorMessage(this.lab.trans.__('Slipway could not do that'), messageOf(error));
      return undefined;
    }
  }
}
