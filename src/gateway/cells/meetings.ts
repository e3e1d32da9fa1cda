import { randomBytes } from 'node:crypto';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Meeting } from '../../contract/cells';
import { BlobRef } from '../../contract/plan';
import { bundledFile, type IHost } from '../host/host';
import { unlessMissing } from '../io/files';
import { readBlobJson } from '../stores/blobs';
import { FolderStore } from '../stores/folder';
import type { IStore } from '../stores/store';
import { copyBlobs } from '../stores/transfer';

/** A tab that was closed midway leaves its meeting behind. */
const ABANDONED_MS = 24 * 3_600_000;

const Values = z.object({
  units: z.record(z.string(), z.object({ blob: BlobRef.optional(), buffers: z.array(BlobRef) }))
});

/** The folders in which kernels hand over values, so that a kernel needs no key to any store. */
export class Meetings {
  private readonly top: string;

  constructor(private readonly host: IHost) {
    this.top = path.join(host.home, 'cells');
  }

  async begin(): Promise<Meeting> {
    await mkdir(this.top, { recursive: true });
    for (const name of await readdir(this.top)) {
      const found = await unlessMissing(stat(path.join(this.top, name)));
      if (found && Date.now() - found.mtimeMs > ABANDONED_MS) {
        await this.end(name);
      }
    }
    const meeting = this.describe(randomBytes(16).toString('hex'));
    await mkdir(meeting.folder, { mode: 0o700 });
    return meeting;
  }

  describe(ticket: string): Meeting {
    const runner = bundledFile(this.host, 'runner.pyz');
    return { ticket, folder: path.join(this.top, ticket), runner };
  }

  store(ticket: string): IStore {
    return new FolderStore(this.describe(ticket).folder);
  }

  /** Say what the kernel is to do there. */
  async ask(ticket: string, request: object): Promise<void> {
    await this.store(ticket).write('request.json', Buffer.from(JSON.stringify(request)));
  }

  end(ticket: string): Promise<void> {
    return rm(path.join(this.top, ticket), { recursive: true, force: true });
  }
}

/** Copy a handover with its values. */
export async function copyHandover(from: IStore, to: IStore, handover: BlobRef): Promise<void> {
  const { units } = await readBlobJson(from, handover, Values);
  const values = Object.values(units).flatMap(({ blob, buffers }) => buffers.concat(blob ?? []));
  await copyBlobs(from, to, [...values, handover]);
}
