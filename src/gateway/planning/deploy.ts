import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { NotebookOptions } from '../../contract/notebook';
import type { Outline } from '../../contract/outline';
import { Step } from '../../contract/plan';
import { freeName } from '../../core/managed/names';
import { deploymentProblems } from '../../core/serving/problems';
import type { IHost } from '../host/host';
import { settleCompute } from '../serving/profile';
import type { IDraft } from './draft';
import type { IDraftRequest } from './request';

const LONGEST_ID = 24;

/** Adds the step that deploys, and has the model kept where it is a variable. */
export async function withDeploy(
  host: IHost,
  draft: IDraft,
  { model: typed, ...deployment }: NonNullable<NotebookOptions['deploy']>,
  { remote, burst, team }: IDraftRequest
): Promise<IDraft> {
  const model = path.posix.normalize(typed).replace(/\/$/, '');
  const [problem] = typed
    ? Object.values(deploymentProblems(deployment, ''))
    : ['No model is named; name a variable, file or folder.'];
  if (problem) {
    throw new SlipwayError('invalid', `Deploy: ${problem}`);
  }
  if (!remote || burst) {
    const message = `Only a run on the cluster deploys ${model}, so this one does not.`;
    return { ...draft, warnings: [...draft.warnings, { message }] };
  }
  const maker = makerOf(draft.outline, model);
  const steps = draft.steps.map((step, at) =>
    at === maker ? { ...step, outputs: { ...step.outputs, [model]: true } } : step
  );
  const awaited = new Set(steps.flatMap(step => step.after));
  const taken = steps.flatMap(({ id, name }) => [id, name]);
  const id = freeName('deploy', taken, LONGEST_ID);
  const deploy = Step.parse({
    ...{ id, name: id, cells: [], keep: [] },
    after: steps.map(step => step.id).filter(one => !awaited.has(one)),
    deploy: { ...deployment, model, compute: await settleCompute(host, deployment.compute, team) }
  });
  const isNamed = draft.notebook.cells.some(({ source }) =>
    source.includes(path.posix.basename(model))
  );
  const message = `No cell names ${model}, so there may be nothing to deploy; check the model under Deploy.`;
  return {
    ...draft,
    steps,
    deploy,
    warnings: [...draft.warnings, ...(isNamed ? [] : [{ message }])]
  };
}

function makerOf({ steps }: Pick<Outline, 'steps'>, variable: string): number {
  return steps.findLastIndex(({ variables }) => variables.includes(variable));
}
