/** Paths as text, with forward slashes, as in a pod or in the store. */

export function withoutEndSlash(path: string): string {
  return path.replace(/(?<!\/)\/+$/, '');
}

export function isSamePath(one: string, other: string): boolean {
  return withoutEndSlash(one) === withoutEndSlash(other);
}

export function isAtOrBelow(folder: string, path: string): boolean {
  return `${path}/`.startsWith(`${withoutEndSlash(folder)}/`);
}

/** With its final slash, and empty for a bare name. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}
