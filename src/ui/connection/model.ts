import { PageConfig } from '@jupyterlab/coreutils';
import type { Connection } from '../../contract/connection';
import type { Problem } from '../../contract/errors';
import { Model } from '../common/model';

interface IConnectionState {
  connection: Connection | null;
  /** Why this tab hears nothing from the gateway. */
  lost: Problem | null;
  /** `local`, `cluster` or a burst target's name. */
  preferred: string;
}

const STORAGE_KEY = `slipway:target:${PageConfig.getBaseUrl()}`;

export class ConnectionModel extends Model<IConnectionState> {
  constructor() {
    const preferred = localStorage.getItem(STORAGE_KEY) || 'local';
    super({ connection: null, lost: null, preferred });
  }

  /**
   * A run must not go elsewhere unasked, so the preference stands until the gateway has answered,
   * and a burst target even when it is gone.
   */
  get target(): string {
    const { connection, preferred } = this.state;
    return preferred === 'cluster' && connection?.state === 'none' ? 'local' : preferred;
  }

  get hasChosen(): boolean {
    return localStorage.getItem(STORAGE_KEY) !== null;
  }

  choose(preferred: string): void {
    localStorage.setItem(STORAGE_KEY, preferred);
    this.update({ preferred });
  }
}
