import type { Direction, Item } from '../../contract/artifacts';
import { createdAt } from '../../core/kubernetes/objects';
import { ids, servedName } from '../../core/lineage/ids';
import { item } from '../../core/lineage/items';
import type { ILinks } from '../../core/lineage/walk';
import { artifactOf, type IService } from '../../core/serving/service';
import { memoize } from '../io/memo';
import { ManagedObjects } from '../managed/objects';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { IFound, ISource } from './source';

/** The namespace's served models, each downstream of the artifact that it serves. */
export class ServedSource implements ISource {
  readonly name = 'served';
  private readonly services = memoize(() =>
    new ManagedObjects<IService>(this.target.client, 'inferenceservice').all()
  );

  constructor(
    private readonly target: ClusterTarget,
    private readonly lookUp: (id: string) => Promise<IFound | null>
  ) {}

  async runs() {
    return { runs: [], next: null };
  }

  async itemsOfRun() {
    return null;
  }

  async find(id: string): Promise<IFound | null> {
    const service = await this.serviceOf(id);
    const nothing = async () => null;
    const home = () => this.target.store();
    return service ? { item: toItem(service), home, content: nothing, origin: nothing } : null;
  }

  async links(of: Item, direction: Direction): Promise<ILinks | null> {
    if (direction === 'downstream') {
      const all = of.kind === 'execution' ? [] : await this.services();
      const serving = all.filter(service => artifactOf(service)?.id === of.id);
      return { links: serving.map(service => ({ item: toItem(service) })), more: false };
    }
    const service = await this.serviceOf(of.id);
    const artifact = service && artifactOf(service);
    const found = artifact && (await this.lookUp(artifact.id));
    return found ? { links: [{ item: found.item }], more: false } : null;
  }

  private async serviceOf(id: string): Promise<IService | undefined> {
    const name = servedName(id);
    return name ? (await this.services()).find(one => one.metadata!.name === name) : undefined;
  }
}

function toItem(service: IService): Item {
  const name = service.metadata!.name!;
  const uri = service.status?.url ?? null;
  return item({ id: ids.served(name), kind: 'endpoint', name, uri, time: createdAt(service) });
}
