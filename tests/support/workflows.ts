import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { V1Pod } from '@kubernetes/client-node';
import type { IWorkflow } from '../../src/core/pipelines/sighting';
import type { KubernetesClient } from '../../src/gateway/kubernetes/client';
import { REPOSITORY } from './project';

const FOLDER = path.join(REPOSITORY, 'tests', 'recordings', 'workflows');

export interface IWorkflowRecording {
  scene: string;
  time: number;
  steps: string[];
  workflow: IWorkflow;
  pods: V1Pod[];
}

export async function lookAtWorkflow(client: KubernetesClient, pipelineRun: string) {
  const query = { labelSelector: `pipeline/runid=${pipelineRun}` };
  const [[workflow], pods] = await Promise.all([
    client.list<IWorkflow>('workflows', query),
    client.list<V1Pod>('pods', query)
  ]);
  return { workflow, pods };
}

/** Keeps what the diagnosis reads of a real Workflow, if SLIPWAY_RECORD names the server. */
export async function recordWorkflow(
  client: KubernetesClient,
  pipelineRun: string,
  scene: string,
  steps: string[]
): Promise<void> {
  if (!process.env.SLIPWAY_RECORD) {
    return;
  }
  const { workflow, pods } = await lookAtWorkflow(client, pipelineRun);
  const { phase, message, nodes = {} } = workflow.status ?? {};
  const nodeName = 'workflows.argoproj.io/node-name';
  const recording = {
    scene,
    time: Date.now(),
    steps,
    workflow: {
      spec: { activeDeadlineSeconds: workflow.spec?.activeDeadlineSeconds },
      status: {
        phase,
        message,
        nodes: Object.fromEntries(
          Object.entries(nodes).map(([id, { name, type, phase, message }]) => [
            id,
            { name, type, phase, message }
          ])
        )
      }
    },
    pods: pods
      .filter(pod => pod.status?.phase !== 'Succeeded')
      .map(({ metadata, spec, status }) => ({
        metadata: {
          name: metadata!.name,
          annotations: { [nodeName]: metadata!.annotations![nodeName] }
        },
        spec: {
          restartPolicy: spec!.restartPolicy,
          containers: spec!.containers.map(({ name, image }) => ({ name, image }))
        },
        status: { ...status, initContainerStatuses: undefined }
      }))
  };
  const file = path.join(FOLDER, process.env.SLIPWAY_RECORD, `${scene}.jsonl`);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, `${JSON.stringify(recording)}\n`);
}

export function readWorkflows(scene: string): (IWorkflowRecording & { server: string })[] {
  return readdirSync(FOLDER).map(server => ({
    server,
    ...JSON.parse(readFileSync(path.join(FOLDER, server, `${scene}.jsonl`), 'utf8'))
  }));
}
