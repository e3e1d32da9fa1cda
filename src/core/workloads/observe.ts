import type { V1Pod } from '@kubernetes/client-node';
import type { Gang } from '../../contract/training';
import { formatDuration } from '../format';
import { clause } from '../kubernetes/clause';
import { explainWarning, type IEvent } from '../kubernetes/events';
import { createdAt } from '../kubernetes/objects';
import { NO_NODE } from '../kubernetes/scheduling';
import type { IObservation } from '../runs/attempt';
import { membersOf } from '../training/members';
import { type ISighting, type ISlot, slotsOf, TERMINATED, toReplica } from './replicas';
import {
  backstopSeconds,
  type ICondition,
  type IWorkload,
  type IWorkloadKind,
  QUEUE_LABEL
} from './workload';

/** A controller that is up acts within a second or two. */
export const CONTROLLER_IS_LATE_MS = 15_000;
const CONTROLLER_IS_ABSENT_MS = 10 * 60_000;
/** Pods that wait for a peer hold their GPUs, and may be all that keeps another job from starting. */
const HALF_STARTED_MINUTES = 10;
const EVICTION_EVENTS = /^(Evicted|Preempted|TaintManagerEviction)$/;

/** Whose job it is: a step of ours, which may be training, or somebody else's. */
export type Owner = { gang: Gang | null; mayWait?: boolean } | 'other';

/** What a job, its pods and their events say together, with one sentence for a wait or a failure. */
export function observeWorkload(
  kind: IWorkloadKind,
  sighting: ISighting,
  owner: Owner,
  now: number
): IObservation {
  return new Diagnosis(kind, sighting, owner, now).observation();
}

class Diagnosis {
  private readonly slots: ISlot[];
  private readonly isOurs: boolean;
  private readonly gang: Gang | null;
  private readonly mayWait: boolean;

  constructor(
    private readonly kind: IWorkloadKind,
    private readonly sighting: ISighting,
    owner: Owner,
    private readonly now: number
  ) {
    this.isOurs = owner !== 'other';
    this.gang = owner === 'other' ? null : owner.gang;
    this.mayWait = owner === 'other' || owner.mayWait === true;
    this.slots = slotsOf(kind, sighting, this.gang ? membersOf(this.gang) : [], now);
  }

  observation(): IObservation {
    const { job } = this.sighting;
    const state = job && this.kind.state(job);
    const isIdle = !state || state.suspended || state.end !== null;
    const replicas = this.slots.map(slot => toReplica(slot, isIdle));
    const eviction = this.firstAbout(({ seen }) => seen.eviction);
    return { ...this.judge(), eviction, ...((this.gang || !this.isOurs) && { replicas }) };
  }

  private judge(): IObservation {
    const { job } = this.sighting;
    const latest = this.slots.map(slot => slot.pods.at(-1)?.seen);
    const isRunning = latest.some(seen => seen?.phase === 'running');
    const state = job && this.kind.state(job);
    const isSolePodOver =
      this.isOurs && !this.gang && latest[0]?.phase === 'ended' && !state?.suspended;
    if (!job || state?.end || isSolePodOver) {
      // A runner that is told to stop still stores its files.
      return isRunning && this.isOurs
        ? { phase: 'running', reason: this.firstAbout(({ seen }) => seen.eviction) }
        : {
            phase: 'ended',
            reason: state?.succeeded && !this.isOurs ? null : this.explainEnd(state?.end)
          };
    }
    if (state?.suspended) {
      // A pod holds its quota until its phase says that it has ended.
      return this.explainSuspension(
        job,
        this.sighting.pods.some(pod => pod.status?.phase === 'Running')
      );
    }
    const phase =
      this.slots.every(isFilled) && latest.every(seen => seen?.phase !== 'waiting')
        ? 'running'
        : 'waiting';
    const hopeless =
      this.firstAbout(({ seen }) => (seen.hopeless ? seen.reason : null)) ?? this.overdue();
    if (hopeless) {
      return { phase, reason: hopeless, hopeless: true };
    }
    return phase === 'running'
      ? { phase, reason: this.latestAbout(({ seen }) => seen.reason) }
      : { phase, ...this.explainWait(job, state!.noticed) };
  }

