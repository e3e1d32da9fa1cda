import { constants, createReadStream } from 'node:fs';
import { mkdir, open } from 'node:fs/promises';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Line, Window } from '../../contract/usage';
import { encodeSample, linesIn, RING_BYTES, type Sample } from '../../core/readings/samples';
import { sha256 } from '../io/files';
import type { KubernetesClient } from '../kubernetes/client';

export type Place = Pick<KubernetesClient, 'server' | 'namespace'>;

/** Where the samples of one namespace of one cluster lie, or those taken with no cluster. */
export function samplesFolder(home: string, place: Place | undefined): string {
  const name = place ? `${place.namespace}-${sha256(place.server.href).slice(0, 12)}` : 'local';
  return path.join(home, 'samples', name);
}

const NAME = 'totals.v1';

/** A sample that cannot be written, as on a full disk, is a gap in the history and no more. */
export async function recordSample(folder: string, sample: Sample): Promise<void> {
  const { offset, record } = encodeSample(sample);
  try {
    await mkdir(folder, { recursive: true });
    const file = await open(path.join(folder, NAME), constants.O_WRONLY | constants.O_CREAT);
    await file.write(record, 0, record.length, offset).finally(() => file.close());
  } catch {
    // The next round tries again.
  }
}

export async function readLines(folder: string, window: Window): Promise<Line[]> {
  const file = createReadStream(path.join(folder, NAME), { end: RING_BYTES - 1 });
  return linesIn(await buffer(file).catch(() => new Uint8Array()), window);
}
