import path from 'node:path';
import type { Facts } from '../../contract/facts';
import type { PackagesPreview, ShownPackage } from '../../contract/packages';
import type { Step } from '../../contract/plan';
import { targetsOf } from '../../core/burst/steps';
import { listed } from '../../core/format';
import { lacksImage, proposeImage } from '../../core/packages/proposal';
import { importsIn, Uses } from '../../core/packages/uses';
import { runnableCells } from '../../core/plan/steps';
import type { ICollected } from '../bundle/collect';
import { statOrNull } from '../bundle/disk';
import { orNull } from '../io/faults';
import { memoizeEach } from '../io/memo';
import { portableRelative } from '../io/paths';
import type { IProvision, ISituation, ISupplyLine } from '../planning/provision';
import type { IRunStudy } from '../planning/study';
import type { Namespace } from '../targets/cluster/namespace';
import { CONDA, type ILocalCode, KernelPackages } from './kernel-packages';

/** Git ignores these, and a package does not import without them. */
const GENERATED = ['**/*.py', '**/*.so'];

/** The kernel's packages for one run. They come in two stages, since editable ones add files. */
export class Packages {
  private constructor(
    private readonly situation: ISituation,
    /** Null where it is not a cluster, or does not answer. */
    private readonly home: { namespace: Namespace; image: string | null } | null
  ) {}

  static async of(situation: ISituation): Promise<Packages> {
    const { request, study } = situation;
    const staysHome = study.steps.some(step => !step.compute.burst);
    const home = await (staysHome ? request.home?.() : undefined)
      ?.then(async ({ namespace }) => ({ namespace, image: await namespace.defaultImage() }))
      .catch(orNull);
    return new Packages(situation, home ?? null);
  }

  private readonly kernel = memoizeEach(name =>
    KernelPackages.read(this.situation.host, name, this.home?.namespace ?? null)
  );

  /** The study with the editable packages' code among its files, and the folders that hold that. */
  async withOwnCode(): Promise<{ study: IRunStudy; importPaths: string[] }> {
    const { study, request } = this.situation;
    const steps = study.steps.filter(step => this.travels(step));
    if (!steps.length) {
      return { study, importPaths: [] };
    }
    const [kernel, folder] = [await this.kernel(study.kernel), path.dirname(request.file)];
    const [first, ...others] = study.programs;
    const editables = kernel.editablesFor(
      importsIn([...study.programs, await this.cellsBefore()].flatMap(({ facts }) => facts)),
      steps.flatMap(({ cells }) => cells.map(cell => study.notebook.cells[cell].source)),
      folder,
      steps.some(step => this.isOnOwnImage(step, kernel))
    );
    const include = editables.flatMap(({ place, isRenamed }) => {
      const name = portableRelative(folder, place) || '.';
      const isPackage = statOrNull(path.join(place, '__init__.py'));
      return isPackage && !isRenamed ? GENERATED.map(pattern => `${name}/${pattern}`) : name;
    });
    const imports = editables.map(({ module }) => ({ module, level: 0, names: [] }));
    const [like] = editables.length ? await first.analyse(['']) : [];
    const facts: Facts[] = like ? [...first.facts, { ...like, imports }] : first.facts;
    return {
      study: {
        ...study,
        programs: [{ ...first, facts }, ...others],
        include: [...study.include, ...include]
      },
      importPaths: kernel.importPaths
    };
  }

  async provide(given: Step[], collected: ICollected): Promise<IProvision<PackagesPreview>> {
    const { study } = this.situation;
    if (!given.some(step => this.travels(step))) {
      return { steps: given, warnings: [], shown: null };
    }
    const before = await this.cellsBefore();
    const imports = importsIn([...collected.facts.flatMap(({ facts }) => facts), ...before.facts]);
    const prelude = study.sharing?.prelude ?? [];
    const uses = new Uses(study.notebook, given, prelude, imports, before.cells);
    const local = this.localCode(collected, uses);
    const steps = await Promise.all(
      given.map(async step => {
        const kernel = this.travels(step) && (await this.kernelOf(step));
        const packages =
          kernel && kernel.forStep(uses.of(step), local, this.isOnOwnImage(step, kernel));
        return packages ? { ...step, packages } : step;
      })
    );
    const kernel = await this.kernel(study.kernel);
    const sure = imports.filter(({ isSure }) => isSure);
    const installs = steps.some(
      ({ packages }) => packages?.pip?.asks.length || packages?.pip?.namesIndex
    );
    const shown = this.show(steps, kernel, installs ? [] : kernel.lacking(sure, local));
    const warnings = [
      shown.proposal && lacksImage(shown.proposal),
      steps.some(({ packages }) => packages?.modules.length) &&
        `The kernel has no ${listed(shown.missing)}, so the run relies on the image to have it.`
    ];
    return {
      steps,
      shown,
      warnings: warnings.flatMap(message => (message ? { message } : [])),
      supply: (planned, line) => this.supply(planned, line)
    };
  }

