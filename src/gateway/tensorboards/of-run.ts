import path from 'node:path';
import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import type { Output } from '../../contract/operations';
import { MOUNTS } from '../../core/kubernetes/pod';
import { freeName } from '../../core/managed/names';
import { keys } from '../../core/store/layout';
import { filesForBoard } from '../../core/tensorboards/event-files';
import { RUN_ANNOTATION } from '../../core/tensorboards/kind';
import { toTensorboard } from '../../core/tensorboards/manifest';
import { LONGEST_NAME, onVolume } from '../../core/tensorboards/request';
import { finalFiles } from '../runs/artifacts';
import type { StoredRun } from '../runs/stored-run';
import { openBlob } from '../stores/blobs';
import type { IStore } from '../stores/store';
import { ClusterTarget } from '../targets/cluster/cluster';
import { Boards } from './boards';

const AT_ONCE = 4;

async function requireEventFiles(run: StoredRun) {
  const files = filesForBoard(finalFiles(await run.records()));
  if (files.length === 0) {
    throw new SlipwayError(
      'not-found',
      `The run ${run.record.id} has stored no event files; write them under the notebook's folder, and wait for their step to end.`
    );
  }
  return files;
}

/** Blobs are named by their hashes, and TensorBoard needs names and folders. */
export async function layOutEventFiles(
  run: StoredRun,
  store: IStore,
  prefix: string
): Promise<void> {
  const files = await requireEventFiles(run);
  const there = new Map((await store.entries(prefix)).map(({ key, size }) => [key, size]));
  await pLimit(AT_ONCE).map(files, async ({ file, path: name }) => {
    if (there.get(prefix + name) !== file.size) {
      const content = file.size
        ? { size: file.size, chunks: await openBlob(run.store, file) }
        : Buffer.alloc(0);
      await store.write(prefix + name, content);
    }
  });
}

/** Asking again adds the files of steps that have ended since. */
export async function boardOfRun(run: StoredRun): Promise<Output<'runTensorboard'>> {
  const { target, store, record } = run;
  await requireEventFiles(run);
  if (!(target instanceof ClusterTarget)) {
    return { name: null, whyLocal: null };
  }
  const boards = new Boards(target);
  const all = await boards.objects.all();
  const prefix = keys.tensorboard(record.id);
  const known = all.find(({ metadata }) => metadata?.annotations?.[RUN_ANNOTATION] === record.id);
  if (known) {
    await layOutEventFiles(run, store, prefix);
    return { name: known.metadata!.name!, whyLocal: null };
  }
  try {
    await boards.check(store.uri.startsWith('s3://'));
  } catch (error) {
    if (error instanceof SlipwayError && ['invalid', 'forbidden'].includes(error.code)) {
      return { name: null, whyLocal: error.message };
    }
    throw error;
  }
  const { settings, claim } = await target.lastingAccess();
  const taken = [
    ...all.map(one => one.metadata!.name!),
    ...(await target.client.names('services'))
  ];
  const name = freeName(`tb-${record.id}`, taken, LONGEST_NAME);
  const root = settings.STORE as string;
  const logs = claim
    ? onVolume(claim, path.posix.join(path.posix.relative(MOUNTS.store, root), prefix))
    : `${root}/${prefix}`;
  try {
    await layOutEventFiles(run, store, prefix);
    await boards.create(toTensorboard(name, logs, record.id), claim ? null : settings);
  } catch (error) {
    // At a conflict another tab has just made it, and needs the files.
    if ((error as SlipwayError).code === 'conflict') {
      return { name, whyLocal: null };
    }
    await store.remove(prefix).catch(() => undefined);
    throw error;
  }
  return { name, whyLocal: null };
}
