import { folderOf } from '../paths';

/** As TensorBoard itself tells. */
export function isEventFile(name: string): boolean {
  return /tfevents[^/]*$/.test(name);
}

/** Those that TensorBoard reads, each with a path that stays inside a folder. */
export function filesForBoard<File extends { name: string }>(
  files: File[]
): { file: File; path: string }[] {
  const folders = new Set(
    files
      .map(({ name }) => name)
      .filter(isEventFile)
      .map(folderOf)
  );
  const isOfPlugin = (name: string) => {
    const [, folder] = /^(|.*\/)plugins\/./.exec(name) ?? [];
    return (
      folders.has(folder) ||
      (/(^|\/)projector_config\.pbtxt$|\.tsv$/.test(name) &&
        [...folders].some(one => one && name.startsWith(one)))
    );
  };
  return files
    .filter(({ name }) => isEventFile(name) || isOfPlugin(name))
    .map(file => ({
      file,
      path: file.name
        .split(/[\\/]/)
        .filter(part => part && part !== '.')
        .map(part => (part === '..' ? '_' : part.replaceAll(':', '_')))
        .join('/')
    }));
}