  private async supply(steps: Step[], line: ISupplyLine): Promise<Step[]> {
    const { host, study } = this.situation;
    await (await this.kernel(study.kernel)).saveInventory();
    if (!steps.some(step => step.packages)) {
      return steps;
    }
    const { Supplier } = await import('./supplier');
    const supplierFor = memoizeEach(
      async name => new Supplier(host, await this.kernel(name), line)
    );
    const supplied = [];
    for (const step of steps) {
      const name = step.kernel ?? study.kernel;
      const packages =
        step.packages &&
        (await (
          await supplierFor(name)
        ).supply(step, step.packages, this.isOnOwnImage(step, await this.kernel(name))));
      supplied.push(packages ? { ...step, packages } : step);
    }
    return supplied;
  }

  /** Selected cells get variables from the kernel, which may be of any package that it imported. */
  private async cellsBefore(): Promise<{ cells: number[]; facts: Facts[] }> {
    const { notebook, steps, programs } = this.situation.study;
    const [first] = this.situation.request.study ? steps[0].cells : [0];
    const cells = runnableCells(notebook).filter(cell => cell < first);
    const facts = await programs[0].analyse(cells.map(cell => notebook.cells[cell].source));
    return { cells, facts };
  }

  private travels({ compute, language }: Step): boolean {
    const leaves = this.situation.request.remote || targetsOf(compute).length > 0;
    return leaves && !language && compute.packages !== 'image';
  }

  private kernelOf(step: Step): Promise<KernelPackages> {
    return this.kernel(step.kernel ?? this.situation.study.kernel);
  }

  private isOnOwnImage({ compute }: Step, { server }: KernelPackages): boolean {
    return (
      server !== null && !compute.burst && (compute.image || this.home?.image) === server.image
    );
  }

  private localCode({ files, held, facts }: ICollected, uses: Uses): ILocalCode {
    const { file } = this.situation.request;
    const names = [...files.list(), ...held].map(({ name }) => name);
    const code = names.filter(name => /\.(py|so|pyd)$/.test(name));
    const parts = [...code, ...held.map(({ name }) => name)].flatMap(name => name.split('/'));
    return {
      folder: path.dirname(file),
      files: files
        .list()
        .filter(({ name }) => /\.(py|so|pyd)$/.test(name))
        .map(one => one.path),
      modules: new Set(parts.map(part => part.split('.')[0])),
      isOpenEnded: uses.mayProvideModules || facts.some(opened => opened.file !== file)
    };
  }

  private show(steps: Step[], kernel: KernelPackages, missing: string[]): PackagesPreview {
    const { environment } = kernel;
    const away = steps.filter(step => this.travels(step));
    const isOwnImage = away.every(step => this.isOnOwnImage(step, kernel));
    const all = away.flatMap(({ packages }) => packages ?? []);
    const roots = new Set(all.flatMap(packages => packages.roots));
    const wanted = new Map(all.flatMap(({ wanted }) => wanted).map(one => [one.name, one]));
    const packages = [...wanted.values()].flatMap(({ name, version, isExact }): ShownPackage[] => {
      const isInstalled = isExact || name.startsWith(CONDA);
      const why =
        environment.get(name)?.origin?.kind ??
        (isInstalled ? 'installed' : roots.has(name) ? 'imported' : 'dependency');
      const isInImage = isOwnImage && (why === 'imported' || why === 'dependency');
      return isInImage ? [] : [{ name: name.replace(CONDA, ''), version, why }];
    });
    const bare = away.filter(({ compute }) => !compute.image);
    const proposeFor = (some: Step[]) => {
      const hasGpus = some.some(({ compute }) => Number(compute.gpus) > 0);
      return some.length ? proposeImage(environment.inventory, packages, hasGpus, missing) : null;
    };
    return {
      python: environment.inventory.python,
      isOwnImage,
      packages,
      missing,
      proposal:
        this.home && !this.home.image
          ? proposeFor(bare.filter(({ compute }) => !compute.burst))
          : null,
      burstProposal: proposeFor(bare.filter(({ compute }) => compute.burst && !compute.burstImage))
    };
  }
}
