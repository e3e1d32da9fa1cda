import { createHash } from 'node:crypto';
import { sep } from 'node:path';
import { groupBy } from '../../core/group-by';
import { sha256 } from '../io/files';
import type { IStamped, IStampedFile } from './disk';

export interface IFolderSummary {
  count: number;
  bytes: number;
  /** Equal where the same files are untouched. */
  fingerprint: string;
}

/** Files of one folder that are listed only if somebody asks for them. */
export interface IFileBlock extends IFolderSummary {
  list(): IStampedFile[];
}

/** The files of a bundle, for a notebook in `home`. Their names are relative to that. */
export class PickedFiles {
  count = 0;
  bytes = 0;
  /** By each folder's path, with a separator at its end. */
  private readonly folders = new Map<string, IFileBlock | Map<string, IStampedFile>>();
  private sorted: IStampedFile[] | null = null;

  constructor(
    readonly home: string,
    files: IStampedFile[] = []
  ) {
    files.forEach(file => this.add(file));
  }

  get(file: string): IStampedFile | undefined {
    const start = startOf(file);
    return this.folders.has(start) ? this.opened(start).get(file) : undefined;
  }

  has(file: string): boolean {
    return this.get(file) !== undefined;
  }

  /** One that is there already stays as it was picked. */
  add(file: IStampedFile): void {
    const files = this.opened(startOf(file.path));
    if (!files.has(file.path)) {
      files.set(file.path, file);
      this.grow(1, file.size);
    }
  }

  addBlock(start: string, block: IFileBlock): void {
    if (this.folders.has(start)) {
      block.list().forEach(file => this.add(file));
    } else {
      this.folders.set(start, block);
      this.grow(block.count, block.bytes);
    }
  }

  /** By name. */
  list(): readonly IStampedFile[] {
    return (this.sorted ??= [...this.folders.values()]
      .flatMap(files => (files instanceof Map ? [...files.values()] : files.list()))
      .sort((a, b) => (a.name < b.name ? -1 : 1)));
  }

  /** The paths of those that hold a file, each with a separator at its end. */
  folderPaths(): string[] {
    return [...this.folders.keys()];
  }

  /** Equal where the same files are untouched, however they were picked. */
  fingerprint(): string {
    const byPath = (a: IStamped, b: IStamped) => (a.path < b.path ? -1 : 1);
    const summaries = [...this.folders.values()].map(files =>
      files instanceof Map ? summarize([...files.values()].sort(byPath)) : files
    );
    return sha256(String(summaries.map(({ fingerprint }) => fingerprint).sort()));
  }

  private opened(start: string): Map<string, IStampedFile> {
    const files = this.folders.get(start);
    if (files instanceof Map) {
      return files;
    }
    const byPath = new Map(files?.list().map(file => [file.path, file]));
    this.folders.set(start, byPath);
    return byPath;
  }

  private grow(count: number, bytes: number): void {
    this.count += count;
    this.bytes += bytes;
    this.sorted = null;
  }
}

/** `files` are sorted by path. */
export function summarize(files: Omit<IStampedFile, 'name'>[]): IFolderSummary {
  const numbers = new Float64Array(files.length * 5);
  files.forEach(({ size, mtimeMs, ctimeMs, ino, executable }, at) =>
    numbers.set([size, mtimeMs, ctimeMs, ino, Number(executable)], at * 5)
  );
  const paths = files.map(file => file.path).join('\0');
  return {
    count: files.length,
    bytes: files.reduce((sum, file) => sum + file.size, 0),
    fingerprint: createHash('sha256').update(paths).update(numbers).digest('hex')
  };
}

export function byFolder<File extends IStamped>(files: File[]): Map<string, File[]> {
  return groupBy(files, file => startOf(file.path));
}

function startOf(file: string): string {
  return file.slice(0, file.lastIndexOf(sep) + 1);
}
