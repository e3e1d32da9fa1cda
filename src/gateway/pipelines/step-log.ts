import type { V1Pod } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import type { PipelineStepLog } from '../../contract/pipelines';
import { podOfTask } from '../../core/pipelines/argo';
import type { IForeignStep } from '../../core/pipelines/foreign-steps';
import { objectAt } from '../../core/pipelines/metadata';
import { RUN_LABEL } from '../../core/pipelines/sighting';
import type { Chunks } from '../io/http';
import { type KubernetesClient, KubernetesError, tolerating } from '../kubernetes/client';
import { S3Store } from '../stores/s3';
import type { IStore } from '../stores/store';

const MOST_LINES = 20_000;
const MOST_BYTES = 4 << 20;
const NO_LOG: PipelineStepLog = { text: '', from: 'none', cut: false };

/** The end of a step's log: from its pod while that exists, else as Pipelines stored it. */
export async function readStepLog(
  client: KubernetesClient,
  openStore: () => Promise<IStore>,
  run: string,
  step: IForeignStep
): Promise<PipelineStepLog> {
  if (step.state === 'waiting' || step.state === 'skipped') {
    return NO_LOG;
  }
  const fromPod = await podLog(client, run, step).catch((error: unknown) =>
    error instanceof KubernetesError && error.status === 403 ? error : Promise.reject(error)
  );
  if (fromPod && !(fromPod instanceof Error)) {
    return { ...(await tailOf(fromPod)), from: 'pod' };
  }
  const stored = step.logUri && (await storedLog(openStore, step.logUri));
  if (stored) {
    return { ...(await tailOf(stored)), from: 'store' };
  }
  if (fromPod) {
    throw fromPod;
  }
  if (step.state === 'pending' || step.state === 'running' || step.state === 'reused') {
    return NO_LOG;
  }
  const cause = step.logUri
    ? `${step.logUri} is not in the S3 store that Slipway uses`
    : step.outputs
      ? 'Pipelines stored no log of it'
      : 'without ML Metadata its stored log cannot be found';
  throw new SlipwayError(
    'not-found',
    `The pod of "${step.name}" is gone, and ${cause}; look for its log in Kubeflow Pipelines.`
  );
}

async function podLog(
  client: KubernetesClient,
  run: string,
  step: IForeignStep
): Promise<Chunks | null> {
  const name = step.pod ?? (await findPod(client, run, step));
  const query = { container: 'main', tailLines: String(MOST_LINES + 1) };
  // 400: its container has not started.
  return name
    ? tolerating([400, 404], client.stream('GET', `${client.path('pods', name)}/log`, { query }))
    : null;
}

/** Without ML Metadata, or where the step failed before its own pod recorded anything. */
async function findPod(client: KubernetesClient, run: string, step: IForeignStep) {
  if (step.outputs && step.state !== 'failed') {
    return null;
  }
  const pods = await client.list<V1Pod>('pods', { labelSelector: `${RUN_LABEL}=${run}` });
  const pod = podOfTask(pods, step.key);
  return pod && (!pod.isDriver || step.state === 'failed') ? pod.name : null;
}

/** A pipeline can write any address into its records, so only the path is used, on our own store's server. */
async function storedLog(openStore: () => Promise<IStore>, uri: string): Promise<Chunks | null> {
  const object = objectAt(uri);
  try {
    const store = object && (await openStore());
    return store instanceof S3Store
      ? await store.bucketNamed(object!.bucket).read(object!.key)
      : null;
  } catch (error) {
    if (error instanceof SlipwayError && error.code !== 'unreachable') {
      return null;
    }
    throw error;
  }
}

async function tailOf(chunks: Chunks): Promise<{ text: string; cut: boolean }> {
  const kept: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    kept.push(chunk);
    size += chunk.length;
    while (size - kept[0].length > MOST_BYTES) {
      size -= kept.shift()!.length;
    }
  }
  const lines = Buffer.concat(kept)
    .subarray(-MOST_BYTES)
    .toString()
    .split(/(?<=\n)/);
  return {
    text: lines.slice(-MOST_LINES).join(''),
    cut: size > MOST_BYTES || lines.length > MOST_LINES
  };
}
