import type { Stats } from 'node:fs';
import path from 'node:path';
import { isInside, portableRelative } from '../io/paths';
import { statOrNull } from './disk';
import { isCatchAll, isInstalled, realPathOf } from './places';
import { entriesOf, exceeds } from './sizes';

/** Above this, data on the notebook's own volume is mounted rather than bundled. */
export const LARGE_BYTES = 100e6;

export interface IVolume {
  path: string;
  /** What is on a Secret's volume is no data. */
  isSecret?: boolean;
}

/** Where the notebook's files are, and where its steps will run. */
export interface ISurroundings<V extends IVolume = IVolume> {
  /** Whether any step runs in a pod. */
  isRemote: boolean;
  userHome: string;
  /** The value of an environment variable that holds a path. */
  pathIn(variable: string): string | undefined;
  volumes: V[];
  /** Paths on those that are bundled all the same. */
  copies: string[];
  /** Whether every step can mount the notebook's own volume. */
  mountsLarge: boolean;
  /** Set where the steps have this container's image: what is older is part of that. */
  imageTime: number | null;
}

/** A path that is used where it lies, on a volume. */
export interface IVolumeUse {
  /** As the code has it. */
  name: string;
  real: string;
  volume: IVolume;
  /** `prefix`: a folder that only leads to other paths. */
  role: 'input' | 'output' | 'prefix';
}

interface IBounds {
  /** The notebook's. */
  folder: string;
  root: string;
  /** Bundled wherever they lie. */
  importPaths: string[];
  /** Bundled however large they are. */
  chosen: string[];
}

/** Keeps out of the bundle what the steps reach where it lies, and links the workspace to it. */
export class Detours {
  readonly links = new Map<string, string>();
  readonly uses = new Map<string, IVolumeUse>();
  private readonly volumes: { volume: IVolume; real: string }[];
  private readonly own: IVolume | undefined;
  private readonly small: string[] = [];

  constructor(
    readonly around: ISurroundings,
    private readonly bounds: IBounds
  ) {
    this.volumes = around.volumes
      .map(volume => ({ volume, real: realPathOf(volume.path) }))
      .sort((a, b) => b.real.length - a.real.length);
    this.own = this.volumeAt(realPathOf(bounds.folder));
  }

  volumeAt(real: string): IVolume | undefined {
    return this.volumes.find(entry => isInside(entry.real, real))?.volume;
  }

  isCopied(real: string): boolean {
    return this.around.copies.some(copy => isInside(copy, real));
  }

  /** Once its inputs are copied, nothing but another input is worth mounting a volume for. */
  isSpared(volume: IVolume): boolean {
    return this.around.copies.some(copy => this.volumeAt(copy) === volume);
  }

  use(use: IVolumeUse): void {
    if (!use.volume.isSecret && this.uses.get(use.real)?.role !== 'input') {
      this.uses.set(use.real, use);
    }
  }

  /** A mounted path in the notebook's folder must be the same file by its relative name. */
  share(real: string): void {
    const { folder, importPaths } = this.bounds;
    const name = portableRelative(realPathOf(folder), real);
    const file = path.join(folder, name);
    const holdsPackage = this.isImported(file) || importPaths.some(base => isInside(file, base));
    if (this.around.mountsLarge && name && isInside(folder, file) && !holdsPackage) {
      this.links.set(file, real);
    }
  }

  isLinked(file: string): boolean {
    const parent = path.dirname(file);
    return (
      this.links.size > 0 && (this.links.has(file) || (parent !== file && this.isLinked(parent)))
    );
  }

  /** Whether a file or folder that is about to be bundled goes another way. */
  takes(file: string, status: Stats, real = realPathOf(file)): boolean {
    if (this.isImported(file) || this.isCopied(real)) {
      return false;
    }
    if (this.leadsAway(file, real, 'input')) {
      return true;
    }
    if (!this.own || !this.isLarge(file, real, status)) {
      return false;
    }
    this.mountInPlace(file, real);
    return true;
  }

