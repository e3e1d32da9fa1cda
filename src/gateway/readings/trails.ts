import path from 'node:path';
import * as z from 'zod';
import type { Flag, Reading } from '../../contract/usage';
import { extendTrail, NO_TRAIL, Trail } from '../../core/readings/trail';
import { writeAtomically } from '../io/files';
import { readJsonOrNull } from '../io/json';
import { memoize } from '../io/memo';

const FORGET_AFTER_MS = 5 * 60_000;
const Saved = z.array(z.tuple([z.string(), Trail]));

/** The last minutes of the pods with GPUs, on disk too: a restart must not make an idle GPU new. */
export class Trails {
  private readonly file: string;
  private isChanged = false;
  private readonly byUid = memoize(async () => new Map(await readJsonOrNull(this.file, Saved)));

  constructor(folder: string) {
    this.file = path.join(folder, 'gpus.v1.json');
  }

  async extend(uid: string, reading: Reading, memoryLimit: number | null): Promise<Flag[]> {
    const trails = await this.byUid();
    const trail = extendTrail(trails.get(uid) ?? NO_TRAIL, reading, memoryLimit);
    if (reading.gpus.length) {
      trails.set(uid, trail);
      this.isChanged = true;
    }
    return trail.flags;
  }

  async save(now: number): Promise<void> {
    if (!this.isChanged) {
      return;
    }
    this.isChanged = false;
    const trails = await this.byUid();
    for (const [uid, { readings }] of trails) {
      if (now - (readings.at(-1)?.time ?? 0) > FORGET_AFTER_MS) {
        trails.delete(uid);
      }
    }
    // On a full disk they are still kept in memory.
    await writeAtomically(this.file, JSON.stringify([...trails])).catch(() => undefined);
  }
}
