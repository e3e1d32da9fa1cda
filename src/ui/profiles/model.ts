import { useEffect } from 'react';
import { messageOf } from '../../contract/errors';
import type { ProfileList } from '../../contract/profiles';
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
export class ProfilesModel extends Model<Record<string, IProfiles>> {
  private readonly asked = new Map<string, object>();

  constructor(
    private readonly client: Client,
    connection: ConnectionModel
  ) {
    super({});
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

  of(target: string): IProfiles {
    return Object.hasOwn(this.state, target) ? this.state[target] : UNREAD;
  }

  refresh(): void {
    [...this.asked.keys()].forEach(target => void this.read(target));
  }

  async read(target: string): Promise<void> {
    const question = {};
    this.asked.set(target, question);
    const answer = await this.client.call('profiles', { target }).then(
      list => ({ list, problem: null }),
      (error: unknown) => ({ list: this.of(target).list, problem: messageOf(error) })
    );
    if (this.asked.get(target) === question) {
      this.update({ [target]: answer });
    }
  }
}

export function useProfiles(model: ProfilesModel, target: string): IProfiles {
  useEffect(() => void model.read(target), [model, target]);
  return usePart(model, () => model.of(target));
}
