import type * as fs from 'node:fs';
import { Worker } from 'node:worker_threads';

export interface IStatOrder {
  /** Joined by NUL. */
  paths: string;
  /** `columns` for each path, beginning with its size, its two times and its inode. */
  numbers: Float64Array;
  columns: number;
  /** Shared. Set to 1 for each path that is still that very file. */
  unchanged: Uint8Array;
  /** Shared. Where a folder holds nothing but a run of such paths, their number, at the first. */
  wholeFolders: Int32Array;
}

/** Compare files with their stamps on another thread. Nothing waits for it, and it may fail. */
export function compareInWorker(order: IStatOrder): Promise<void> {
  const source = `(${compare})(require('node:fs'), require('node:worker_threads').workerData)`;
  return new Promise(resolve => {
    new Worker(source, { eval: true, workerData: order, env: {} })
      .on('error', () => resolve())
      .on('exit', () => resolve())
      .unref();
  });
}

/** It travels as text, so it may use only its arguments. It goes backwards, to meet a walk halfway. */
function compare({ lstatSync, readdirSync }: typeof fs, order: IStatOrder): void {
  const { paths, numbers, columns, unchanged, wholeFolders } = order;
  const files = paths.split('\0');
  const folders = files.map(file => file.slice(0, file.lastIndexOf('/') + 1));
  for (let row = files.length - 1, run = 0; row >= 0; row -= 1) {
    run = folders[row] === folders[row + 1] ? run : 0;
    try {
      const { size, mtimeMs, ctimeMs, ino, mode } = lstatSync(files[row]);
      const at = row * columns;
      const isSame =
        (mode & 0o170000) === 0o100000 &&
        size === numbers[at] &&
        mtimeMs === numbers[at + 1] &&
        ctimeMs === numbers[at + 2] &&
        ino === numbers[at + 3];
      unchanged[row] = Number(isSame);
      run = isSame ? run + 1 : 0;
      if (run && folders[row] !== folders[row - 1] && readdirSync(folders[row]).length === run) {
        wholeFolders[row] = run;
      }
    } catch {
      run = 0; // the walk will see for itself
    }
  }
}
