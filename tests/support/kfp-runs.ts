import { homedir } from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseAllDocuments } from 'yaml';
import type { PipelinesClient } from '../../src/gateway/pipelines/client';
import { ClusterTarget } from '../../src/gateway/targets/cluster/cluster';
import { hostOf } from './host';
import type { Project } from './project';

/** What names the cluster, its Pipelines and its store. */
export const AMBIENT = {
  KUBECONFIG: path.join(homedir(), '.kube', 'config'),
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(KUBECONFIG|SLIPWAY_STORE|AWS_.*|KF_PIPELINES_.*|METADATA_GRPC_.*)$/.test(name)
    )
  )
};

/** Runs pipeline files on the real Kubeflow Pipelines, as its own UI or SDK would. */
export class KfpRuns {
  private constructor(
    readonly target: ClusterTarget,
    readonly client: PipelinesClient,
    private readonly experiment: string
  ) {}

  static async connect(project: Project, experiment: string): Promise<KfpRuns> {
    const target = new ClusterTarget(hostOf(project), {});
    const client = await target.pipelines.require();
    return new KfpRuns(target, client, await client.experimentId(experiment));
  }

  /** `what` is a file's text, or a published version. Returns once the run has ended. */
  async run(what: string | { pipelineId: string; versionId: string }, parameters: object = {}) {
    const { run_id: id } = await this.client.json<{ run_id: string }>('POST', 'runs', {
      body: {
        display_name: 'started by hand',
        experiment_id: this.experiment,
        runtime_config: { parameters },
        ...(typeof what === 'string'
          ? { pipeline_spec: specOf(what) }
          : {
              pipeline_version_reference: {
                pipeline_id: what.pipelineId,
                pipeline_version_id: what.versionId
              }
            })
      }
    });
    return { id, state: await this.awaitEnd(id) };
  }

  async awaitEnd(id: string): Promise<string> {
    for (;;) {
      const state = (await this.client.run(id))?.state ?? '';
      if (/SUCCEEDED|FAILED|CANCELED/.test(state)) {
        return state;
      }
      await sleep(500);
    }
  }
}

function specOf(yaml: string): object {
  const [pipeline_spec, platform_spec] = parseAllDocuments(yaml, { version: '1.1' }).map(one =>
    one.toJS()
  );
  return platform_spec ? { pipeline_spec, platform_spec } : pipeline_spec;
}
