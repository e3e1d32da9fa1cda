import type { KubernetesObject } from '@kubernetes/client-node';
import type { Managed, ManagedKind, ManagedList, Rights } from '../../contract/managed';
import { bySecond } from '../../core/kubernetes/events';
import { type ISeen, see } from '../../core/managed/kind';
import { MANAGED_KINDS } from '../../core/managed/kinds';
import { memoizeFor } from '../io/memo';
import type { KubernetesClient } from '../kubernetes/client';
import type { Mirrors } from '../resources/mirrors';
import { managedResource } from './resources';

const RIGHTS_FRESH_MS = 5 * 60_000;
const NO_RIGHTS: Rights = { create: false, change: false, remove: false };

/** Lists managed objects from the watches that all tabs share. */
export class ManagedLists {
  private readonly rights = new Map<ManagedKind, () => Promise<Rights>>();

  constructor(
    private readonly client: KubernetesClient,
    readonly mirrors: Mirrors
  ) {}

  /** `describe` gets slimmed objects, and may read the mirrors of the kind's relatives. */
  async list<T extends KubernetesObject, Item extends Managed>(
    id: ManagedKind,
    describe: (seen: ISeen<T>, now: number) => Item
  ): Promise<ManagedList<Item>> {
    const { mirrors } = this;
    await mirrors.load(() => mirrors.of(id));
    const standing = mirrors.managed[id].standing!;
    const may = standing.missing ? NO_RIGHTS : await this.may(id);
    const pods = mirrors.pods.all ?? [];
    const events = (mirrors.events.all ?? []).sort(bySecond);
    const items = (mirrors.managed[id].all ?? [])
      .map(object => describe(see(MANAGED_KINDS[id], object as T, pods, events), Date.now()))
      .sort((a, b) => b.created - a.created || a.name.localeCompare(b.name));
    return { ...standing, may, items };
  }

  may(id: ManagedKind): Promise<Rights> {
    if (!this.rights.has(id)) {
      const ask = async () => {
        const [create, change, remove] = await Promise.all(
          ['create', 'patch', 'delete'].map(verb => this.client.may(verb, managedResource(id)))
        );
        return { create, change, remove };
      };
      this.rights.set(id, memoizeFor(RIGHTS_FRESH_MS, ask));
    }
    return this.rights.get(id)!();
  }
}
