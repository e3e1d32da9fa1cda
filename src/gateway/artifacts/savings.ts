import { createHash, randomBytes } from 'node:crypto';
import { lstat, mkdir, rename, rm } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Saving } from '../../contract/artifacts';
import { SlipwayError } from '../../contract/errors';
import { fileNameOf } from '../../core/lineage/items';
import {
  errorCode,
  hasContent,
  resolveUnderRoot,
  systemCause,
  unlessMissing,
  writeAtomically
} from '../io/files';
import { isInside, portableRelative } from '../io/paths';
import type { Chunks } from '../io/http';
import { recordCopies } from '../lineage/copies';
import type { IFile, IFound } from '../lineage/source';
import { contentOf, fileAmong } from './content';

const REMEMBERED_MS = 10 * 60_000;
/** A small artifact is there by the first answer. */
const FIRST_ANSWER_MS = 300;

interface IJob {
  progress: Saving;
  error?: unknown;
  stopper: AbortController;
  ended: Promise<void>;
}

/** Copies artifacts under the server's root. Nothing there is replaced, and nothing is seen half written. */
export class Savings {
  private readonly jobs = new Map<string, IJob>();

  constructor(private readonly root: string) {}

  async begin(request: string, found: IFound, folder: string, file?: string): Promise<Saving> {
    if (!this.jobs.has(request)) {
      const [progress, stopper] = [{ done: 0, total: 0, path: null }, new AbortController()];
      const ended = this.save(found, folder, file, progress, stopper.signal)
        .catch((error: unknown) => void (job.error = explained(error, folder)))
        .finally(() => setTimeout(() => this.jobs.delete(request), REMEMBERED_MS).unref());
      const job: IJob = { progress, stopper, ended };
      this.jobs.set(request, job);
    }
    await Promise.race([this.jobs.get(request)!.ended, sleep(FIRST_ANSWER_MS)]);
    return this.progress(request);
  }

  progress(request: string): Saving {
    const job = this.jobs.get(request);
    if (!job || job.error) {
      throw (
        job?.error ?? new SlipwayError('not-found', 'The saving was interrupted; save it again.')
      );
    }
    return job.progress;
  }

  async stop(request: string): Promise<void> {
    const job = this.jobs.get(request);
    job?.stopper.abort(new SlipwayError('conflict', 'The saving was cancelled.'));
    await job?.ended;
  }

  private async save(
    found: IFound,
    folder: string,
    only: string | undefined,
    progress: Saving,
    signal: AbortSignal
  ): Promise<void> {
    const all = await (await contentOf(found)).files();
    const files = only ? [{ ...fileAmong(all, found, only), name: '' }] : all;
    const wanted = await resolveUnderRoot(
      this.root,
      path.join(folder, fileNameOf(found.item, only))
    );
    progress.total = files.reduce((sum, { size }) => sum + size, 0);
    const draft = path.join(path.dirname(wanted), `.slipway-${randomBytes(8).toString('hex')}`);
    await mkdir(path.dirname(wanted), { recursive: true });
    try {
      let hashes = files.map(({ sha256 }) => sha256);
      let place = await placeFor(wanted, files, hashes);
      if (!place.holdsIt) {
        hashes = [];
        for (const file of files) {
          hashes.push(await download(file, inside(draft, file), progress, signal));
        }
        place = await placeFor(wanted, files, hashes);
        await (place.holdsIt || rename(draft, place.path));
      }
      const copies = hashes.map(sha256 => ({ id: found.item.id, sha256: sha256! }));
      await recordCopies(found.home, found.item.run ? copies : []);
      Object.assign(progress, {
        done: progress.total,
        path: portableRelative(this.root, place.path)
      });
    } finally {
      await rm(draft, { recursive: true, force: true });
    }
  }
}

/** The first of `name`, `name-2` and so on that is free, or holds these very files. */
async function placeFor(wanted: string, files: IFile[], hashes: (string | null)[]) {
  const [, stem, ending] = /^(.+?)((?:\.\w{1,12}){0,2})$/s.exec(path.basename(wanted))!;
  for (let copy = 1; ; copy += 1) {
    const place = copy > 1 ? path.join(path.dirname(wanted), `${stem}-${copy}${ending}`) : wanted;
    if (!(await unlessMissing(lstat(place)))) {
      return { path: place, holdsIt: false };
    }
    let holdsIt = true;
    for (const [at, file] of files.entries()) {
      const hash = hashes[at];
      holdsIt &&= hash !== null && (await hasContent(inside(place, file), file.size, hash));
    }
    if (holdsIt) {
      return { path: place, holdsIt };
    }
  }
}

function inside(top: string, { name }: IFile): string {
  const place = path.join(top, name);
  if (!isInside(top, place)) {
    throw new SlipwayError(
      'invalid',
      `Its file "${name}" would land outside its folder; save its other files one by one.`
    );
  }
  return place;
}

/** Returns its hash. */
async function download(
  file: IFile,
  to: string,
  progress: Saving,
  signal: AbortSignal
): Promise<string> {
  // One whose hash is known is checked as it is read.
  const hash = file.sha256 ? null : createHash('sha256');
  async function* counted(): Chunks {
    for await (const chunk of await file.open()) {
      signal.throwIfAborted();
      hash?.update(chunk);
      progress.done += chunk.length;
      yield chunk;
    }
  }
  await writeAtomically(to, counted());
  return file.sha256 ?? hash!.digest('hex');
}

function explained(error: unknown, folder: string): unknown {
  const code = error instanceof SlipwayError ? undefined : errorCode(error);
  const fix = code === 'ENOSPC' ? 'free some space' : 'choose a folder that you may write to';
  const cause = systemCause(error);
  return code
    ? new SlipwayError('invalid', `It cannot be saved in /${folder} (${cause}); ${fix}.`)
    : error;
}
