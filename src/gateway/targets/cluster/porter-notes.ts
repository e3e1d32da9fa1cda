import path from 'node:path';
import * as z from 'zod';
import type { IHost } from '../../host/host';
import { sha256, writeAtomically } from '../../io/files';
import { readJsonOrNull } from '../../io/json';
import type { KubernetesClient } from '../../kubernetes/client';

const Notes = z.object({ image: z.string().optional(), endpoint: z.string().optional() });
type Notes = z.infer<typeof Notes>;

/** What worked for a porter the last time, for processes that are given no image. It is disposable. */
export class PorterNotes {
  private readonly file: string;

  constructor(host: IHost, { server, namespace }: KubernetesClient, porter: string) {
    const name = sha256([server.href, namespace, porter].join('\n')).slice(0, 16);
    this.file = path.join(host.home, 'porters', `${name}.json`);
  }

  async read(): Promise<Notes> {
    return (await readJsonOrNull(this.file, Notes)) ?? {};
  }

  async add(notes: Notes): Promise<void> {
    const text = JSON.stringify({ ...(await this.read()), ...notes });
    await writeAtomically(this.file, text).catch(() => undefined);
  }
}
