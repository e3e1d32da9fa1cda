import { existsSync } from 'node:fs';
import { lstat } from 'node:fs/promises';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import type { StoredFile } from '../../contract/plan';
import type { Artifact, BringOutcome } from '../../contract/runs';
import {
  hasContent,
  realLocation,
  resolveUnderRoot,
  unlessMissing,
  writeAtomically
} from '../io/files';
import { isInside, portableRelative } from '../io/paths';
import { recordCopies } from '../lineage/copies';
import { openBlob } from '../stores/blobs';
import { artifactsOf, finalFiles } from './artifacts';
import { notebookText, readExecutedNotebook } from './journal';
import type { StoredRun } from './stored-run';

/** The notebook's folder; if that is gone or out of reach, a folder named after the run. */
function homeOf({ record }: StoredRun, root: string): string {
  const folder = path.dirname(record.source);
  return isInside(root, folder) && existsSync(folder) ? portableRelative(root, folder) : record.id;
}

function missingFile({ record }: StoredRun, name: string): never {
  throw new SlipwayError(
    'not-found',
    `The run ${record.id} wrote no file "${name}"; see its Files tab.`
  );
}

export async function findArtifact(run: StoredRun, name: string, step?: string): Promise<Artifact> {
  const found = artifactsOf(run.store, await run.records()).findLast(
    artifact => artifact.name === name && (step ?? artifact.step) === artifact.step
  );
  return found ?? missingFile(run, name);
}

/** Put a run's files beside its notebook. No file is replaced unless `replace` names it. */
export async function bringFiles(
  run: StoredRun,
  root: string,
  { names, replace, skip }: Input<'bringFiles'>
): Promise<BringOutcome> {
  const records = await run.records();
  const all = finalFiles(records);
  const byName = new Map(all.map(file => [file.name, file]));
  const files = names?.map(name => byName.get(name) ?? missingFile(run, name)) ?? all;
  const [replaced, skipped] = [new Set(replace), new Set(skip)];
  const folder = homeOf(run, root);
  const outcome: BringOutcome = { folder, brought: [], identical: [], conflicts: [], refused: [] };
  const ready: { file: StoredFile; destination: string }[] = [];
  const guarded = (name: string, work: () => Promise<void>) =>
    work().catch((error: unknown) => void outcome.refused.push({ name, reason: messageOf(error) }));

  for (const file of files.filter(({ name }) => !skipped.has(name))) {
    await guarded(file.name, async () => {
      // Joining puts a file that was written to an absolute path under the folder too.
      const destination = await realLocation(path.join(root, folder, file.name));
      if (!isInside(root, destination)) {
        throw new Error("It would land outside the server's root folder; download it instead.");
      }
      const existing = await unlessMissing(lstat(destination));
      if (existing && !existing.isFile()) {
        throw new Error('A folder or a broken link has that name; rename it.');
      } else if (existing && (await hasContent(destination, file.size, file.sha256))) {
        outcome.identical.push(file.name);
      } else if (existing && !replaced.has(file.name)) {
        outcome.conflicts.push(file.name);
      } else {
        ready.push({ file, destination });
      }
    });
  }
  for (const { file, destination } of outcome.conflicts.length ? [] : ready) {
    await guarded(file.name, async () => {
      const options = { once: !replaced.has(file.name), mode: file.executable ? 0o777 : 0o666 };
      const written = await writeAtomically(destination, await openBlob(run.store, file), options);
      (written ? outcome.brought : outcome.conflicts).push(file.name);
    });
  }
  const here = new Set([...outcome.brought, ...outcome.identical]);
  const copies = artifactsOf(run.store, records).filter(
    ({ name, type, sha256 }) => !type && here.has(name) && byName.get(name)!.sha256 === sha256
  );
  await recordCopies(
    async () => run.store,
    copies.sort((a, b) => b.size - a.size)
  );
  return outcome;
}

/** Save the executed notebook under a name that is free, and return its Jupyter path. */
export async function saveExecutedNotebook(run: StoredRun, root: string): Promise<string> {
  const text = notebookText(await readExecutedNotebook(run));
  for (let copy = 1; ; copy += 1) {
    const name = path.posix.join(
      homeOf(run, root),
      `${run.record.id}${copy > 1 ? `-${copy}` : ''}.ipynb`
    );
    const file = await resolveUnderRoot(root, name);
    if (
      !(await unlessMissing(lstat(file))) &&
      (await writeAtomically(file, text, { once: true }))
    ) {
      return name;
    }
  }
}
