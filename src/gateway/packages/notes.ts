import path from 'node:path';
import type * as z from 'zod';
import type { IHost } from '../host/host';
import { sha256, writeAtomically } from '../io/files';
import { readJsonOrNull } from '../io/json';

export function packagesFolder(host: IHost, ...parts: string[]): string {
  return path.join(host.home, 'packages', ...parts);
}

/** An answer that took long to get. It may be deleted at any time, and need not be writable. */
export class Note<S extends z.ZodType> {
  readonly file: string;

  constructor(
    host: IHost,
    private readonly schema: S,
    question: unknown[]
  ) {
    this.file = packagesFolder(host, `${sha256(JSON.stringify(question)).slice(0, 32)}.json`);
  }

  read(): Promise<z.output<S> | null> {
    return readJsonOrNull(this.file, this.schema);
  }

  async write(answer: z.output<S>): Promise<void> {
    await writeAtomically(this.file, JSON.stringify(answer)).catch(() => undefined);
  }
}
