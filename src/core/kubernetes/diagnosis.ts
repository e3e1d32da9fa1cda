import type {
  V1Container,
  V1ContainerStateTerminated,
  V1ContainerStatus,
  V1Pod
} from '@kubernetes/client-node';
import { clause } from './clause';
import { explainWarning, type IEvent, missingObject } from './events';
import { claimsOf, hasEnded } from './objects';
import { CONTAINER, MOUNTS } from './pod';
import { explainUnscheduled } from './scheduling';

const IMAGE_REASONS = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];
const MAIN_CONTAINERS = [CONTAINER, 'pytorch', 'tensorflow', 'node'];
const OTHER_PROCESSOR =
  /^exec \S+: exec format error|no match for platform|no matching manifest for|no image found in (manifest list|image index) for architecture/im;
/** How PyTorch and TensorFlow say it. */
const GPU_IS_FULL = /CUDA (error: )?out of memory|HIP out of memory|OOM when allocating tensor/;

/** What one pod shows. */
export interface IPodObservation {
  phase: 'waiting' | 'running' | 'ended';
  /** Null where the pod's status holds nothing that explains its wait or its end. */
  reason: string | null;
  eviction: string | null;
  /** Neither waiting nor another start will help. */
  hopeless: boolean;
  /** The latest end of its container, which may have been restarted since. */
  exit: { status: number; time: number } | null;
  restarts: number;
}

export function mainContainer({ spec }: Pick<V1Pod, 'spec'>): V1Container | undefined {
  const containers = spec?.containers ?? [];
  return (
    containers.find(({ name }) => MAIN_CONTAINERS.includes(name)) ??
    containers.find(({ name }) => name !== 'istio-proxy')
  );
}

/** `events` are the pod's own. */
export function observePod(pod: V1Pod, now: number, events: IEvent[] = []): IPodObservation {
  const container = mainContainer(pod);
  const status = pod.status?.containerStatuses?.find(
    ({ name }) => name === (container?.name ?? CONTAINER)
  );
  const { state, lastState, restartCount: restarts = 0 } = status ?? {};
  const terminated = state?.terminated ?? lastState?.terminated;
  const exit = terminated
    ? { status: terminated.exitCode, time: new Date(terminated.finishedAt ?? 0).getTime() }
    : null;
  const fault = terminated?.exitCode ? explainExit(terminated, container) : null;
  const stop = explainStop(pod);
  const seen = {
    eviction: stop?.reason ?? null,
    reason: stop?.reason ?? fault?.reason ?? null,
    hopeless: stop?.hopeless ?? fault?.hopeless ?? false,
    exit,
    restarts
  };
  const willRestart =
    pod.spec?.restartPolicy !== 'Never' &&
    state?.terminated?.exitCode &&
    !pod.metadata?.deletionTimestamp;
  if (hasEnded(pod) || (state?.terminated && !willRestart)) {
    return { ...seen, phase: 'ended' };
  }
  if (state?.running) {
    return { ...seen, phase: 'running', reason: seen.hopeless ? seen.reason : seen.eviction };
  }
  return { ...seen, phase: 'waiting', ...(!seen.reason && !exit && explainWait(pod, now, events)) };
}

type Finding = Pick<IPodObservation, 'reason' | 'hopeless'>;

function explainExit(
  { reason, message = '' }: V1ContainerStateTerminated,
  container?: V1Container
): Finding {
  if (reason === 'OOMKilled') {
    const limit = container?.resources?.limits?.memory;
    return {
      hopeless: true,
      reason: `It ran out of memory${limit ? ` (the limit was ${limit})` : ''}; give it more memory, or hold less data at once.`
    };
  }
  if (reason !== 'Error' && /python3.*not found/.test(message)) {
    return {
      hopeless: true,
      reason: `The image ${container?.image} has no python3 on its PATH; choose one with Python 3.9 or later.`
    };
  }
  if (OTHER_PROCESSOR.test(message)) {
    return { hopeless: true, reason: wrongProcessor(container?.image) };
  }
  const said = message
    .match(/^slipway: .*/gm)
    ?.at(-1)
    ?.slice('slipway: '.length);
  return {
    hopeless: false,
    reason:
      explainOutput(message) ?? (said ? `Its pod could not do its work: ${clause(said)}.` : null)
  };
}

