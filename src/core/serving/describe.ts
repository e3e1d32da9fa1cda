import type { V1ContainerStatus, V1Pod } from '@kubernetes/client-node';
import type { Managed } from '../../contract/managed';
import type { ServingCompute } from '../../contract/notebook';
import type { ServedModel } from '../../contract/serving';
import { clause } from '../kubernetes/clause';
import { createdAt } from '../kubernetes/objects';
import { DEFAULT_GPU_RESOURCE } from '../kubernetes/step-pod';
import { type ISeen, summarise } from '../managed/kind';
import { explainStart } from '../managed/start';
import { isGpu } from '../room/amounts';
import { INITIALIZER, isAnswering, isPredictor, RUNTIME_CONTAINER, SERVED_MODEL } from './kind';
import { protocolOf } from './protocol';
import { explainCrash } from './runtime-log';
import { artifactOf, type IService, isStopped, POD_LABELS, serverOf } from './service';

type State = Pick<Managed, 'phase' | 'reason'>;

export function describeService(seen: ISeen<IService>, now: number): ServedModel {
  const { object, pods } = seen;
  const { spec, status = {} } = object;
  const { server } = serverOf(object);
  return {
    ...summarise(object, stateOf(seen, now)),
    ...protocolOf(object),
    format: server.modelFormat?.name ?? null,
    runtime:
      server.runtime ?? status.servingRuntimeName ?? status.clusterServingRuntimeName ?? null,
    // A presigned or password-bearing address must not reach the browser.
    storageUri: server.storageUri?.replace(/\/\/[^/]*@/, '//').replace(/\?.*/s, '') ?? null,
    url: status.url ?? null,
    internalUrl: status.address?.url ?? null,
    compute: computeOf(object),
    minReplicas: spec.predictor.minReplicas ?? 1,
    maxReplicas: spec.predictor.maxReplicas || null,
    readyReplicas: pods.filter(pod => isPredictor(pod) && isAnswering(pod)).length,
    artifact: artifactOf(object)
  };
}

export function computeOf(service: IService): ServingCompute {
  const { image = '', resources } = serverOf(service).server;
  const sizes = { ...resources?.limits, ...resources?.requests };
  const gpu = Object.keys(sizes).find(isGpu);
  const size = (name = '') => String(sizes[name] ?? '');
  const gpuResource = gpu && gpu !== DEFAULT_GPU_RESOURCE ? gpu : '';
  return { image, cpu: size('cpu'), memory: size('memory'), gpus: size(gpu), gpuResource };
}

/** KServe calls it ready while any version answers, so the pods must tell how an update goes. */
function stateOf(seen: ISeen<IService>, now: number): State {
  const { object } = seen;
  const pods = seen.pods.filter(({ metadata }) => !metadata?.deletionTimestamp);
  if (isStopped(object)) {
    return { phase: seen.pods.length ? 'stopping' : 'stopped', reason: null };
  }
  const { conditions = [], modelStatus } = object.status ?? {};
  if (modelStatus?.transitionStatus === 'InvalidSpec') {
    return { phase: 'failed', reason: explainInvalid(object) };
  }
  const current = pods.filter(pod => isCurrent(object, pod, pods));
  const ready = conditions.find(({ type }) => type === 'Ready');
  const answers = current.some(pod => isPredictor(pod) && isAnswering(pod));
  if (ready?.status === 'True' && (answers || pods.length === 0)) {
    return { phase: 'ready', reason: null };
  }
  const waiting = current.filter(pod => !isAnswering(pod));
  const since = Math.max(createdAt(object), Date.parse(ready?.lastTransitionTime ?? '') || 0);
  const older = pods.filter(pod => !current.includes(pod));
  const state =
    answers && !waiting.length
      ? ({ phase: 'starting', reason: null } as const)
      : (waiting.map(explainFailure).find(Boolean) ??
        // With older pods there, the lack of a new one says nothing against the controller.
        explainStart(
          SERVED_MODEL,
          { ...seen, pods: waiting },
          older.length && !waiting.length ? since : now,
          since
        ));
  const complaint = seen.events.findLast(
    ({ aboutKind, warning }) => warning && aboutKind === SERVED_MODEL.title
  );
  const isUnexplained = answers ? !state.reason : !pods.length && !/quota/.test(state.reason ?? '');
  const said = isUnexplained && (ready?.message || (!answers && complaint?.message));
  const reason = said ? `KServe says: ${clause(said)}.` : state.reason;
  const fallback = older.some(isAnswering) && 'The previous version still answers.';
  return { ...state, reason: [reason, fallback].filter(Boolean).join(' ') || null };
}

/** Of one that was made elsewhere, the newest pod stands for its present version. */
function isCurrent({ spec }: IService, pod: V1Pod, all: V1Pod[]): boolean {
  const revision = spec.predictor.labels?.[POD_LABELS.revision];
  const label = revision ? POD_LABELS.revision : 'pod-template-hash';
  const wanted = revision ?? all.findLast(isPredictor)?.metadata?.labels?.[label];
  return !isPredictor(pod) || pod.metadata?.labels?.[label] === wanted;
}

function explainInvalid(service: IService): string {
  const { reason, message = 'it gives no reason' } =
    service.status?.modelStatus?.lastFailureInfo ?? {};
  const { modelFormat, runtime } = serverOf(service).server;
  return /Runtime/.test(reason ?? '') && modelFormat
    ? `The cluster has no usable runtime ${runtime ? `"${runtime}"` : `for ${modelFormat.name} models`}; ask an admin to add one, or deploy another format.`
    : `KServe refuses it (${clause(message)}); update it, or ask an admin.`;
}

function explainFailure({ status }: V1Pod): State | null {
  const endOf = (statuses: V1ContainerStatus[] | undefined, name: string) => {
    const { state, lastState } = statuses?.find(one => one.name === name) ?? {};
    const end = state?.terminated ?? lastState?.terminated;
    return end?.exitCode ? end : null;
  };
  const fetch = endOf(status?.initContainerStatuses, INITIALIZER);
  if (fetch) {
    const why = fetch.message
      ?.trim()
      .split('\n')
      .at(-1)
      ?.replace(/^.*?failed: /, '');
    return {
      phase: 'failed',
      reason: `Its model cannot be fetched (${clause(why || `status ${fetch.exitCode}`)}); check that its storage is there and its keys are valid.`
    };
  }
  const crash = endOf(status?.containerStatuses, RUNTIME_CONTAINER);
  const reason =
    crash?.reason === 'OOMKilled'
      ? 'It ran out of memory; update it with more.'
      : crash?.message && explainCrash(crash.message);
  return reason ? { phase: 'failed', reason } : null;
}
