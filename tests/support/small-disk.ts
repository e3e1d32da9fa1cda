import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { errorCode } from '../../src/gateway/io/files';

/** A tmpfs over a folder, which a test can fill without harm to the machine. It takes root. */
export class SmallDisk {
  private readonly ballast: string;

  constructor(readonly folder: string) {
    this.ballast = path.join(folder, '.ballast');
    mkdirSync(folder, { recursive: true });
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=128m', 'tmpfs', folder]);
  }

  fill(): void {
    try {
      for (const block = Buffer.alloc(8 << 20); ;) {
        writeFileSync(this.ballast, block, { flag: 'a' });
      }
    } catch (error) {
      if (errorCode(error) !== 'ENOSPC') {
        throw error;
      }
    }
  }

  free(): void {
    rmSync(this.ballast);
  }

  unmount(): void {
    execFileSync('umount', ['--lazy', this.folder]);
  }
}
