import pLimit from 'p-limit';
import { unlessDamaged } from '../../contract/errors';
import { type BlobRef, type Bundle, FORMAT_VERSION } from '../../contract/plan';
import { hashIn, keys } from '../../core/store/layout';
import type { IHost } from '../host/host';
import { sha256 } from '../io/files';
import { blobText, putBytes, reuses, SMALL_BYTES, TINY_BYTES } from '../stores/blobs';
import { type IReceipts, readReceipts } from '../stores/receipts';
import type { IStore } from '../stores/store';
import type { ICollected } from './collect';
import type { IStampedFile } from './disk';
import { HashCache, type IHashed } from './hash-cache';
import { hashFile, requireUnchanged, sendFile } from './reading';

const AT_ONCE = 8;
/** For fewer files, asking about each is as quick as a receipt. */
const MANY_FILES = 32;
/** Listing a store is worth it as far as this many blobs for each that is wanted. */
const LISTED_FOR_EACH = 20;
/** A write within one tick of a file system's clock leaves the times as they are. The longest tick is FAT's. */
const TICK_MS = 2000;

type Rest = Omit<Bundle, 'version' | 'files'>;

/** Store the files, and the list of them. */
export async function storeBundle(
  host: IHost,
  store: IStore,
  collected: Pick<ICollected, 'folder' | 'files' | 'emptyFolders' | 'links' | 'cache'>
): Promise<BlobRef> {
  const { folder, emptyFolders, links } = collected;
  const rest = { folder, emptyFolders, links };
  const { home, count, bytes } = collected.files;
  const isMany = count >= MANY_FILES;
  const isWorthCaching = isMany || bytes > SMALL_BYTES;
  const cache = isWorthCaching
    ? (collected.cache ?? (await HashCache.open(host.home, home)))
    : null;
  // Equal where the same files are untouched, and so make the same list.
  const fingerprint =
    cache && sha256(JSON.stringify([FORMAT_VERSION, rest, collected.files.fingerprint()]));
  const same = isMany && cache?.bundles.find(bundle => bundle.fingerprint === fingerprint)?.blob;
  if (same && (await reuses(store, keys.blob(same.sha256)))) {
    if ((await readReceipts(store)).has(same.sha256)) {
      return same;
    }
  }

  const files = collected.files.list();
  const began = Date.now();
  const known = files.map(file => cache?.find(file));
  const unknown = files.flatMap((_, at) => (known[at] ? [] : at));
  await eachUntilFailure(unknown, async at => void (known[at] = await hashFile(files[at])));
  const hashed = known as IHashed[];
  const list = listOf(files, hashed, rest);
  const blob = { sha256: sha256(list), size: list.length };
  // Before the upload, so that one that breaks off need not hash again.
  const settled = hashed.filter(file => isSettled(file, began));
  const isRemembered = settled.length === files.length;
  const earlier = cache?.bundles.map(bundle => bundle.blob) ?? [];
  if (unknown.length || !same) {
    await cache?.save(settled, { fingerprint: isRemembered ? fingerprint : null, blob });
  }

  const wanted = new Map(hashed.map(({ sha256 }, at) => [sha256, files[at]]));
  if (isMany) {
    await supplyMany(store, wanted, { blob, list, earlier });
  } else {
    await supplyEach(store, [...wanted], TINY_BYTES);
    await putBytes(store, list);
  }
  unknown.forEach(at => requireUnchanged(files[at]));
  return blob;
}

/** The list goes first: from then on cleaning spares all that it names. */
async function supplyMany(
  store: IStore,
  wanted: Map<string, IStampedFile>,
  { blob, list, earlier }: { blob: BlobRef; list: Buffer; earlier: BlobRef[] }
): Promise<void> {
  const isListThere = await reuses(store, keys.blob(blob.sha256));
  if (!isListThere) {
    await store.remove(keys.receipt(blob.sha256));
    await store.write(keys.blob(blob.sha256), list);
  }
  const receipts = await readReceipts(store);
  if (receipts.isBeingCleaned) {
    return supplyEach(store, [...wanted]);
  }
  if (receipts.has(blob.sha256)) {
    return;
  }
  const vouchedFor = await hashesVouchedFor(store, receipts, earlier);
  let missing = [...wanted].filter(([hash]) => !vouchedFor.has(hash));
  if (missing.length >= MANY_FILES) {
    const limit = missing.length * LISTED_FOR_EACH;
    const entries = await store.entries(keys.blobs, { limit });
    const sizes = new Map(entries.map(({ key, size }) => [hashIn(key), size]));
    const end = entries.length === limit ? entries.at(-1)!.key : null;
    const isBeyond = (hash: string) => end !== null && keys.blob(hash) > end;
    await eachUntilFailure(
      missing.filter(([hash, { size }]) => !isBeyond(hash) && sizes.get(hash) !== size),
      ([sha256, file]) => sendFile(store, file, { sha256, size: file.size })
    );
    missing = missing.filter(([hash]) => isBeyond(hash));
  }
  await supplyEach(store, missing);
  await receipts.issue(blob.sha256);
}

/** Files below `unasked` bytes are sent without asking whether the store has them. */
function supplyEach(store: IStore, wanted: [string, IStampedFile][], unasked = 0): Promise<void> {
  return eachUntilFailure(wanted, async ([sha256, file]) => {
    if (file.size < unasked || !(await reuses(store, keys.blob(sha256)))) {
      await sendFile(store, file, { sha256, size: file.size });
    }
  });
}

/** Those of the newest earlier bundle that the store has a receipt for. */
async function hashesVouchedFor(
  store: IStore,
  receipts: IReceipts,
  earlier: BlobRef[]
): Promise<Set<string>> {
  const blob = earlier.find(({ sha256 }) => receipts.has(sha256));
  const text = blob && (await unlessDamaged(blobText(store, blob)));
  return new Set(text ? (JSON.parse(text) as Bundle).files.map(file => file.sha256) : []);
}

/** After a failure nothing more is begun, and what is under way ends before that is reported. */
async function eachUntilFailure<T>(items: T[], work: (item: T) => Promise<void>): Promise<void> {
  const failures: unknown[] = [];
  await pLimit(AT_ONCE).map(items, item =>
    failures.length ? undefined : work(item).catch((error: unknown) => void failures.push(error))
  );
  if (failures.length) {
    throw failures[0];
  }
}

function isSettled({ mtimeMs, ctimeMs }: IHashed, readFrom: number): boolean {
  return readFrom - ctimeMs > TICK_MS && Math.abs(readFrom - mtimeMs) > TICK_MS;
}

function listOf(
  files: readonly IStampedFile[],
  hashed: IHashed[],
  { folder, emptyFolders, links }: Rest
): Buffer {
  const bundle: Bundle = {
    version: FORMAT_VERSION,
    folder,
    files: files.map(({ name, executable, size }, at) => ({
      name,
      executable,
      sha256: hashed[at].sha256,
      size
    })),
    emptyFolders,
    links
  };
  return Buffer.from(JSON.stringify(bundle));
}
