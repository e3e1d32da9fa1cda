import { homedir } from 'node:os';
import path from 'node:path';
import type { Mention } from '../../core/bundle/mentions';
import { statOrNull } from './disk';

const SYSTEM_FOLDERS = /^\/(dev|proc|sys|etc|usr|bin|sbin|lib|var\/run|run)(\/|$)/;

/** The absolute paths in the code, which are not bundled. */
export class OutsidePaths {
  private readonly isInput = new Map<string, boolean>();

  note({ text, use }: Mention): void {
    const name = path
      .normalize(text.includes('*') ? text.replace(/[^/]*\*.*/s, '') : text)
      .replace(/\/$/, '');
    if (name.length > 1 && name !== '/tmp' && !SYSTEM_FOLDERS.test(name)) {
      const exists = Boolean(statOrNull(name.replace(/^~/, homedir())));
      this.isInput.set(name, this.isInput.get(name) || (exists && use !== 'written'));
    }
  }

  list(): { name: string; isInput: boolean }[] {
    return [...this.isInput].map(([name, isInput]) => ({ name, isInput }));
  }
}
