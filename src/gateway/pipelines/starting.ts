/** New runs of what is in Pipelines already: a published version, or an earlier run. */

import { SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import type { IKfpRun, KfpSpec } from '../../core/pipelines/api';
import { runtimeValues } from '../../core/pipelines/typed-values';
import { sha256 } from '../io/files';
import { equals, type PipelinesClient } from './client';

export async function requireRun(client: PipelinesClient, id: string): Promise<IKfpRun> {
  const run = await client.run(id);
  if (!run) {
    throw new SlipwayError(
      'not-found',
      `Kubeflow Pipelines has no run ${id}; it was deleted, or belongs to another cluster.`
    );
  }
  return run;
}

/** Undefined if it ran a published version that has been deleted. */
export async function specOf(client: PipelinesClient, run: IKfpRun): Promise<KfpSpec | undefined> {
  const { pipeline_id: pipeline, pipeline_version_id: id } = run.pipeline_version_reference ?? {};
  return (
    run.pipeline_spec ??
    (pipeline && id ? (await client.pipelineVersion(pipeline, id))?.pipeline_spec : undefined)
  );
}

export async function retry(client: PipelinesClient, id: string): Promise<void> {
  const run = await requireRun(client, id);
  if (run.state !== 'FAILED') {
    const fix = run.state === 'SUCCEEDED' ? 'run it again instead' : 'wait for its end';
    throw new SlipwayError(
      'conflict',
      `"${run.display_name}" has not failed, so there is nothing to retry; ${fix}.`
    );
  }
  await client.act(id, 'retry');
}

export async function startVersion(
  client: PipelinesClient,
  wanted: Input<'startPipelineVersion'>
): Promise<IKfpRun> {
  const version = await client.pipelineVersion(wanted.id, wanted.version);
  if (!version) {
    throw new SlipwayError(
      'not-found',
      'That version of the pipeline has been deleted; choose another.'
    );
  }
  const parameters = runtimeValues(version.pipeline_spec, {}, wanted.parameters);
  return createOnce(client, wanted.requestId, {
    display_name: wanted.name || version.display_name,
    experiment_id: await client.experimentId(wanted.experiment),
    pipeline_version_reference: { pipeline_id: wanted.id, pipeline_version_id: wanted.version },
    runtime_config: { parameters }
  });
}

export async function startAgain(
  client: PipelinesClient,
  wanted: Input<'runPipelineAgain'>
): Promise<IKfpRun> {
  const run = await requireRun(client, wanted.id);
  const spec = await specOf(client, run);
  if (!spec) {
    throw new SlipwayError(
      'not-found',
      `The version that "${run.display_name}" ran has been deleted; start a run of another version.`
    );
  }
  const { pipeline_version_reference: reference, runtime_config: config } = run;
  const parameters = runtimeValues(spec, config?.parameters ?? {}, wanted.parameters);
  return createOnce(client, wanted.requestId, {
    display_name: wanted.name || run.display_name,
    experiment_id:
      (!wanted.experiment && run.experiment_id) || (await client.experimentId(wanted.experiment)),
    ...(run.pipeline_spec ? { pipeline_spec: spec } : { pipeline_version_reference: reference }),
    runtime_config: { ...config, parameters },
    service_account: run.service_account
  });
}

/** Pipelines takes no key against repeats, so the description serves as one. */
async function createOnce(
  client: PipelinesClient,
  requestId: string,
  run: Omit<IKfpRun, 'run_id'>
): Promise<IKfpRun> {
  const description = `Started from JupyterLab (request ${sha256(requestId).slice(0, 16)})`;
  const earlier = await client.runs({
    experiment: run.experiment_id,
    where: [equals('description', description)],
    limit: 1
  });
  return earlier.items.at(0) ?? client.json('POST', 'runs', { body: { ...run, description } });
}
