import path from 'node:path';
import type { StepData } from '../../contract/data';
import type { ICollected } from '../bundle/collect';
import { statOrNull } from '../bundle/disk';
import type { IOutsidePath } from '../bundle/outside';
import { isCatchAll, mayHide, realPathOf } from '../bundle/places';
import { expandHome, isInside, portableRelative } from '../io/paths';

export interface ILayout extends Pick<StepData, 'links' | 'folders'> {
  /** Where the pod needs an empty folder, since its user may not be able to make one. */
  emptyFolders: string[];
}

interface IPlaces {
  notebookFolder: string;
  userHome: string;
  /** The step's mount paths. */
  mounts: string[];
}

/**
 * How a pod comes to have each absolute path. A bundled file lies in the workspace, at its place
 * relative to the notebook, and its absolute path is a link to that. So both spellings are one file.
 */
export function layOut({ outside }: Pick<ICollected, 'outside'>, places: IPlaces): ILayout {
  const { userHome, mounts } = places;
  const isMounted = (name: string) =>
    mounts.some(mount => isInside(mount, expandHome(name, userHome)));
  const unmounted = outside.filter(({ name }) => !isMounted(name));
  const links = outermost(
    unmounted.flatMap(entry => linkFor(entry, places, isMounted) ?? []),
    link => link.path
  );
  const folders = [
    ...links.map(link => folderFor(link.path)),
    ...unmounted.flatMap(entry => expectedFolder(entry) ?? [])
  ].filter(folder => folder !== '/' && folder !== '/tmp' && !isMounted(folder));
  const needed = [...new Set(folders)].filter(
    folder =>
      !links.some(
        link =>
          folder.startsWith(`${link.path}/`) ||
          (folder === link.path && folderFor(folder) !== folder)
      )
  );
  const hidden = needed.filter(folder => folder.startsWith('/') && mayHide(folder));
  return { links, folders: needed, emptyFolders: outermost(hidden, folder => folder) };
}

function linkFor(
  { name, file, way }: IOutsidePath,
  { notebookFolder, userHome }: IPlaces,
  isMounted: (name: string) => boolean
): StepData['links'][number] | null {
  if (way === 'mounted') {
    const real = realPathOf(file);
    return isMounted(real) ? entranceLink(name, real, userHome, isMounted) : null;
  }
  if (isInside(notebookFolder, file) && !isCatchAll(notebookFolder, userHome)) {
    return { path: path.join(name, portableRelative(file, notebookFolder)), target: '.' };
  }
  const isLinked = way === 'bundled' || (way === 'folder' && !isCatchAll(file, userHome));
  return isLinked ? { path: name, target: portableRelative(notebookFolder, file) || '.' } : null;
}

/** From the highest folder of the path that leads onto a volume, so that its neighbours resolve too. */
function entranceLink(
  name: string,
  target: string,
  userHome: string,
  isMounted: (name: string) => boolean
): StepData['links'][number] {
  const parent = path.dirname(name);
  const real = realPathOf(expandHome(parent, userHome));
  return parent !== '~' && parent !== '/' && isMounted(real)
    ? entranceLink(parent, real, userHome, isMounted)
    : { path: name, target };
}

/** Where the link is made. If that must stay the image's, a folder's entries are linked one by one. */
function folderFor(link: string): string {
  const parent = path.dirname(link);
  const isFree = !link.startsWith('/') || mayHide(parent) || isInside('/tmp', parent);
  return isFree || !statOrNull(link)?.isDirectory() ? parent : link;
}

/** The last folder that exists here on the way to an output. */
function expectedFolder({ name, file, way }: IOutsidePath): string | null {
  if (way !== 'none' && way !== 'folder') {
    return null;
  }
  let [spelled, folder] = [name, file];
  while (!statOrNull(folder)?.isDirectory()) {
    [spelled, folder] = [path.dirname(spelled), path.dirname(folder)];
  }
  return spelled === '.' ? null : spelled;
}

export function outermost<T>(items: T[], pathOf: (item: T) => string): T[] {
  const byPath = new Map(items.map(item => [pathOf(item), item]));
  const isBelowAnother = (file: string): boolean => {
    const parent = path.dirname(file);
    return parent !== file && (byPath.has(parent) || isBelowAnother(parent));
  };
  return [...byPath].flatMap(([file, item]) => (isBelowAnother(file) ? [] : [item]));
}