  private explainWait(
    job: IWorkload,
    isNoticed: boolean
  ): Pick<IObservation, 'reason' | 'hopeless'> {
    const { slots, kind } = this;
    const { events, pods } = this.sighting;
    const above = [job.metadata?.name, ...kind.between(job.metadata?.name ?? '', job)];
    const warning = !slots.every(isFilled)
      ? events.findLast(
          event => event.warning && above.includes(event.about) && /Creat/.test(event.reason)
        )
      : undefined;
    const crash = this.isOurs ? null : this.firstExit();
    const cause =
      (warning && explainWarning(warning)) ??
      this.latestAbout(({ seen }) => seen.reason) ??
      (crash && `${crash}, and is being restarted; see its log.`);
    const age = this.now - createdAt(job);
    if (!cause && !isNoticed && pods.length === 0 && age > CONTROLLER_IS_LATE_MS) {
      // A controller that fails at its work leaves only events.
      const last = events.findLast(event => event.warning) ?? events.at(-1);
      const otherKind = this.isOurs ? ', or cancel it and choose the kind job (Indexed Job)' : '';
      return {
        hopeless: age > CONTROLLER_IS_ABSENT_MS,
        reason: last?.warning
          ? explainWarning(last)
          : last
            ? `Its controller has made no pods; ask an admin to look at the log of ${kind.controller}.`
            : `No controller has picked up this ${kind.title}; ask an admin whether ${kind.controller} is running${otherKind}.`
      };
    }
    const running = slots.filter(slot => slot.pods.at(-1)?.seen.phase === 'running').length;
    const share = running && cause ? `Only ${running} of ${slots.length} pods started. ` : '';
    const homeless = slots.flatMap(slot => {
      const { pod, seen } = slot.pods.at(-1) ?? {};
      return pod && seen?.reason?.startsWith(NO_NODE) ? createdAt(pod) : [];
    });
    if (!running || !homeless.length || this.mayWait) {
      return { reason: cause && `${share}${cause}` };
    }
    const hopeless = this.now - Math.min(...homeless) > HALF_STARTED_MINUTES * 60_000;
    const limit = `To free the others, it ${hopeless ? 'was' : 'is'} given up after ${HALF_STARTED_MINUTES} minutes.`;
    return { hopeless, reason: `${share}${cause} ${limit}` };
  }

  private explainSuspension(job: IWorkload, isRunning: boolean): IObservation {
    const queue = job.metadata?.labels?.[QUEUE_LABEL];
    if (queue) {
      return { phase: 'waiting', reason: explainQueue(queue, this.sighting.events) };
    }
    if (this.isOurs && !this.gang) {
      return { phase: isRunning ? 'running' : 'waiting', reason: 'Its Job is suspended.' };
    }
    return isRunning
      ? {
          phase: 'running',
          suspending: true,
          reason: 'It is being suspended, and its pods are still stopping.'
        }
      : { phase: 'suspended', reason: this.isOurs ? null : 'It is suspended, and holds no GPUs.' };
  }

  private explainEnd(end: ICondition | null | undefined): string {
    const { job, events } = this.sighting;
    const said = `${end?.reason ?? ''} ${end?.message ?? ''}`;
    if (/deadline/i.test(said)) {
      return this.deadlinePassed();
    }
    const evicted = events.findLast(({ reason }) => EVICTION_EVENTS.test(reason));
    const cause =
      this.firstAbout(({ seen }) => (seen.hopeless ? seen.reason : null)) ??
      this.firstAbout(({ seen }) => (seen.exit || seen.eviction ? seen.reason : null)) ??
      (evicted || said.includes('DisruptionTarget')
        ? `The cluster evicted one of its pods${evicted ? ` (${clause(evicted.message)})` : ''}; run it again, with more restarts if that is common here.`
        : null);
    if (cause) {
      return cause;
    }
    const exit = this.firstExit();
    if (!this.isOurs) {
      return exit ? `${exit}; see its log.` : `${clause(end?.message ?? 'It failed')}.`;
    }
    if (exit) {
      return `${exit} before it recorded a result; see its last output.`;
    }
    if (!job) {
      return `Its ${this.kind.title} was deleted before it recorded a result; run it again.`;
    }
    return /backoff/i.test(said) && this.gang?.restarts
      ? 'Its pods were lost more often than its restarts allow; resume it, or allow more restarts.'
      : end && this.kind.id !== 'job' && !/backoff/i.test(said)
        ? `Its ${this.kind.title} ended before it recorded a result (${clause(end.message ?? end.type)}); run it again.`
        : 'Its pod was deleted before it recorded a result; run it again.';
  }

