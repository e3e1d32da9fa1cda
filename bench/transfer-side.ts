// One way of the `transfer` benchmark, in a process of its own as rclone's is.
// Prints how many MiB its resident memory grew at most.
import type { BlobRef } from '../src/contract/plan';
import { keys } from '../src/core/store/layout';
import { Exchange } from '../src/gateway/burst/exchange';
import { inputKey } from '../src/gateway/burst/exchange-inputs';
import { FolderStore } from '../src/gateway/stores/folder';
import type { IS3Location } from '../src/gateway/stores/location';
import { S3Store } from '../src/gateway/stores/s3';
import { transfer } from '../src/gateway/stores/transfer';

export interface IJob {
  way: 'out' | 'back';
  folder: string;
  blob: BlobRef;
  location: IS3Location;
}

function move({ way, folder, blob, location }: IJob): Promise<void> {
  const home = new FolderStore(folder);
  if (way === 'out') {
    const exchange = new Exchange(location, { remoteEndpoint: location.endpoint, keepInputsMs: 0 });
    return exchange.send({ run: 'bench', step: 'train', attempt: 1 }, home, [blob]);
  }
  const item = { blob, from: inputKey(blob.sha256), to: keys.blob(blob.sha256) };
  return transfer(new S3Store(location), home, [item]);
}

const before = process.memoryUsage.rss();
void move(JSON.parse(process.argv[2])).then(() =>
  console.log(Math.round((process.resourceUsage().maxRSS * 1024 - before) / (1 << 20)))
);
