import path from 'node:path';
import pLimit from 'p-limit';
import type { SentWheel, StepPackages, Survey } from '../../contract/packages';
import type { Step } from '../../contract/plan';
import { targetsOf } from '../../core/burst/steps';
import { indexVariables } from '../../core/packages/index-settings';
import { statOrNull } from '../bundle/disk';
import { bundledFile, type IHost } from '../host/host';
import { orNull } from '../io/faults';
import { memoize, memoizeEach } from '../io/memo';
import type { ISupplyLine } from '../planning/provision';
import { putFile } from '../stores/blobs';
import { CONDA, type KernelPackages } from './kernel-packages';
import { packagesFolder } from './notes';
import { askPython } from './python';
import { Surveyor } from './survey';

/** An image seldom changes under its name. */
const IMAGE_HOLDS_MS = 24 * 3600_000;
/** A run that is sent no wheel because of a route fails if that has gone. */
const ROUTE_HOLDS_MS = 10 * 60_000;
const UPLOADS = 4;

interface IAnswer {
  wheels: (Pick<SentWheel, 'name' | 'platform' | 'isOffered'> & { path: string })[];
  /** Something was left for the pod to fetch. */
  leansOnIndex: boolean;
}

/** Puts in the store the wheels that pods could not get otherwise, for one kernel and one run. */
export class Supplier {
  private readonly surveys = new Map<string, Promise<Survey | null>>();

  constructor(
    private readonly host: IHost,
    private readonly kernel: KernelPackages,
    private readonly line: ISupplyLine
  ) {}

  async supply(step: Step, packages: StepPackages, isOwnImage: boolean): Promise<StepPackages> {
    const { compute } = step;
    const asks = packages.pip?.asks.length;
    if (!packages.wanted.length && !packages.pip) {
      return packages;
    }
    const places = [...(compute.burst ? [] : ['']), ...targetsOf(compute)];
    const sent = new Map<string, SentWheel>();
    // On its own image, with nothing to fetch, pip's settings are not worth a process.
    let needsIndex = !isOwnImage || packages.pip !== null || places.length > 1;
    for (const burst of packages.wanted.length || asks ? places : []) {
      const { wheels, leansOnIndex } = await this.wheelsFor(
        step,
        packages,
        burst,
        isOwnImage && !burst
      );
      needsIndex ||= leansOnIndex;
      const stored = await pLimit(UPLOADS).map(wheels, async ({ path: file, ...wheel }) => ({
        ...wheel,
        file: path.basename(file),
        ...(await this.upload(file))
      }));
      stored.forEach(wheel => sent.set(JSON.stringify(wheel), wheel));
    }
    return { ...packages, ...(needsIndex && (await this.index())), wheels: [...sent.values()] };
  }

  private async wheelsFor(step: Step, packages: StepPackages, burst: string, isOwnImage: boolean) {
    const { target } = this.line;
    const needsSurvey = !isOwnImage || packages.pip?.asks.length;
    // An overflow target may be away, and the step may never need it.
    const surveyor =
      target && needsSurvey
        ? await Surveyor.of(target, step, burst, (await this.index()).index).catch(orNull)
        : null;
    const make = async (freshForMs: number) => {
      const survey = surveyor && (await this.survey(surveyor, freshForMs));
      const question = this.question(packages, survey, isOwnImage);
      return question ? this.ask(JSON.stringify(question)) : { wheels: [], leansOnIndex: false };
    };
    const answer = await make(IMAGE_HOLDS_MS);
    return answer.leansOnIndex ? make(ROUTE_HOLDS_MS) : answer;
  }

  private survey(surveyor: Surveyor, freshForMs: number): Promise<Survey | null> {
    const { identity } = surveyor;
    const before = this.surveys.get(identity);
    // One that failed would fail again, and as slowly.
    const now = before
      ? before.then(found => found && surveyor.survey(freshForMs))
      : surveyor.survey(freshForMs);
    return this.surveys.set(identity, now).get(identity)!;
  }

  /** What runner/packages/supplying.py is asked. Null where the image has it all. */
  private question(packages: StepPackages, survey: Survey | null, isOwnImage: boolean) {
    const { inventory } = this.kernel.environment;
    const { wanted, pip } = packages;
    const known = wanted.filter(({ isExact, isOwn }) => isOwnImage && !isExact && !isOwn);
    const image = survey?.packages ?? Object.fromEntries(known.map(one => [one.name, one.version]));
    if (!pip?.asks.length && wanted.every(one => !one.isOwn && image[one.name] === one.version)) {
      return null;
    }
    const installed = [
      ...inventory.packages,
      ...inventory.conda.map(one => ({ ...one, name: CONDA + one.name, origin: null }))
    ];
    const names = new Set(wanted.map(({ name }) => name));
    const records = installed
      .filter(({ name }) => names.has(name))
      .map(({ name, record, time, origin }) => [
        name,
        { record, time, isEditable: origin?.kind === 'editable' }
      ]);
    return {
      packages,
      records: Object.fromEntries(records),
      image,
      survey,
      isOwnImage,
      folder: packagesFolder(this.host, 'wheels')
    };
  }

  private readonly ask = memoizeEach(question =>
    this.inKernel<IAnswer>('supply', JSON.parse(question))
  );

  private readonly upload = memoizeEach(file => putFile(this.line.store, file));

  private readonly index = memoize(async () => {
    const settings = await this.inKernel<Record<string, string>>('index');
    const index = indexVariables(settings);
    const isCustom = index.PIP_INDEX_URL ?? index.PIP_EXTRA_INDEX_URL;
    const hasCertificate = isCustom && settings.cert && statOrNull(settings.cert)?.isFile();
    return { index, ...(hasCertificate && { certificate: await this.upload(settings.cert) }) };
  });

  private inKernel<T>(role: string, question?: unknown): Promise<T> {
    return askPython(this.kernel.interpreter, bundledFile(this.host, 'runner.pyz'), role, question);
  }
}
