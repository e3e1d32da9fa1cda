import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { Handover } from '../../contract/handover';
import type { Failure } from '../../contract/records';
import type { OutsideFile } from '../../contract/runs';
import { hasSecretName, holdsPrivateKey } from '../../core/bundle/secrets';
import { currentAttempt, type IRunRecords } from '../../core/runs/state';
import { statOrNull } from '../bundle/disk';
import { isCatchAll, isInstalled, isNeverBundled, isPersonalSetting } from '../bundle/places';
import { isInside } from '../io/paths';
import { readBlobJson } from '../stores/blobs';
import type { StoredRun } from './stored-run';

const FILE = 'file:';
const LARGEST_KEY_BYTES = 16_384;
/** More files of one folder than this are reported as the folder. */
const MOST_APART = 20;

/**
 * What a run opened beyond its bundle, or looked for in vain while this machine has it. A pod
 * counts only with the latter, and only if it failed: its other files are the image's or mounted.
 */
export async function outsideFiles(run: StoredRun, records: IRunRecords): Promise<OutsideFile[]> {
  const { host, remote } = run.target;
  const folder = path.dirname(run.record.source);
  const userHome = host.env.HOME || homedir();
  const found = await Promise.all(
    records.steps.map(async step => {
      const result = currentAttempt(step)?.result;
      const isInPod = remote || Boolean(step.step.compute.burst);
      const missed = result?.failure && missingName(result.failure);
      const blob = !isInPod && result?.handover;
      const handover = blob && (await readBlobJson(run.store, blob, Handover).catch(() => null));
      const named = missed
        ? [path.isAbsolute(missed) ? missed : path.join(step.step.folder, missed)]
        : [];
      return { read: [...named, ...(handover ? readsOf(handover, folder) : [])], handover };
    })
  );
  const made = new Set(
    found.flatMap(({ handover }) => (handover ? Object.keys(handover.changes) : []))
  );
  const isWorthSending = (name: string) => {
    const file = path.resolve(folder, name);
    const status = statOrNull(file);
    const isWhole = status?.isDirectory() && (isInside(file, folder) || isCatchAll(file, userHome));
    return (
      status &&
      !isWhole &&
      !isNeverBundled(name) &&
      !made.has(FILE + name) &&
      !isInside(host.home, file) &&
      !isInstalled(file, folder)
    );
  };
  const names = [...new Set(found.flatMap(({ read }) => read))].filter(isWorthSending).sort();
  const files = await Promise.all(
    names.map(async name => {
      const file = path.resolve(folder, name);
      const isCredential =
        hasSecretName(file) || isPersonalSetting(file, userHome) || (await holdsKey(file));
      return { name, isCredential };
    })
  );
  return byFolder(files, isWorthSending);
}

async function holdsKey(file: string): Promise<boolean> {
  const status = statOrNull(file);
  const mayBe = status?.isFile() && status.size <= LARGEST_KEY_BYTES;
  return Boolean(mayBe && holdsPrivateKey(await readFile(file, 'latin1').catch(() => '')));
}

function readsOf({ outside, reads }: Handover, folder: string): string[] {
  const unsent = Object.keys(reads)
    .filter(key => key.startsWith(FILE) && reads[key] === null)
    .map(key => key.slice(FILE.length))
    .filter(name => !path.isAbsolute(name) && statOrNull(path.resolve(folder, name))?.isFile());
  return [...Object.keys(outside).filter(file => outside[file]), ...unsent];
}

function byFolder(files: OutsideFile[], mayStandIn: (folder: string) => unknown): OutsideFile[] {
  const counts = new Map<string, number>();
  files.forEach(({ name }) =>
    counts.set(path.dirname(name), (counts.get(path.dirname(name)) ?? 0) + 1)
  );
  const grouped = files.map(file => {
    const folder = path.dirname(file.name);
    const isOneOfMany =
      !file.isCredential && counts.get(folder)! > MOST_APART && mayStandIn(folder);
    return isOneOfMany ? { ...file, name: folder } : file;
  });
  return [...new Map(grouped.map(file => [file.name, file])).values()];
}

/** What to do about a file or a module that the step at this position did not find. */
export function adviceOn(run: StoredRun, position: number, failure: Failure): string | null {
  const { source } = run.record;
  // A pod's packages are judged before its first cell.
  const isInKernel = !run.target.remote && !run.plan.steps[position].compute.burst;
  return unbundledFile(failure, source) ?? (isInKernel ? uninstalledModule(failure, source) : null);
}

function uninstalledModule(failure: Failure, source: string): string | null {
  const name =
    failure.kind === 'exception' && /^No module named '(\w+)'$/.exec(failure.message)?.[1];
  if (!name) {
    return null;
  }
  const isListed = existsSync(path.join(path.dirname(source), 'requirements.txt'));
  return `The kernel has no ${name}; install its package with "%pip install${isListed ? ' -r requirements.txt' : ''}" in a cell, and run again.`;
}

/** Bundling cannot see a path that is wholly computed; say so when that is what went wrong. */
function unbundledFile(failure: Failure, source: string): string | null {
  const name = missingName(failure);
  if (!name || !existsSync(path.resolve(path.dirname(source), name))) {
    return null;
  }
  const where = path.isAbsolute(name) ? 'on this machine' : 'beside the notebook';
  return `${name} is ${where} but was not sent; add it under Files in the Pipeline panel, or pass --include.`;
}

function missingName(failure: Failure): string | null {
  if (failure.kind !== 'exception' || !/^(File|Module)NotFoundError$/.test(failure.name)) {
    return null;
  }
  const [, quoted, bare] = /'([^']+)'|^(.+) not found/.exec(failure.message) ?? [];
  const missing = quoted ?? bare ?? '';
  return missing && failure.name.startsWith('Module')
    ? `${missing.replaceAll('.', '/')}.py`
    : missing;
}
