import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import { type BlobRef, FORMAT_VERSION } from '../../contract/plan';
import { type IAttempt, keys } from '../../core/store/layout';
import { sha256 } from '../io/files';
import type { IS3Location } from '../stores/location';
import { S3Store } from '../stores/s3';
import { S3Client } from '../stores/s3-client';
import { copyOnServer } from '../stores/s3-copy';
import { Upload } from '../stores/s3-upload';
import type { IStore } from '../stores/store';
import { type ITransferOptions, transfer, verifiedEtag, WHOLE_BYTES } from '../stores/transfer';
import { attemptFolder, InputCache, inputKey } from './exchange-inputs';
import { LONGEST_LIVES, SHORTEST_LIFE, temporaryKeys } from './exchange-keys';

/** The longest that S3 honours a presigned URL. */
const GRANT_SECONDS = 7 * 86_400;

/** The remote runner's `keys.json`. */
export interface IRunnerKeys {
  accessKey: string;
  secretKey: string;
  sessionToken?: string;
  /** Milliseconds since 1970. Set only for temporary keys, which reach one attempt's folder. */
  expires?: number;
  ca?: string;
  insecure?: boolean;
}

export interface IExchangeOptions {
  /** The server's address as the other cluster sees it. */
  remoteEndpoint: string;
  /** How long inputs stay after the last attempt that used them. */
  keepInputsMs: number;
}

const nameOf = ({ run, step, attempt }: IAttempt) => `${run}.${step}.${attempt}`;

/** The place on S3 through which inputs go to another cluster and results come back. */
export class Exchange {
  private readonly store: S3Store;
  private readonly inputs: InputCache;
  private readonly folders = new Map<string, S3Store>();

  constructor(
    private readonly location: IS3Location,
    private readonly options: IExchangeOptions
  ) {
    this.store = new S3Store(location);
    this.inputs = new InputCache(this.store, options.keepInputsMs);
  }

  /** The remote runner's store. */
  folder(attempt: IAttempt): IStore {
    return this.folderNamed(nameOf(attempt));
  }

  /** Uploads the blobs that the exchange lacks. All of them stay until the attempt is cleared. */
  async send(
    attempt: IAttempt,
    home: IStore,
    blobs: BlobRef[],
    options: ITransferOptions = {}
  ): Promise<void> {
    await this.inputs.hold(nameOf(attempt), blobs, options.signal);
    const items = blobs.map(blob => ({
      blob,
      from: keys.blob(blob.sha256),
      to: inputKey(blob.sha256)
    }));
    await transfer(home, this.store, items, options);
  }

  /** Lets the attempt read these inputs, and no others, for `GRANT_SECONDS` from now. */
  async grant(attempt: IAttempt, blobs: BlobRef[], withheld: string[] = []): Promise<void> {
    const remote = new S3Client(
      { ...this.location, endpoint: this.options.remoteEndpoint },
      this.store.client.agent
    );
    const inputs = Object.fromEntries(
      blobs.map(blob => [blob.sha256, remote.presign(inputKey(blob.sha256), GRANT_SECONDS)])
    );
    const record = { version: FORMAT_VERSION, time: Date.now(), inputs, withheld };
    await this.folder(attempt).write('v1/grants.json', Buffer.from(JSON.stringify(record)));
  }

  /** Temporary keys for the attempt's folder or, where the server has none, the exchange's own. */
  async keysFor(attempt: IAttempt): Promise<IRunnerKeys> {
    const { accessKey, secretKey, sessionToken, ca, insecure } = this.location;
    const folder = attemptFolder(nameOf(attempt));
    const temporary = await temporaryKeys(this.store, folder, LONGEST_LIVES);
    return {
      ...(temporary ?? { accessKey, secretKey, ...(sessionToken && { sessionToken }) }),
      ...(ca && { ca }),
      ...(insecure && { insecure })
    };
  }

  async offersTemporaryKeys(): Promise<boolean> {
    return Boolean(await temporaryKeys(this.store, attemptFolder('trial'), [SHORTEST_LIFE]));
  }

  /**
   * Spares a later step the upload of these results, as far as it can. Call it after they were
   * brought home from `folder`: other runs trust the inputs, so only verified bytes join them.
   */
  async keepAsInputs(attempt: IAttempt, blobs: BlobRef[]): Promise<void> {
    if (!this.options.keepInputsMs || !blobs.length) {
      return;
    }
    const store = this.folderNamed(nameOf(attempt));
    const keep = async (blob: BlobRef) => {
      const [key, input] = [keys.blob(blob.sha256), inputKey(blob.sha256)];
      if (!(await this.store.exists(input))) {
        const etag = verifiedEtag(store, key, blob) ?? (await verifyIfSmall(store, key, blob));
        if (etag) {
          await copyOnServer({ store, key, size: blob.size, etag }, this.store, input);
        }
      }
    };
    try {
      await this.inputs.hold(nameOf(attempt), blobs);
      const distinct = new Map(blobs.map(blob => [blob.sha256, blob])).values();
      let isAway = false;
      await pLimit(8).map([...distinct], async blob => {
        if (!isAway) {
          await keep(blob).catch(() => this.reachable().catch(() => (isAway = true)));
        }
      });
    } catch {
      // `send` uploads whatever is not there.
    }
  }

  /** Removes the attempt's folder, and the inputs whose time is up. */
  async clear(attempt: IAttempt): Promise<void> {
    const name = nameOf(attempt);
    if (this.options.keepInputsMs && (await this.store.holdsAny(`${attemptFolder(name)}/`))) {
      await this.inputs.renew(name);
    }
    await this.removeFolder(name);
    await this.inputs.sweep();
  }

  /** For a deleted run: also removes the inputs that only this attempt used. */
  async forget(attempt: IAttempt): Promise<void> {
    await this.removeFolder(nameOf(attempt));
    await this.inputs.sweep(nameOf(attempt));
  }

  /** Fails unless an object can be written, read and deleted. */
  async probe(): Promise<void> {
    const content = randomBytes(16);
    const key = `probes/${content.toString('hex')}`;
    await this.store.write(key, content);
    try {
      const chunks = await this.store.read(key);
      if (!chunks || !content.equals(await buffer(chunks))) {
        throw new SlipwayError(
          'unreachable',
          `The store at ${this.location.endpoint} did not give back what was written to it; check that this is the address of an S3 server.`
        );
      }
    } finally {
      await this.store.remove(key);
    }
  }

  /** Fails unless the server answers and lets the keys list the exchange. It writes nothing. */
  async reachable(): Promise<void> {
    await this.store.holdsAny('uses/');
  }

  private folderNamed(name: string): S3Store {
    const folder = this.folders.get(name) ?? this.store.within(attemptFolder(name));
    this.folders.set(name, folder);
    return folder;
  }

  private async removeFolder(name: string): Promise<void> {
    const prefix = `${attemptFolder(name)}/`;
    await pLimit(8).map(await Upload.under(this.store.client, prefix), upload => upload.abort());
    await this.store.remove(prefix);
    this.folders.delete(name);
  }
}

/** The ETag of an object that holds the blob. A large one is not worth another download. */
async function verifyIfSmall(store: S3Store, key: string, blob: BlobRef) {
  const found =
    blob.size <= WHOLE_BYTES && (await store.readRange(key, { start: 0, end: blob.size + 1 }));
  return found && sha256(await buffer(found.chunks)) === blob.sha256 ? found.etag : undefined;
}
