import { SlipwayError } from '../../contract/errors';
import type { Outline } from '../../contract/outline';
import type { Step } from '../../contract/plan';
import { mayBurst, targetsOf, withNamedBursts, withRunTarget } from '../../core/burst/steps';
import { isPipelineFile } from '../../core/elyra/file';
import { withTrainRequest } from '../../core/training/request';
import { collectFiles } from '../bundle/collect';
import type { IHost } from '../host/host';
import { isInside } from '../io/files';
import { Analysers } from './analysers';
import type { IDraft, IDraftRequest, IOutlineRequest } from './draft';
import { compiledWarnings, fileWarnings } from './file-warnings';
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
    const { file, root } = request;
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
    const { programs, include, steps: plain, ...planned } = study.forRun(request);
    const collected = await collectFiles({
      document: file,
      root,
      programs,
      include: [...include, ...(request.include ?? [])],
      exclude: [this.host.home]
    });
    const { steps, notes } = await planTraining({ ...planned, steps: plain }, outline, collected);
    const mountsOf = ({ compute }: Step) => [...compute.volumes, ...compute.secrets];
    const away = steps.filter(({ compute }) => compute.burst);
    const stays = steps.filter(({ compute }) => !compute.burst);
    // What is mounted at home does not help a step that leaves.
    const mounts = (away.length ? away : steps).flatMap(mountsOf).flatMap(({ path }) => path || []);
    const outside =
      request.remote || away.length
        ? collected.outside.filter(({ name }) => !mounts.some(mount => isInside(mount, name)))
        : [];
    const marked = (step: Step): Step =>
      targetsOf(step.compute).length ? mayBurst(step, request.secretsIn ?? null) : step;
    const keep = outside.map(entry => entry.name);
    return {
      ...planned,
      file,
      outline,
      steps: steps.map(step => marked({ ...step, keep })),
      collected,
      warnings: [
        ...warnings,
        ...notes.map(message => ({ message })),
        ...(away.length ? compiledWarnings(collected.files) : []),
        ...fileWarnings(
          collected.held,
          outside,
          !request.remote && stays.flatMap(mountsOf).length > 0
        )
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
    const study = await (request.study ?? read)(request, this.analysers);
    study.outline.steps = withNamedBursts(study.outline.steps, request.bursts ?? {});
    if (train) {
      study.outline.steps = withTrainRequest(study.outline.steps, train);
    }
    return study;
  }
}
