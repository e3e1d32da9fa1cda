import http from 'node:http';
import { connect } from 'node:net';
import { FolderStore } from '../../src/gateway/stores/folder';
import type { IS3Location } from '../../src/gateway/stores/location';
import { PorterStore } from '../../src/gateway/stores/porter';
import { S3Store } from '../../src/gateway/stores/s3';
import type { IStore } from '../../src/gateway/stores/store';

/** A store in a form that can be handed to another process. */
export type Address = { folder: string } | { s3: IS3Location } | { porterPort: number };

export function storeAt(address: Address): IStore {
  if ('porterPort' in address) {
    const createConnection = () => connect(address.porterPort, '127.0.0.1');
    return new PorterStore('claim', Object.assign(new http.Agent(), { createConnection }));
  }
  return 's3' in address ? new S3Store(address.s3) : new FolderStore(address.folder);
}