  /** The start of a sentence about the replica whose container failed before the others'. */
  private firstExit(): string | null {
    const [first] = this.slots
      .flatMap(slot =>
        slot.pods.flatMap(({ seen: { exit } }) => (exit?.status ? { slot, ...exit } : []))
      )
      .filter(({ status }) => status !== TERMINATED || this.slots.length === 1)
      .sort((a, b) => a.time - b.time);
    if (!first) {
      return null;
    }
    return this.slots.length > 1
      ? `${first.slot.name} failed first, with status ${first.status}`
      : `Its pod ended with status ${first.status}`;
  }

  /** A TrainJob of 2.1 has no deadline of its own. */
  private overdue(): string | null {
    const seconds = this.gang && backstopSeconds(this.gang);
    const isOld = (pod: V1Pod) => this.now - createdAt(pod) > seconds! * 1000;
    return seconds && this.sighting.pods.some(isOld) ? this.deadlinePassed() : null;
  }

  private deadlinePassed(): string {
    const length = this.gang?.deadline ? ` of ${formatDuration(this.gang.deadline * 1000)}` : '';
    return `It passed its deadline${length}; ${this.isOurs ? 'resume it from its checkpoints, or ' : ''}set a later one.`;
  }

  /** What `say` makes of the pod that ended first, among all that there have been. */
  private firstAbout(say: (entry: ISlot['pods'][number]) => string | null): string | null {
    const found = this.slots
      .flatMap(slot =>
        slot.pods.map(entry => ({
          slot,
          time: entry.seen.exit?.time ?? Infinity,
          text: say(entry)
        }))
      )
      .filter(({ text }) => text);
    const first = found.reduce((a, b) => (b.time < a.time ? b : a), found[0]);
    return first ? this.about(first.slot, first.text!, found) : null;
  }

  private latestAbout(say: (entry: ISlot['pods'][number]) => string | null): string | null {
    const found = this.slots
      .map(slot => ({ slot, text: slot.pods.length ? say(slot.pods.at(-1)!) : null }))
      .filter(({ text }) => text);
    return found.length ? this.about(found[0].slot, found[0].text!, found) : null;
  }

  /** A replica is named unless the same holds for all. */
  private about(slot: ISlot, text: string, found: { slot: ISlot; text: string | null }[]): string {
    const alike = new Set(found.filter(other => other.text === text).map(other => other.slot));
    return alike.size === this.slots.length ? text : `${slot.name}: ${text}`;
  }
}

/** It has a pod that is at work, on its way, or done. */
function isFilled({ pods }: ISlot): boolean {
  const seen = pods.at(-1)?.seen;
  return seen !== undefined && (seen.phase !== 'ended' || seen.exit?.status === 0);
}

/** Kueue says why in events about its Workload, an object that a stock account cannot read. */
function explainQueue(queue: string, events: IEvent[]): string {
  const last = events.findLast(({ reason }) =>
    /^(Pending|Inadmissible|Preempted|Stopped)$|^EvictedDueTo/.test(reason)
  );
  const why = last && clause(last.message.replace(/^couldn't assign flavors to pod set \S+: /, ''));
  return `It waits in the queue "${queue}"${why ? ` (${why})` : ''}; Kueue starts it when all its pods have room.`;
}
