import { createHash, randomBytes } from 'node:crypto';
import {
  constants,
  copyFile,
  type FileHandle,
  mkdir,
  open,
  readdir,
  rename,
  rm,
  stat
} from 'node:fs/promises';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import { unlessMissing } from '../io/files';
import { inPieces } from '../io/http';
import type { FolderStore } from './folder';
import { Overtaken } from './store';
import { FORGOTTEN_MS, type Source } from './transfer-source';

const DRAFTS = '.partial';
/** Ends the name of a draft that its writer has closed. */
const IDLE = '.idle';
/** A draft that has not grown for so long has most likely lost its writer. */
const ORPHANED_MS = 120_000;
const BLOCK_BYTES = 2 << 20;

/** Fill a draft, going on from an earlier one, and move it into place once it is verified. */
export async function receiveInFolder(
  store: FolderStore,
  key: string,
  source: Source,
  reached: (bytes: number) => void
): Promise<void> {
  const drafts = path.join(store.uri, DRAFTS);
  const stem = source.draftName(key);
  const draft = path.join(drafts, `${stem}.${randomBytes(8).toString('hex')}`);
  const file = path.join(store.uri, key);
  const overtaken = new Overtaken(file);
  await mkdir(drafts, { recursive: true });
  const isResumed = await takeOver(await draftsOf(drafts, stem), draft, source);
  try {
    // One handle, so that what is hashed and what is added to are the same file.
    const handle = await open(draft, 'a+');
    await fill(handle, source, reached).finally(() => handle.close());
    await mkdir(path.dirname(file), { recursive: true });
    if (!(await unlessMissing(rename(draft, file).then(() => true)))) {
      throw overtaken;
    }
  } catch (error) {
    const code = error instanceof SlipwayError && error.code;
    if (code === 'invalid' || code === 'not-found') {
      await removeAll(await draftsOf(drafts, stem));
      // The fault may lie in the earlier draft, as after a power cut.
      throw code === 'invalid' && isResumed ? overtaken : error;
    }
    // A draft that filled the disk must not keep it full.
    const isKept = code || source.signal.aborted;
    await (isKept ? unlessMissing(rename(draft, draft + IDLE)) : rm(draft, { force: true }));
    throw error;
  }
  await removeAll(await draftsOf(drafts, stem));
}

interface IDraft {
  file: string;
  size: number;
  ageMs: number;
}

/** The drafts of one object, the longest first. Any that nobody came back for are removed. */
async function draftsOf(folder: string, stem: string): Promise<IDraft[]> {
  const found: IDraft[] = [];
  for (const name of await readdir(folder)) {
    const file = path.join(folder, name);
    const facts = await unlessMissing(stat(file));
    const draft = facts && { file, size: facts.size, ageMs: Date.now() - facts.mtimeMs };
    if (draft && name.startsWith(stem)) {
      found.push(draft);
    } else if (draft && draft.ageMs > FORGOTTEN_MS) {
      await removeAll([draft]);
    }
  }
  return found.sort((a, b) => b.size - a.size);
}

/** No two processes ever write to one file: a draft that may still have a writer is copied. */
async function takeOver(earlier: IDraft[], draft: string, source: Source): Promise<boolean> {
  if (!earlier.length) {
    return false;
  }
  // Reading a long draft again is wasted while the link is down.
  await source.ping();
  const [{ file }] = earlier;
  await unlessMissing(
    file.endsWith(IDLE) ? rename(file, draft) : copyFile(file, draft, constants.COPYFILE_FICLONE)
  );
  await removeAll(earlier.filter(other => other.file.endsWith(IDLE) || other.ageMs > ORPHANED_MS));
  return true;
}

async function fill(draft: FileHandle, source: Source, reached: (bytes: number) => void) {
  const hash = createHash('sha256');
  let size = 0;
  for (const block = Buffer.allocUnsafe(BLOCK_BYTES); ;) {
    source.signal.throwIfAborted();
    const { bytesRead } = await draft.read(block, 0, block.length, size);
    if (!bytesRead) {
      break;
    }
    hash.update(block.subarray(0, bytesRead));
    size += bytesRead;
  }
  reached(size);
  for await (const block of inPieces(source.verified(size, hash), BLOCK_BYTES)) {
    await draft.appendFile(block);
    reached((size += block.length));
  }
}

async function removeAll(drafts: IDraft[]): Promise<void> {
  await Promise.allSettled(drafts.map(({ file }) => rm(file, { force: true })));
}
