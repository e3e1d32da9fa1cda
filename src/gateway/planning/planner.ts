import { SlipwayError } from '../../contract/errors';
import type { Outline } from '../../contract/outline';
import { isPipelineFile } from '../../core/elyra/file';
import { withTrainRequest } from '../../core/training/request';
import { collectFiles } from '../bundle/collect';
import type { IHost } from '../host/host';
import { isInside } from '../io/files';
import { Analysers } from './analysers';
import type { IDraft, IDraftRequest, IOutlineRequest } from './draft';
import { fileWarnings } from './file-warnings';
import { studyNotebook } from './notebook-study';
import { studyPipeline } from './pipeline-study';
import { isScript, studyScript } from './script-study';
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
    return (await this.study(request)).outline;
  }

  async draft(request: IDraftRequest): Promise<IDraft> {
    const { file, root, remote } = request;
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
    const { warnings, ...outline } = study.outline;
    const { programs, include, steps: plain, ...planned } = study.forRun(request);
    const collected = await collectFiles({
      document: file,
      root,
      programs,
      include: [...include, ...(request.include ?? [])],
      exclude: [this.host.home]
    });
    const { steps, notes } = await planTraining({ ...planned, steps: plain }, outline, collected);
    const mounted = steps.flatMap(({ compute }) => [...compute.volumes, ...compute.secrets]);
    const mounts = [...new Set(mounted.flatMap(mount => mount.path || []))];
    const outside = remote
      ? collected.outside.filter(({ name }) => !mounts.some(mount => isInside(mount, name)))
      : [];
    const keep = outside.map(entry => entry.name);
    return {
      ...planned,
      file,
      outline,
      steps: steps.map(step => ({ ...step, keep })),
      collected,
      warnings: [
        ...warnings,
        ...notes.map(message => ({ message })),
        ...fileWarnings(collected.held, outside, !remote && mounted.length > 0)
      ]
    };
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
    const study = await read(request, this.analysers);
    if (train) {
      study.outline.steps = withTrainRequest(study.outline.steps, train);
    }
    return study;
  }
}