/** A cause that only the end of a log tells. */
export function explainOutput(text: string): string | null {
  return GPU_IS_FULL.test(text)
    ? 'CUDA out of memory; use a smaller batch or mixed precision, or a GPU with more memory.'
    : null;
}

function wrongProcessor(image: string | undefined): string {
  return `The image ${image} is built for another kind of processor than its node has; choose one that is built for that cluster.`;
}

/** Why the cluster itself stops the pod. */
function explainStop({ spec, status }: V1Pod): Finding | null {
  const disruption = status?.conditions?.find(
    c => c.type === 'DisruptionTarget' && c.status === 'True'
  );
  const message = (status?.reason && status.message) || disruption?.message;
  if (!message) {
    return null;
  }
  const [, volume, size] = /EmptyDir volume "(.*?)" exceeds the limit "(.*?)"/.exec(message) ?? [];
  const mount = mainContainer({ spec })?.volumeMounts?.find(({ name }) => name === volume);
  if (mount?.mountPath === MOUNTS.scratch) {
    return {
      hopeless: true,
      reason: `It was evicted for writing more than its ${size} of scratch space; raise the scratch size, or write to a volume.`
    };
  }
  return {
    hopeless: /exceeds? .*limit/.test(message),
    reason: `The cluster evicted its pod (${clause(message)}); run it again.`
  };
}

function explainWait(pod: V1Pod, now: number, events: IEvent[]): Finding {
  const { initContainerStatuses = [], containerStatuses = [], conditions = [] } = pod.status ?? {};
  const waited = now - new Date(pod.status?.startTime ?? now).getTime();
  const stuck = [...initContainerStatuses, ...containerStatuses]
    .map(status => explainContainerWait(pod, status, waited))
    .find(Boolean);
  if (stuck) {
    return stuck;
  }
  const unscheduled = conditions.find(c => c.type === 'PodScheduled' && c.status === 'False');
  if (unscheduled?.message) {
    const scaling = events.findLast(({ reason }) =>
      /^(TriggeredScaleUp|NotTriggerScaleUp|Nominated)$/.test(reason)
    );
    return {
      hopeless: false,
      reason:
        scaling && scaling.reason !== 'NotTriggerScaleUp'
          ? 'The cluster is adding a node for it, which takes some minutes.'
          : explainUnscheduled(unscheduled.message, claimsOf(pod.spec))
    };
  }
  const last = events.filter(({ reason }) => reason !== 'FailedScheduling').at(-1);
  const isPulling = last?.reason === 'Pulling' && now - last.time > 10_000;
  return {
    hopeless: false,
    reason: last?.warning ? explainWarning(last) : isPulling ? 'Its image is being pulled.' : null
  };
}

function explainContainerWait(
  pod: V1Pod,
  status: V1ContainerStatus,
  waited: number
): Finding | null {
  const { reason = '', message = '' } = status.state?.waiting ?? {};
  const helper = pod.spec?.initContainers?.find(({ name }) => name === status.name);
  if (IMAGE_REASONS.includes(reason)) {
    const { image } =
      helper ?? pod.spec?.containers.find(({ name }) => name === status.name) ?? status;
    return {
      hopeless: waited >= patienceMs(reason, message),
      reason:
        helper?.name === 'init-pytorch'
          ? `The image ${image}, which the Training Operator adds to each worker, cannot be pulled; choose the kind job (Indexed Job), or ask an admin to mirror it.`
          : OTHER_PROCESSOR.test(message)
            ? wrongProcessor(image)
            : `The image ${image} cannot be pulled; check its name and that the namespace may pull it.`
    };
  }
  if (reason === 'CreateContainerError' && message.includes('no command specified')) {
    return {
      hopeless: true,
      reason: `The image ${status.image} starts no program by itself; choose one that is made for this use.`
    };
  }
  return reason.startsWith('CreateContainer')
    ? {
        hopeless: false,
        reason: missingObject(message) ?? `Its container cannot be created: ${clause(message)}.`
      }
    : null;
}

/** Kubernetes retries a pull for ever, while the pod holds its quota and its GPUs. */
function patienceMs(reason: string, message: string): number {
  if (/^(InvalidImageName|ErrImageNeverPull)$/.test(reason) || OTHER_PROCESSOR.test(message)) {
    return 0;
  }
  const isRegistrysAnswer = /not found|manifest unknown|denied|unauthorized|no such host/i.test(
    message
  );
  return (isRegistrysAnswer ? 1 : 15) * 60_000;
}
