import { readdir, readFile, rm } from 'node:fs/promises';
import type { V1Secret } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import { LABELS } from '../../core/kubernetes/names';
import type { IHost } from '../host/host';
import { sha256, unlessMissing } from '../io/files';
import { type KubernetesClient, KubernetesError, tolerating } from '../kubernetes/client';
import type { ITarget } from '../targets/target';
import { privatePath, writePrivately } from './folder';
import type { IParcel } from './parcel';

const HOLDER = 'slipway/held-by-';

/** Where a home keeps parcels. Each stays for as long as a run, a schedule or an export holds it. */
export interface ISafe {
  put(parcel: IParcel): Promise<void>;
  read(name: string): Promise<IParcel['data'] | null>;
  /** False where it is gone. */
  hold(name: string, holder: string): Promise<boolean>;
  /** Let go of all that it holds, after `heir` has taken hold of it. */
  release(holder: string, heir?: string): Promise<void>;
}

export function safeOf(home: ITarget): ISafe {
  return 'client' in home ? new Secrets(home.client as KubernetesClient) : new Files(home.host);
}

function markOf(holder: string): string {
  return sha256(holder).slice(0, 20);
}

/** Each holder is a label, so that two never write the same field. */
class Secrets implements ISafe {
  constructor(private readonly client: KubernetesClient) {}

  async put({ name, data }: IParcel): Promise<void> {
    const labels = { [LABELS.managedBy]: 'slipway', [LABELS.component]: 'sent' };
    const secret = { metadata: { name, labels }, data, immutable: true };
    await tolerating([409], this.client.create('secrets', secret)).catch((error: unknown) => {
      if (error instanceof KubernetesError && error.status === 403) {
        const cause = error.detail.includes('exceeded quota')
          ? 'has no room in its quota for another Secret; delete old runs'
          : 'does not let this account create Secrets; ask an admin for that right';
        const where = `Namespace "${this.client.namespace}"`;
        throw new SlipwayError(
          'forbidden',
          `${where} ${cause}, or send no variables or token files.`
        );
      }
      throw error;
    });
  }

  async read(name: string): Promise<IParcel['data'] | null> {
    const secret = await this.client.get<V1Secret>('secrets', name);
    return secret && (secret.data ?? {});
  }

  async hold(name: string, holder: string): Promise<boolean> {
    return (await this.label(name, { [HOLDER + markOf(holder)]: 'true' })) !== null;
  }

  async release(holder: string, heir?: string): Promise<void> {
    const { client } = this;
    const labelSelector = HOLDER + markOf(holder);
    for (const name of (await tolerating([403], client.names('secrets', { labelSelector }))) ??
      []) {
      const taken = heir && { [HOLDER + markOf(heir)]: 'true' };
      const left = await this.label(name, { [labelSelector]: null, ...taken });
      const { labels = {}, resourceVersion } = left?.metadata ?? {};
      if (left && !Object.keys(labels).some(label => label.startsWith(HOLDER))) {
        // Another run may have taken hold of it since.
        const body = { preconditions: { resourceVersion } };
        await tolerating([404, 409], client.json('DELETE', client.path('secrets', name), { body }));
      }
    }
  }

  private label(name: string, labels: Record<string, string | null>): Promise<V1Secret | null> {
    const headers = { 'content-type': 'application/merge-patch+json' };
    const call = { headers, body: { metadata: { labels } } };
    return tolerating(
      [404],
      this.client.json<V1Secret>('PATCH', this.client.path('secrets', name), call)
    );
  }
}

/** For a run on this machine whose steps burst. A parcel is a folder, and each holder a file in it. */
class Files implements ISafe {
  private static readonly DATA = 'data.json';

  constructor(private readonly host: IHost) {}

  put({ name, data }: IParcel): Promise<void> {
    return writePrivately(this.path(name, Files.DATA), JSON.stringify(data));
  }

  async read(name: string): Promise<IParcel['data'] | null> {
    const text = await unlessMissing(readFile(this.path(name, Files.DATA), 'utf8'));
    return text === null ? null : (JSON.parse(text) as IParcel['data']);
  }

  async hold(name: string, holder: string): Promise<boolean> {
    const isThere = (await this.read(name)) !== null;
    await (isThere && writePrivately(this.path(name, markOf(holder)), ''));
    return isThere;
  }

  async release(holder: string, heir?: string): Promise<void> {
    for (const name of (await unlessMissing(readdir(this.path()))) ?? []) {
      const entries = async () => (await unlessMissing(readdir(this.path(name)))) ?? [];
      if ((await entries()).includes(markOf(holder))) {
        await (heir && this.hold(name, heir));
        await rm(this.path(name, markOf(holder)), { force: true });
        if ((await entries()).every(entry => entry === Files.DATA)) {
          await rm(this.path(name), { recursive: true, force: true });
        }
      }
    }
  }

  private path(...parts: string[]): string {
    return privatePath(this.host, 'parcels', ...parts);
  }
}
