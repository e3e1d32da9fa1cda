import { KUBEFLOW_SECRET } from '../../core/store/kubeflow';
import { STAND_IN_STORE } from '../../core/workloads/sketch';
import type { IHost } from '../host/host';
import { FolderStore } from '../stores/folder';
import { keysFromEnvironment, parseStoreAddress, s3Location } from '../stores/location';
import { lastingSecret, s3Settings } from '../stores/runner-settings';
import type { IStore } from '../stores/store';
import type { IDestination } from './assemble';

/** A blob's name follows from its content, so a pipeline can be printed without keeping any. */
const DISCARDING: IStore = {
  uri: String(STAND_IN_STORE.settings.STORE),
  read: async () => null,
  exists: async () => true,
  write: async () => true,
  list: async () => [],
  entries: async () => [],
  remove: async () => undefined
};

/** Stands for the store of a stock Kubeflow. */
export const NOWHERE: IDestination = {
  store: DISCARDING,
  place: { kind: 'cluster', namespace: '', uid: null },
  access: {
    settings: {
      ...STAND_IN_STORE.settings,
      ENDPOINT: 'http://seaweedfs.kubeflow:9000',
      REGION: 'us-east-1',
      ACCESS_KEY: { name: KUBEFLOW_SECRET, key: 'accesskey' },
      SECRET_KEY: { name: KUBEFLOW_SECRET, key: 'secretkey' }
    }
  }
};

/** The store that the environment names, if it does. */
export async function destinationWithoutCluster({ env }: IHost): Promise<IDestination> {
  const address = env.SLIPWAY_STORE ? parseStoreAddress(env.SLIPWAY_STORE) : null;
  if (address?.kind === 'folder') {
    const access = { settings: { STORE: address.path } };
    return { store: new FolderStore(address.path), place: NOWHERE.place, access };
  }
  if (address?.kind !== 's3') {
    return NOWHERE;
  }
  const location = s3Location(address.uri, keysFromEnvironment(env), env);
  const { plain, secret } = s3Settings(location);
  const { S3Store } = await import('../stores/s3');
  return {
    store: new S3Store(location),
    place: NOWHERE.place,
    access: { settings: { ...plain, ...lastingSecret(address.uri, secret).references } }
  };
}

/** For a store that was reached without a cluster. */
export function needsOfPods({ store, access }: IDestination): string {
  const references = Object.values(access.settings).filter(value => typeof value !== 'string');
  const need = references.length
    ? `the Secret ${references[0].name} with ${references.map(({ key }) => key).join(', ')}`
    : 'that folder mounted at the same path';
  return `The plan and its files are in ${store.uri}; its pods need ${need}.`;
}
