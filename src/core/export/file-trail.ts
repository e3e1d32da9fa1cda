import type { Facts } from '../../contract/facts';
import type { Effects } from '../../contract/flow';
import { Variables } from '../bundle/variables';
import { pathsOf, PathUses } from '../graph/files';

/** A file or folder that an earlier step wrote. A `*` stands for a part that is computed. */
export interface ITakenFile {
  path: string;
  from: number;
}

export interface IFileNeeds {
  files: ITakenFile[];
  /** Folders that earlier steps made, which it only needs to find. */
  folders: Set<string>;
  /** Bundled files that a step which writes unknown names may have replaced. */
  doubtful: ITakenFile[];
}

/** Follows which step wrote each path that a step reads. */
export class FileTrail {
  private readonly texts = new Variables();
  private readonly written = new PathUses();

  constructor(private readonly bundled: Set<string>) {}

  follow({ bindings }: Facts, effects: Effects[], step: number, needs: IFileNeeds): void {
    this.texts.learn(bindings);
    const paths = (field: 'readsFiles' | 'writesFiles') =>
      effects.flatMap(each => each[field] ?? []).flatMap(text => pathsOf(text, this.texts));
    const modules = effects.flatMap(({ imports = [] }) => imports.map(name => `${name}.py`));
    const found = [
      ...modules.flatMap(path => this.written.exactly(path)),
      ...paths('readsFiles').flatMap(path => this.sourcesOf(path, step, needs))
    ];
    for (const { path, step: from } of found) {
      if (from < step && !needs.files.some(file => file.path === path && file.from === from)) {
        needs.files.push({ path, from });
      }
    }
    for (const path of paths('writesFiles').sort((a, b) => a.length - b.length)) {
      const made = this.written.above(path).filter(use => use.step < step);
      made.forEach(use => use.path.includes('*') || needs.folders.add(use.path));
      this.written.add(path, step);
    }
  }

  private sourcesOf(path: string, step: number, needs: IFileNeeds) {
    const exact = this.written.exactly(path);
    const all = this.written.overlapping(path);
    // Of the steps that may have written one file, the one that names it counts, or else the last.
    const same = all.filter(use => use.path === path);
    const others = all.filter(use => use.path !== path);
    const last = same.toSorted((a, b) => a.step - b.step).slice(-1);
    if (!exact.length && last.length && this.bundled.has(path)) {
      needs.doubtful.push(
        ...last.flatMap(use => (use.step < step ? { path, from: use.step } : []))
      );
      return [];
    }
    const uses = [...(path.includes('*') ? same : exact.length ? exact : last), ...others];
    return uses.filter(use => {
      const isFolder = uses.some(other => other.path.startsWith(`${use.path}/`));
      if (isFolder && use.step < step && !use.path.includes('*')) {
        needs.folders.add(use.path);
      }
      return !isFolder;
    });
  }
}
