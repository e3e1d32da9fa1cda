import { PageConfig } from '@jupyterlab/coreutils';
import type { Connection } from '../../contract/connection';
import type { Problem } from '../../contract/errors';
import type { TargetName } from '../../contract/runs';
import { Model } from '../common/model';

export interface IConnectionState {
  connection: Connection | null;
  /** Why this tab hears nothing from the gateway. */
  lost: Problem | null;
  preferred: TargetName;
}

const STORAGE_KEY = `slipway:target:${PageConfig.getBaseUrl()}`;

export class ConnectionModel extends Model<IConnectionState> {
  constructor() {
    const preferred = localStorage.getItem(STORAGE_KEY) === 'cluster' ? 'cluster' : 'local';
    super({ connection: null, lost: null, preferred });
  }

  /** Until the gateway has answered, the preference stands: a run must not go elsewhere unasked. */
  get target(): TargetName {
    return this.state.connection?.state === 'none' ? 'local' : this.state.preferred;
  }

  choose(preferred: TargetName): void {
    localStorage.setItem(STORAGE_KEY, preferred);
    this.update({ preferred });
  }
}
