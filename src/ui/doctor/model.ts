import type { Check } from '../../contract/connection';
import { messageOf } from '../../contract/errors';
import type { Client } from '../client/client';
import { Model } from '../common/model';

interface IDoctorState {
  open: boolean;
  busy: boolean;
  checks: Check[];
  problem: string | null;
}

export class DoctorModel extends Model<IDoctorState> {
  constructor(private readonly client: Client) {
    super({ open: false, busy: false, checks: [], problem: null });
  }

  async examine(): Promise<void> {
    this.update({ open: true, busy: true });
    try {
      this.update({ checks: await this.client.call('doctor', {}), problem: null, busy: false });
    } catch (error) {
      this.update({ checks: [], problem: messageOf(error), busy: false });
    }
  }
}
