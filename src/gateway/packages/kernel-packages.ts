import path from 'node:path';
import type { Facts } from '../../contract/facts';
import type { InstalledPackage, StepPackages } from '../../contract/packages';
import { Environment, type IAsked, SPARED, topOf } from '../../core/packages/environment';
import { impliedPackages, namedModules, namedPrograms } from '../../core/packages/implied';
import type { IUse } from '../../core/packages/uses';
import type { IHost } from '../host/host';
import { findInterpreter, type IInterpreter } from '../host/kernels';
import { isInside, portableRelative } from '../io/paths';
import type { Namespace } from '../targets/cluster/namespace';
import { takeInventory } from './inventory';
import { readPipLines } from './pip-requests';
import { type IServerImage, serverImage } from './server-image';

export const CONDA = 'conda:';

/** The notebook's files, as far as they bear on its imports. */
export interface ILocalCode {
  folder: string;
  files: string[];
  /** Names that a local file or folder may stand for. */
  modules: Set<string>;
  /** Something may make a module importable while the step runs. */
  isOpenEnded: boolean;
}

/** One kernel's packages, and which of them a step needs. */
export class KernelPackages {
  private constructor(
    readonly interpreter: IInterpreter,
    readonly environment: Environment,
    readonly server: IServerImage | null,
    readonly saveInventory: () => Promise<void>
  ) {}

  static async read(host: IHost, kernel: string, home: Namespace | null): Promise<KernelPackages> {
    const interpreter = await findInterpreter(host, kernel);
    const { inventory, save } = await takeInventory(host, interpreter);
    const server = home && (await serverImage(home, inventory));
    return new KernelPackages(interpreter, new Environment(inventory), server, save);
  }

  /** Folders of the user's own from which the kernel imports. */
  get importPaths(): string[] {
    const { importPaths, packages } = this.environment.inventory;
    const above = sourcesOf(packages).flatMap(({ module, place, isRenamed }) =>
      isRenamed ? [] : path.resolve(place, '../'.repeat(module.split('.').length))
    );
    return [...new Set([...importPaths, ...above])];
  }

  /** The editable packages that code is seen to need before its files are followed. */
  editablesFor(imports: Facts['imports'], sources: string[], folder: string, isOwnImage: boolean) {
    const { environment } = this;
    const roots = [
      ...this.rootsOf({ imports, sources }, new Set()),
      ...readPipLines(sources, folder, environment).met,
      ...(isOwnImage ? this.server!.changed : [])
    ];
    const needed = environment.closure(roots, new Set(SPARED));
    return sourcesOf(needed.map(({ name }) => environment.get(name)!));
  }

  /** Undefined where the step needs nothing of the kernel's. */
  forStep(use: IUse, local: ILocalCode, isOwnImage: boolean): StepPackages | undefined {
    const { environment } = this;
    const { changed = [], conda = [] } = (isOwnImage && this.server) || {};
    // Those come with conda's own packages, which hold their libraries too.
    const spared = new Set([...SPARED, ...changed.flatMap(one => (one.isConda ? one.name : []))]);
    const { pip, met } = readPipLines(
      use.sources,
      path.join(local.folder, use.folder),
      environment
    );
    const roots = [...this.rootsOf(use, local.modules), ...met, ...changed];
    const sure = this.rootsOf({ imports: use.sure, sources: [] }, local.modules);
    const isChanged = new Set(changed.map(({ name }) => name));
    const wanted = environment
      .closure(roots, spared)
      .map(one => (isChanged.has(one.name) ? { ...one, isExact: true } : one));
    const named = (name: string) => portableRelative(local.folder, name);
    const isBundled = (top: string) => local.files.some(file => isInside(top, file));
    const links = sourcesOf(wanted.map(({ name }) => environment.get(name)!))
      .filter(({ isRenamed, place }) => isRenamed && isBundled(place))
      .map(({ module, place }) => [module, named(place)]);
    const ofConda = conda.map(({ name, version, time }) => {
      return { name: CONDA + name, version, time, needs: [], pins: [], isOwn: true };
    });
    const isWanted = new Set(wanted.map(({ name }) => name));
    const packages: StepPackages = {
      wanted: [...wanted, ...ofConda],
      roots: [
        ...new Set([...roots.filter(({ name }) => isWanted.has(name)), ...ofConda].map(nameOf))
      ].sort(),
      required: environment.closure(sure, spared).map(nameOf),
      spared: [...spared],
      modules: local.isOpenEnded ? [] : this.lacking(use.sure, local),
      importPaths: this.importPaths.filter(isBundled).map(named),
      links: Object.fromEntries(links),
      pip
    };
    const lists = [packages.wanted, packages.modules, packages.importPaths];
    return pip || lists.some(list => list.length) ? packages : undefined;
  }

  /** The modules among these that are neither installed nor the notebook's own. */
  lacking(imports: Facts['imports'], local: ILocalCode): string[] {
    const tops = new Set(imports.map(({ module }) => topOf(module)));
    return [...tops].filter(top => !this.environment.has(top) && !local.modules.has(top)).sort();
  }

  private rootsOf(
    { imports, sources }: Pick<IUse, 'imports' | 'sources'>,
    local: Set<string>
  ): IAsked[] {
    const { environment } = this;
    const text = sources.join('\n');
    const imported = [...imports, ...namedModules(text).map(module => ({ module, names: [] }))];
    return [
      ...imported.flatMap(({ module, names }) =>
        environment
          .providing(module, names)
          .filter(name => !local.has(topOf(module)) || environment.get(name)!.origin)
      ),
      ...sources.flatMap(namedPrograms).flatMap(program => environment.withProgram(program)),
      ...impliedPackages(text)
    ].map(name => ({ name }));
  }
}

function nameOf({ name }: IAsked): string {
  return name;
}

/** `isRenamed`: its folder has another name, as with setuptools' `package_dir`. */
function sourcesOf(packages: InstalledPackage[]) {
  return packages
    .flatMap(({ sources }) => Object.entries(sources))
    .map(([module, place]) => {
      const isRenamed = path.basename(place).split('.')[0] !== module.split('.').at(-1);
      return { module, place, isRenamed };
    });
}
