/** What kind of place a path of this machine is. */

import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { errorCode } from '../io/files';
import { isInside, isTop, portableRelative } from '../io/paths';
import { statOrNull } from './disk';

const SYSTEM =
  /^(\/private)?\/(dev|proc|sys|etc|usr|s?bin|lib(32|64)?|boot|snap|nix|run|var\/(run|log)|opt\/homebrew|slipway|System|Library|Applications)(\/|$)/;
const SHARED =
  /^(\/private)?\/((home|Users|Volumes|media)(\/[^/]+)?|root|tmp|var(\/tmp)?|opt|mnt|srv)?$/;
const PERSONAL =
  /^(Desktop|Documents|Downloads|Library|\.[^/]+|\.local\/share|\.cache\/huggingface)$/;
/** A folder that holds one of these is an installed environment, not the user's own files. */
export const ENVIRONMENT_MARKS = ['pyvenv.cfg', 'conda-meta'];
export const NEVER_BUNDLED = new Set(['.git', '.ipynb_checkpoints', '__pycache__', '.DS_Store']);

export function isNeverBundled(name: string): boolean {
  return name.split('/').some(part => NEVER_BUNDLED.has(part));
}

/** Where a path leads, even if its last parts do not exist. */
export function realPathOf(file: string): string {
  try {
    return realpathSync.native(file);
  } catch {
    const parent = path.dirname(file);
    return parent === file ? file : path.join(realPathOf(parent), path.basename(file));
  }
}

export function isLoop(file: string): boolean {
  try {
    return !realpathSync.native(file);
  } catch (error) {
    return errorCode(error) === 'ELOOP';
  }
}

export function isAbsolute(text: string): boolean {
  return /^(\/|~(\/|$))/.test(text);
}

/** The path without its computed part. */
export function plainPart(text: string): string {
  return path.normalize(text.replace(/[^/]*\*.*/s, '')).replace(/(?<=.)\/$/, '');
}

export function isEnvironment(folder: string): boolean {
  return ENVIRONMENT_MARKS.some(mark => statOrNull(path.join(folder, mark)));
}

/** Whether it belongs to the system or to installed software, which an image has its own of. */
export function isInstalled(file: string, notebookFolder: string): boolean {
  if (isInside(notebookFolder, file)) {
    return false;
  }
  for (let at = file; !isInside(at, notebookFolder) && !isTop(at); at = path.dirname(at)) {
    if (isEnvironment(at)) {
      return true;
    }
  }
  return SYSTEM.test(file) || /\/(site|dist)-packages(\/|$)/.test(file);
}

/** A folder that holds all sorts of things, so that naming it is no wish to send it. */
export function isCatchAll(folder: string, userHome: string): boolean {
  return (
    SHARED.test(folder) ||
    folder === tmpdir() ||
    isInside(folder, userHome) ||
    (PERSONAL.test(portableRelative(userHome, folder)) && isInside(userHome, folder))
  );
}

/** Programs keep their tokens among their settings, under any name. */
export function isPersonalSetting(file: string, userHome: string): boolean {
  return /^(\.config\/|\.(?!\.$)[^/]+$|\.cache\/huggingface\/[^/]+$)/.test(
    portableRelative(userHome, file)
  );
}

/** Whether a pod can have an empty folder there without losing what its image needs. */
export function mayHide(folder: string): boolean {
  return !SYSTEM.test(folder) && !/^\/(home|root|opt|var(\/lib)?|tmp(\/.*)?)?$|:/.test(folder);
}