  /** Whether it is a data file that every step can read on the notebook's own volume. */
  mayMount(file: string): boolean {
    return (
      this.around.mountsLarge &&
      this.own !== undefined &&
      this.volumeAt(realPathOf(file)) === this.own &&
      Boolean(statOrNull(file)?.isFile()) &&
      !file.endsWith('.py') &&
      !statOrNull(path.join(file, '..', '__init__.py'))
    );
  }

  mountInPlace(file: string, real = realPathOf(file)): void {
    this.links.set(file, real);
    this.use({ name: this.nameOf(file), real, volume: this.own!, role: 'input' });
  }

  /** The same for a folder that is only written to, or passed through. */
  takesFolder(folder: string): boolean {
    const mayLead = this.volumes.length > 0 || !isInside(this.bounds.root, folder);
    return (
      mayLead &&
      !this.isImported(folder) &&
      !isInside(folder, this.bounds.folder) &&
      Boolean(statOrNull(folder)?.isDirectory()) &&
      this.leadsAway(folder, realPathOf(folder), 'prefix')
    );
  }

  private leadsAway(file: string, real: string, role: IVolumeUse['role']): boolean {
    const { folder, root } = this.bounds;
    if (!this.around.isRemote) {
      return !isInside(root, file) && this.linkInPlace(file);
    }
    const volume = this.volumeAt(real);
    if (volume && volume !== this.own && !isInside(file, folder)) {
      if (role !== 'input' && this.isSpared(volume)) {
        return false;
      }
      const entrance = this.entranceOf(file, volume);
      this.links.set(entrance, realPathOf(entrance));
      this.use({ name: this.nameOf(file), real, volume, role });
      return true;
    }
    if (isInside(root, real) || this.bounds.chosen.some(chosen => isInside(chosen, file))) {
      return false;
    }
    if (isInstalled(real, folder)) {
      return this.linkInPlace(file);
    }
    return role === 'input' && isCatchAll(real, this.around.userHome);
  }

  /** The first part of the path that lies on the volume. */
  private entranceOf(file: string, volume: IVolume): string {
    const parent = path.dirname(file);
    const isOnIt =
      !isInside(parent, this.bounds.folder) && this.volumeAt(realPathOf(parent)) === volume;
    return isOnIt ? this.entranceOf(parent, volume) : file;
  }

  /** The folders above the notebook are the workspace's own, so only their entries can be links. */
  private linkInPlace(file: string): true {
    const { folder } = this.bounds;
    const files = isInside(file, folder)
      ? entriesOf(file).map(({ name }) => path.join(file, name))
      : [file];
    files.forEach(one => isInside(one, folder) || this.links.set(one, realPathOf(one)));
    return true;
  }

  private isLarge(file: string, real: string, status: Stats): boolean {
    const { folder, chosen } = this.bounds;
    const mayBe =
      this.around.mountsLarge &&
      this.volumeAt(real) === this.own &&
      !isInside(file, folder) &&
      !chosen.some(one => isInside(one, file) || isInside(file, one)) &&
      !this.around.copies.some(copy => isInside(real, copy)) &&
      !this.small.some(one => isInside(one, real));
    if (!mayBe || exceeds(real, status, LARGE_BYTES)) {
      return mayBe;
    }
    if (status.isDirectory()) {
      this.small.push(real);
    }
    return false;
  }

  /** A project that is installed as editable may hold its data too, so only packages count. */
  private isImported(file: string): boolean {
    return this.bounds.importPaths.some(base => {
      const [first] = portableRelative(base, file).split('/');
      const isCode = () =>
        file.endsWith('.py') || statOrNull(path.join(base, first, '__init__.py'));
      return isInside(base, file) && Boolean(isCode());
    });
  }

  private nameOf(file: string): string {
    return portableRelative(this.bounds.folder, file);
  }
}
