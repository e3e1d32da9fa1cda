import { SlipwayError } from '../../contract/errors';
import { memoize } from '../io/memo';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { ITarget } from '../targets/target';
import { foreignContent } from './foreign-content';
import { Library } from './library';
import { type IMetadataAccess, MetadataSource } from './metadata-source';
import { RecordedStore } from './recorded-store';
import { ServedSource } from './served-source';

/** Of these targets' stores, and of the ML Metadata and served models of the one that is a cluster. It contacts nothing yet. */
export function openLibrary(targets: ITarget[]): Library {
  const stores = targets.map(target => new RecordedStore(target));
  const clusters = stores.filter(({ target }) => target.address.name === 'cluster');
  const others = clusters.map(
    store =>
      new MetadataSource(
        memoize(() => accessAt(store.target as ClusterTarget)),
        store
      )
  );
  const served = clusters.map(
    ({ target }) => new ServedSource(target as ClusterTarget, id => library.lookUp(id))
  );
  const library: Library = new Library(stores, [...others, ...served]);
  return library;
}

async function accessAt(target: ClusterTarget): Promise<IMetadataAccess | null> {
  const client = await target.pipelines.find().catch((error: unknown) => {
    // Whatever its cause, it is no damage of one row's.
    throw error instanceof SlipwayError ? new SlipwayError('unreachable', error.message) : error;
  });
  if (!client) {
    return null;
  }
  const [{ findMetadata }, { visibleRuns }] = await Promise.all([
    import('../metadata/find'),
    import('./visible-runs')
  ]);
  return {
    metadata: findMetadata(target.host.env, client.transport),
    visible: visibleRuns(client),
    content: artifact => foreignContent(artifact, () => target.objectServers())
  };
}
