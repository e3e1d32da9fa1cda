import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import { NOTEBOOK_OPTIONS_KEY } from '../../contract/notebook';
import type { Outline } from '../../contract/outline';
import { mayBurst, targetsOf, withNamedBursts, withRunTarget } from '../../core/burst/steps';
import { isPipelineFile } from '../../core/elyra/file';
import { readOptions } from '../../core/notebook/read';
import { withTrainRequest } from '../../core/training/request';
import { CheckAhead } from '../bundle/check-ahead';
import { provideData } from '../data/provide';
import type { IHost } from '../host/host';
import { placeOnDisk } from '../io/files';
import { Packages } from '../packages/provide';
import { provideSecrets } from '../secrets/provide';
import { Analysers } from './analysers';
import { isScript } from './documents';
import type { IDraft } from './draft';
import type { IDraftRequest, IOutlineRequest } from './request';
import { studyNotebook } from './notebook-study';
import { studyPipeline } from './pipeline-study';
import { studyScript } from './script-study';
import type { IStudy } from './study';
import { planTraining } from './training';

/** Turns notebooks, scripts and Elyra pipelines into drafts. It reads only; nothing is stored or started. */
export class Planner {
  private readonly analysers: Analysers;

  constructor(private readonly host: IHost) {
    this.analysers = new Analysers(host);
  }

  /** Faults that would refuse a run are among its warnings. */
  async outline(request: IOutlineRequest): Promise<Outline> {
    return (await this.study(await placed(request))).outline;
  }

  async draft(given: IDraftRequest): Promise<IDraft> {
    const request = await placed(given);
    const earlier = CheckAhead.begin(this.host.home, path.dirname(request.file));
    try {
      return { ...(await this.draftWith(request, earlier)), file: given.file };
    } finally {
      (await earlier).stop();
    }
  }

  private async draftWith(request: IDraftRequest, earlier: Promise<CheckAhead>): Promise<IDraft> {
    const { file } = request;
    const study = await this.study(request);
    const faults = study.outline.warnings.filter(warning => warning.blocks);
    if (faults.length) {
      throw new SlipwayError('invalid', faults.map(fault => fault.message).join('\n'));
    }
    if (study.outline.steps.some(({ compute }) => compute.profile)) {
      // Loaded on demand: a run without profiles should not wait for their readers.
      const { applyProfiles } = await import('./profiles');
      Object.assign(study.outline, await applyProfiles(this.host, study.outline, request));
    }
    study.outline.steps = study.outline.steps.map(step => withRunTarget(step, request));
    const { warnings, ...outline } = study.outline;
    const forRun = study.forRun(request);
    const situation = {
      host: this.host,
      request,
      study: forRun,
      options: readOptions(forRun.notebook.metadata[NOTEBOOK_OPTIONS_KEY])
    };
    const installed = await Packages.of(situation);
    const own = await installed.withOwnCode();
    const { collected, ...data } = await provideData(
      { ...situation, study: own.study },
      own.importPaths,
      await earlier
    );
    const { notebook, kernel, parameters, values, sharing } = forRun;
    const planned = { notebook, kernel, parameters, values, sharing };
    const trained = await planTraining({ ...planned, steps: data.steps }, outline, collected);
    const packages = await installed.provide(trained.steps, collected);
    const secrets = await provideSecrets(situation, packages.steps, collected);
    const draft: IDraft = {
      ...planned,
      file,
      outline,
      steps: secrets.steps.map(step =>
        targetsOf(step.compute).length ? mayBurst(step, request.secretsIn ?? null) : step
      ),
      collected,
      provisions: { data, packages, secrets },
      warnings: [
        ...warnings,
        ...trained.notes.map(message => ({ message })),
        ...[data, packages, secrets].flatMap(provision => provision.warnings)
      ]
    };
    const { deploy } = situation.options;
    // Some cells of a notebook are not all that its model comes of.
    const isWhole = !request.study && !request.train?.cells;
    return deploy && isWhole
      ? (await import('./deploy')).withDeploy(this.host, draft, deploy, request)
      : draft;
  }

  dispose(): void {
    this.analysers.dispose();
  }

  private async study(request: IOutlineRequest): Promise<IStudy> {
    const { file, train } = request;
    if (request.arguments?.length && !isScript(file)) {
      throw new SlipwayError(
        'invalid',
        'Only a .py file takes arguments; give a notebook its values with --param NAME=VALUE.'
      );
    }
    if (train?.cells && (isScript(file) || isPipelineFile(file))) {
      throw new SlipwayError(
        'invalid',
        'Only a notebook has cells to select; train the whole file, or name a step.'
      );
    }
    const read = isPipelineFile(file)
      ? studyPipeline
      : isScript(file)
        ? studyScript
        : studyNotebook;
    const study = await (request.study ?? read)(request, this.analysers);
    study.outline.steps = withNamedBursts(study.outline.steps, request.bursts ?? {});
    if (train) {
      study.outline.steps = withTrainRequest(study.outline.steps, train);
    }
    return study;
  }
}

async function placed<Request extends IOutlineRequest>(request: Request): Promise<Request> {
  return request.notebook ? { ...request, file: await placeOnDisk(request.file) } : request;
}
