const UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function formatBytes(bytes: number): string {
  let power = 0;
  while (bytes >= 999.5 * 1000 ** power && power < UNITS.length - 1) {
    power += 1;
  }
  const amount = bytes / 1000 ** power;
  return `${power && amount < 9.95 ? amount.toFixed(1) : Math.round(amount)} ${UNITS[power]}`;
}

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) {
    return `${seconds} s`;
  }
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** A list for a sentence, cut short where it is long. */
export function listed(items: string[], most = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function notebookName(path: string): string {
  // Only after a drive or a share does a backslash separate.
  const folders = /^([a-z]:|\\)\\/i.test(path) ? /^.*[\\/]/s : /^.*\//s;
  return path.replace(folders, '').replace(/\.(ipynb|pipeline|py)$/i, '');
}
