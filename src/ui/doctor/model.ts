import type { Check } from '../../contract/connection';
import { messageOf } from '../../contract/errors';
import type { Client } from '../client/client';
import { Model } from '../common/model';
import type { ConnectionModel } from '../connection/model';

interface IDoctorState {
  open: boolean;
  busy: boolean;
  checks: Check[];
  problem: string | null;
}

export class DoctorModel extends Model<IDoctorState> {
  private asked = 0;

  constructor(
    private readonly client: Client,
    connection: ConnectionModel
  ) {
    super({ open: false, busy: false, checks: [], problem: null });
    const cluster = () => JSON.stringify(connection.state.connection?.chosen ?? null);
    let examined = cluster();
    connection.subscribe(() => {
      if (examined !== cluster()) {
        examined = cluster();
        void (this.state.open ? this.examine() : this.update({ checks: [], problem: null }));
      }
    });
  }

  async examine(): Promise<void> {
    this.update({ open: true, busy: true });
    const asked = (this.asked += 1);
    const answer = await this.client.call('doctor', {}).then(
      checks => ({ checks, problem: null }),
      (error: unknown) => ({ checks: [], problem: messageOf(error) })
    );
    if (asked === this.asked) {
      this.update({ ...answer, busy: false });
    }
  }
}
