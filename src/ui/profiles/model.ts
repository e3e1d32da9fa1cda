import { useEffect } from 'react';
import { messageOf } from '../../contract/errors';
import type { ProfileList } from '../../contract/profiles';
import type { TargetName } from '../../contract/runs';
import type { Client } from '../client/client';
import { Model, usePart } from '../common/model';
import type { ConnectionModel } from '../connection/model';

export interface IProfiles {
  /** Null before the first answer. */
  list: ProfileList | null;
  problem: string | null;
}

const UNREAD: IProfiles = { list: null, problem: null };

/** The profiles that each target knows. They are read only once a view wants them. */
export class ProfilesModel extends Model<Record<TargetName, IProfiles>> {
  private readonly asked = new Map<TargetName, object>();

  constructor(
    private readonly client: Client,
    connection: ConnectionModel
  ) {
    super({ local: UNREAD, cluster: UNREAD });
    const describe = () =>
      JSON.stringify([connection.state.connection?.chosen, connection.state.connection?.state]);
    let cluster = describe();
    connection.subscribe(() => {
      if (cluster !== describe()) {
        cluster = describe();
        this.refresh();
      }
    });
  }

  refresh(): void {
    [...this.asked.keys()].forEach(target => void this.read(target));
  }

  async read(target: TargetName): Promise<void> {
    const question = {};
    this.asked.set(target, question);
    const answer = await this.client.call('profiles', { target }).then(
      list => ({ list, problem: null }),
      (error: unknown) => ({ list: this.state[target].list, problem: messageOf(error) })
    );
    if (this.asked.get(target) === question) {
      this.update({ [target]: answer });
    }
  }
}

export function useProfiles(model: ProfilesModel, target: TargetName): IProfiles {
  useEffect(() => void model.read(target), [model, target]);
  return usePart(model, state => state[target]);
}
