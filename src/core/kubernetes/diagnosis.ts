import type { V1Job, V1Pod } from '@kubernetes/client-node';
import type { RunEvent } from '../../contract/records';
import type { IObservation } from '../runs/attempt';
import { CONTAINER } from './pod';

const IMAGE_REASONS = ['ErrImagePull', 'ImagePullBackOff', 'InvalidImageName', 'ErrImageNeverPull'];

export function observeJob(
  job: V1Job | undefined,
  pod: V1Pod | undefined,
  now: number
): IObservation {
  if (pod) {
    return observePod(pod, now);
  }
  if (!job) {
    return {
      phase: 'ended',
      reason: 'Its Job was deleted before it recorded a result; run it again.'
    };
  }
  const ended = job.status?.conditions?.find(
    ({ type, status }) =>
      status === 'True' && ['Failed', 'FailureTarget', 'Complete'].includes(type)
  );
  if (ended) {
    return {
      phase: 'ended',
      reason: 'Its pod was deleted before it recorded a result; run it again.'
    };
  }
  return { phase: 'waiting', reason: job.spec?.suspend ? 'Its Job is suspended or queued.' : null };
}

export function observePod(pod: V1Pod, now: number): IObservation {
  const container = pod.spec?.containers.find(({ name }) => name === CONTAINER);
  const state = pod.status?.containerStatuses?.find(({ name }) => name === CONTAINER)?.state;
  const conditions = pod.status?.conditions ?? [];
  const image = container?.image;
  const disruption = conditions.find(c => c.type === 'DisruptionTarget' && c.status === 'True');
  const eviction = disruption?.message ?? (pod.status?.reason && pod.status.message);
  const evicted = eviction
    ? `The cluster stopped its pod (${clause(eviction)}); run it again.`
    : null;

  if (state?.terminated || pod.status?.phase === 'Failed') {
    const { reason, message = '', exitCode } = state?.terminated ?? {};
    if (reason === 'OOMKilled') {
      return { phase: 'ended', reason: outOfMemory(container?.resources?.limits?.memory) };
    }
    if (reason !== 'Error' && /python3.*not found/.test(message)) {
      return {
        phase: 'ended',
        reason: `The image ${image} has no python3 on its PATH; choose one with Python 3.9 or later.`
      };
    }
    const said = message
      .match(/^slipway: .*/gm)
      ?.at(-1)
      ?.slice('slipway: '.length);
    return {
      phase: 'ended',
      eviction: evicted,
      reason:
        evicted ??
        (said
          ? `Its pod could not do its work: ${clause(said)}.`
          : `Its pod ended with status ${exitCode} before it recorded a result; see its last output.`)
    };
  }
  if (state?.running) {
    return { phase: 'running', reason: evicted, eviction: evicted };
  }
  const { reason = '', message = '' } = state?.waiting ?? {};
  if (IMAGE_REASONS.includes(reason)) {
    const waited = now - new Date(pod.status?.startTime ?? now).getTime();
    return {
      phase: 'waiting',
      hopeless: waited >= patienceMs(reason, message),
      reason: `The image ${image} cannot be pulled; check its name and that the namespace may pull it.`
    };
  }
  if (reason.startsWith('CreateContainer')) {
    return { phase: 'waiting', reason: `Its container cannot be created: ${clause(message)}.` };
  }
  const unscheduled = conditions.find(c => c.type === 'PodScheduled' && c.status === 'False');
  const shortage = unscheduled?.message?.replace(/\.? +(preemption:|no new claims).*/s, '');
  if (!shortage) {
    return { phase: 'waiting', reason: null };
  }
  return {
    phase: 'waiting',
    reason: /unbound.*PersistentVolumeClaim/.test(shortage)
      ? 'A volume claim that it mounts has no volume yet; check the storage class and access mode of the claim.'
      : `No node can take it now (${clause(shortage)}); wait, or ask for less.`
  };
}

/** Kubernetes retries a pull for ever, while the pod holds its quota and its GPUs. */
function patienceMs(reason: string, message: string): number {
  if (reason === 'InvalidImageName' || reason === 'ErrImageNeverPull') {
    return 0;
  }
  const isRegistrysAnswer = /not found|manifest unknown|denied|unauthorized|no such host/i.test(
    message
  );
  return (isRegistrysAnswer ? 1 : 15) * 60_000;
}

/** For a wait that only events explain, such as a quota that refuses the pod. */
export function reasonFromEvents(events: RunEvent[]): string | null {
  const last = events.at(-1);
  return last?.warning ? `It cannot start yet: ${clause(last.message)}.` : null;
}

function outOfMemory(limit: string | undefined): string {
  return `It ran out of memory${limit ? ` (the limit was ${limit})` : ''}; give it more memory, or hold less data at once.`;
}

/** The API server's refusal of a pod, in a data scientist's words. */
export function explainRefusal(message: string): string {
  const cause = clause(message.replace(/^.*? is (forbidden|invalid): /s, ''));
  if (cause.startsWith('exceeded quota')) {
    return `The namespace has no room for this (${cause}); ask for less, or wait for other work to end.`;
  }
  if (cause.includes('must specify')) {
    return `The namespace's quota needs a size for every pod (${cause}); set CPU and memory.`;
  }
  return `The cluster refuses this (${cause}); change the compute settings, or ask an admin.`;
}

function clause(text: string): string {
  return text.trim().replace(/\s+/g, ' ').replace(/\.$/, '');
}
