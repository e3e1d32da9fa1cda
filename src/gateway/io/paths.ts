import { homedir } from 'node:os';
import path, { type PlatformPath } from 'node:path';

/**
 * A name in a plan, the store, a pod or Jupyter's API has slashes on every system. Only where
 * the backslash separates is it replaced: elsewhere a file's name may hold one.
 */
export function portable(name: string, system: PlatformPath = path): string {
  return name.replaceAll(system.sep, '/');
}

/** Like `path.relative`, with slashes. Between two drives it is the whole of `to`. */
export function portableRelative(from: string, to: string, system: PlatformPath = path): string {
  return portable(system.relative(from, to), system);
}

/** The top of the tree that holds a file: `/`, a drive or a share. */
export function topOf(file: string, system: PlatformPath = path): string {
  return system.parse(system.resolve(file)).root;
}

export function isTop(folder: string, system: PlatformPath = path): boolean {
  return system.dirname(folder) === folder;
}

export function isInside(folder: string, candidate: string, system: PlatformPath = path): boolean {
  const relative = system.relative(folder, candidate);
  return relative.split(system.sep)[0] !== '..' && !system.isAbsolute(relative);
}

export function expandHome(name: string, userHome = homedir()): string {
  return name.replace(/^~(?=\/|$)/, () => userHome);
}
