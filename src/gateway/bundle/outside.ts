import type { Stats } from 'node:fs';
import path from 'node:path';
import type { Mention } from '../../core/bundle/mentions';
import { expandHome, isInside } from '../io/paths';
import { type Detours, type IVolume, LARGE_BYTES } from './detours';
import { statOrNull } from './disk';
import {
  isCatchAll,
  isInstalled,
  isLoop,
  isPersonalSetting,
  plainPart,
  realPathOf
} from './places';
import { exceeds, measure } from './sizes';

/** A larger folder that is only named may as well be where the code writes. */
const LARGEST_UNASKED_BYTES = 1e9;

/** A path that the code names from `/` or `~`, without its computed part. */
export interface IOutsidePath {
  name: string;
  file: string;
  /** `folder`: only that it is there matters. `none`: there is nothing to bring. */
  way: 'bundled' | 'mounted' | 'present' | 'unchosen' | 'credential' | 'folder' | 'none';
}

interface ISettled {
  bundled: Mention[];
  /** Read where they lie. */
  mounted: string[];
  /** Folders that relative paths and imports may start from. */
  entered: string[];
}

interface IWanted extends Mention {
  isChosen: boolean;
}

/** Decides how each absolute path in the code comes along. */
export class OutsidePaths {
  private readonly found = new Map<string, IOutsidePath>();
  private readonly mentioned = new Set<string>();
  private readonly pending: IWanted[] = [];

  constructor(
    private readonly folder: string,
    private readonly detours: Detours
  ) {}

  note(mention: Mention, isChosen = false): void {
    this.pending.push({ ...mention, isChosen });
    this.mentioned.add(path.normalize(this.expand(mention.text)));
  }

  /** Decide on the new mentions. It waits for all that are known, as one may explain another. */
  async settle(isOutput: (name: string) => boolean): Promise<ISettled> {
    const settled: ISettled = { bundled: [], mounted: [], entered: [] };
    for (const wanted of this.pending.splice(0)) {
      const name = plainPart(wanted.text);
      const file = path.resolve(this.expand(name));
      if (!wanted.isChosen && statOrNull(file)?.isFile() && isOutput(wanted.text)) {
        wanted.use = 'written';
      }
      const way = file === '/' ? null : await this.wayOf(wanted, name, file);
      if (way === 'bundled') {
        settled.bundled.push({ text: this.expand(wanted.text), use: wanted.use });
      } else if (way === 'mounted' && wanted.use !== 'written') {
        settled.mounted.push(file);
      } else if (way === 'folder' && this.isStart(wanted, file)) {
        settled.entered.push(file);
      }
      const earlier = this.found.get(name)?.way;
      if (way && (way === 'bundled' || !earlier || earlier === 'folder' || earlier === 'none')) {
        this.found.set(name, { name, file, way });
      }
    }
    return settled;
  }

  list(): IOutsidePath[] {
    return [...this.found.values()];
  }

  /** Null for what is none of the user's data. */
  private async wayOf(
    wanted: IWanted,
    name: string,
    file: string
  ): Promise<IOutsidePath['way'] | null> {
    const { around } = this.detours;
    const real = realPathOf(file);
    const status = statOrNull(file);
    const volume = this.detours.volumeAt(real);
    if (volume?.isSecret || (!volume && !wanted.isChosen && isInstalled(real, this.folder))) {
      return null;
    }
    const isInput = status && wanted.use !== 'written' && (status.isFile() || status.isDirectory());
    const isCopied = this.detours.isCopied(real);
    const isOnlyAWay = isInput && !isCopied && this.isOnlyAWay(wanted, file, status, volume);
    if (!around.isRemote) {
      return isInput && !isOnlyAWay ? 'present' : 'none';
    }
    const role = isOnlyAWay ? 'prefix' : isInput ? 'input' : 'output';
    if (volume && !isCopied && (role === 'input' || !this.detours.isSpared(volume))) {
      this.detours.use({ name, real, volume, role });
      if (role !== 'prefix' && (status ?? path.extname(file))) {
        this.detours.share(real);
      }
      return 'mounted';
    }
    if (!status && wanted.use !== 'written' && isLoop(file)) {
      return 'bundled'; // so that the bundle refuses it by name
    }
    if (!isInput || isOnlyAWay) {
      return status?.isDirectory() ? 'folder' : 'none';
    }
    return wanted.isChosen || isCopied ? 'bundled' : this.wayOfOrdinary(wanted, file, status);
  }

  private async wayOfOrdinary(
    { text, use }: Mention,
    file: string,
    status: Stats
  ): Promise<IOutsidePath['way']> {
    const { userHome, imageTime } = this.detours.around;
    if (status.isFile() && isPersonalSetting(file, userHome)) {
      return 'credential';
    }
    if (imageTime !== null && (await measure(file)).changed < imageTime) {
      return 'present';
    }
    if (!status.isDirectory() || text.includes('*')) {
      return 'bundled';
    }
    const mustBeChosen =
      use === 'listed' ? isCatchAll(file, userHome) : exceeds(file, status, LARGEST_UNASKED_BYTES);
    return mustBeChosen ? 'unchosen' : 'bundled';
  }

  /** Whether a folder is named only as the start of other paths, and not for all that it holds. */
  private isOnlyAWay(wanted: IWanted, file: string, status: Stats, volume?: IVolume): boolean {
    const { text, use, isChosen } = wanted;
    if (!status.isDirectory() || isChosen) {
      return false;
    }
    if (
      isCatchAll(file, this.detours.around.userHome) &&
      (!volume || isInside(file, this.folder))
    ) {
      // `f"/tmp/{name}"` is not about what is there now, and `glob("/tmp/*.csv")` is.
      return use !== 'listed' || /\/\*+$/.test(text) || (file === '/tmp' && !text.includes('*'));
    }
    if (use === 'listed' || text.includes('*')) {
      return false;
    }
    const leadsOn = [...this.mentioned].some(
      other => other.startsWith(`${file}/`) && other.length > file.length + 1
    );
    return isInside(file, this.folder) || (leadsOn && exceeds(file, status, LARGE_BYTES));
  }

  private isStart({ text, use }: Mention, folder: string): boolean {
    const { userHome } = this.detours.around;
    return use === 'entered' || (!text.includes('*') && !isCatchAll(folder, userHome));
  }

  private expand(text: string): string {
    return expandHome(text, this.detours.around.userHome);
  }
}
