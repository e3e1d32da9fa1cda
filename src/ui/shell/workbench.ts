import { showErrorMessage } from '@jupyterlab/apputils';
import { messageOf } from '../../contract/errors';
import type { LiveEvent } from '../../contract/operations';
import { PLUGIN_ID } from '../../contract/settings';
import { ArtifactsModel } from '../artifacts/model';
import { BurstModel } from '../burst/model';
import { markCells } from '../cell-marks/marks';
import { Client } from '../client/client';
import { followEvents } from '../client/events';
import { Model } from '../common/model';
import { ConnectionModel } from '../connection/model';
import { alertToSignIns } from '../connection/sign-in-alerts';
import { DoctorModel } from '../doctor/model';
import { WorkspaceModel } from '../managed/model';
import { Outlines } from '../outline/outlines';
import { TypedParameters } from '../pipeline/typed-parameters';
import { EngineChoices } from '../pipelines/choices';
import { PipelinesModel } from '../pipelines/model';
import { ProfilesModel } from '../profiles/model';
import { ResourcesModel } from '../resources/model';
import { showQuotaInStatusBar } from '../resources/status';
import { LatestRuns } from '../runs/latest';
import { RunsModel } from '../runs/model';
import { announceEnd, showRunsInStatusBar } from '../runs/status';
import { SchedulesModel } from '../schedules/model';
import { ExperimentEndings } from '../tuning/endings';
import type { ILab } from './lab';

/** The models that all panels and commands share, kept current by one stream of events. */
export class Workbench {
  readonly client: Client;
  readonly connection: ConnectionModel;
  readonly burst: BurstModel;
  readonly resources: ResourcesModel;
  readonly runs: RunsModel;
  readonly artifacts = new ArtifactsModel();
  readonly workspace = new WorkspaceModel();
  readonly latestRuns: LatestRuns;
  readonly outlines: Outlines;
  readonly doctor: DoctorModel;
  readonly profiles: ProfilesModel;
  readonly pipelines: PipelinesModel;
  readonly engines = new EngineChoices();
  readonly schedules: SchedulesModel;
  readonly typedParameters = new TypedParameters();
  /** Where a run's page is to go. It waits here for a page that is still loading. */
  readonly wanted = new Model<{ place: { id: string; step: string; tab: string } | null }>({
    place: null
  });

  constructor(readonly lab: ILab) {
    this.client = new Client(lab.app.serviceManager.serverSettings, lab.trans);
    this.connection = new ConnectionModel();
    this.resources = new ResourcesModel(this.client, this.connection);
    this.burst = new BurstModel(this.client, this.connection);
    this.schedules = new SchedulesModel(lab, this.client, this.connection);
    const endings = new ExperimentEndings(lab, this.client);
    this.runs = new RunsModel(this.client, run =>
      run.schedule
        ? this.schedules.changed()
        : run.tuning
          ? endings.expect(run.tuning)
          : announceEnd(lab, run)
    );
    this.latestRuns = new LatestRuns(this.client, this.runs);
    this.outlines = new Outlines(this.client);
    this.doctor = new DoctorModel(this.client, this.connection);
    this.profiles = new ProfilesModel(this.client, this.connection);
    this.pipelines = new PipelinesModel(this.client, this.connection);
    lab.settings?.pluginChanged.connect((_, id) => {
      if (id === PLUGIN_ID) {
        this.profiles.refresh();
        this.pipelines.update({ isOutdated: true });
      }
    }, this);
    showRunsInStatusBar(lab, this.runs);
    showQuotaInStatusBar(lab, this.resources, this.connection);
    alertToSignIns(lab, this.connection);
    markCells(this);
    followEvents(this.client, {
      opened: listener => {
        this.resources.opened(listener);
        void this.runs.refresh();
      },
      lost: problem => this.connection.update({ lost: problem }),
      event: event => this.apply(event)
    });
  }

  private apply(event: LiveEvent): void {
    if (event.type === 'connection') {
      this.connection.update({ connection: event.connection, lost: null });
    } else if (event.type === 'quota' || event.type === 'resources' || event.type === 'changed') {
      this.resources.apply(event);
    } else {
      this.runs.apply(event);
    }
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
