import pLimit from 'p-limit';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { Missing } from '../../contract/usage';
import { coresBetween, type ICpuCount, LONGEST_CPU_SECONDS } from '../../core/readings/cpu';
import type { Measured } from '../../core/readings/merge';
import { probeCommand, readProbe } from '../../core/readings/probe';
import type { ISubject } from '../../core/readings/subjects';
import { type KubernetesClient, KubernetesError } from '../kubernetes/client';
import { exec, type IExecuted } from '../kubernetes/exec';
import { Trails } from './trails';

export const MOST_PROBED = 16;
const AT_ONCE = 4;
const DEADLINE_MS = 10_000;
const MOST_BYTES = 64 << 10;
const REFUSED_FOR_MS = 10 * 60_000;
const FAILED_FOR_MS = 60_000;
const COUNT_KEPT_MS = LONGEST_CPU_SECONDS * 1000 - DEADLINE_MS;

/** Why something is not tried, and until when. */
interface IBar {
  missing: Missing;
  until: number;
}

interface IKnown {
  count?: { value: ICpuCount; time: number };
  bar?: IBar;
  gpuBar?: IBar;
}

export interface IWanted {
  subject: ISubject;
  /** Another source has its CPU and memory. */
  gpusOnly: boolean;
}

/** Reads a few pods by exec, and remembers which of them are not worth asking. */
export class Prober {
  private known = new Map<string, IKnown>();
  private bar: IBar | undefined;
  private readonly trails: Trails;

  constructor(
    private readonly client: KubernetesClient,
    folder: string,
    private readonly now: () => number
  ) {
    this.trails = new Trails(folder);
  }

  /** By uid: what was measured or why not. Those for which there was no room are left out. */
  async probe(wanted: IWanted[]): Promise<Map<string, Measured | Missing>> {
    this.known = new Map(wanted.map(({ subject: { uid } }) => [uid, this.known.get(uid) ?? {}]));
    const open = wanted.filter(one => !this.obstacle(one)).slice(0, MOST_PROBED);
    const found = new Map<string, Measured | Missing>();
    const lastStart = this.now() + DEADLINE_MS;
    await pLimit(AT_ONCE).map(open, async one => {
      if (!this.obstacle(one) && this.now() <= lastStart) {
        found.set(one.subject.uid, await this.measure(one.subject));
      }
    });
    for (const one of wanted.filter(({ subject }) => !found.has(subject.uid))) {
      const obstacle = this.obstacle(one);
      if (obstacle) {
        found.set(one.subject.uid, obstacle);
      }
    }
    await this.trails.save(this.now());
    return found;
  }

  private obstacle({ subject, gpusOnly }: IWanted): Missing | undefined {
    const { bar, gpuBar } = this.known.get(subject.uid)!;
    return (
      this.holding(this.bar) ?? this.holding(bar) ?? (gpusOnly ? this.holding(gpuBar) : undefined)
    );
  }

  private holding(bar: IBar | undefined): Missing | undefined {
    return bar && this.now() < bar.until ? bar.missing : undefined;
  }

  private async measure(subject: ISubject): Promise<Measured | Missing> {
    const known = this.known.get(subject.uid)!;
    const isRecent = known.count && this.now() - known.count.time < COUNT_KEPT_MS;
    const gpusBarred = this.holding(known.gpuBar);
    const gpus = gpusBarred ? 0 : subject.nvidiaGpus;
    let executed: IExecuted;
    try {
      executed = await exec(this.client, {
        pod: subject.name,
        container: subject.container,
        command: probeCommand({ twice: !isRecent, gpus: gpus > 0 }),
        deadlineMs: DEADLINE_MS,
        mostBytes: MOST_BYTES
      });
    } catch (error) {
      return this.refused(subject, error);
    }
    const probe = readProbe(executed.stdout, gpus);
    const time = this.now();
    if (probe.memory === null && !probe.gpus.length) {
      const [missing, forMs] = explainSilence(subject, executed);
      return (known.bar = { missing, until: time + forMs }).missing;
    }
    if (probe.missing && !probe.gpus.length) {
      known.gpuBar = { missing: probe.missing, until: time + REFUSED_FOR_MS };
    }
    const [before = null, count = null] = [known.count?.value, ...probe.counts].slice(-2);
    known.count = count ? { value: count, time } : undefined;
    const reading = {
      time,
      cpu: coresBetween(before, count),
      memory: probe.memory,
      gpus: probe.gpus
    };
    const { cpuLimit, memoryLimit } = subject;
    const flags = await this.trails.extend(subject.uid, reading, memoryLimit);
    const gpusMissing = gpusBarred ?? probe.missing;
    return { source: 'exec', reading, flags, cpuLimit, memoryLimit, gpusMissing };
  }

  private refused({ uid }: ISubject, error: unknown): Missing {
    const isForbidden = error instanceof SlipwayError && error.code === 'forbidden';
    if (error instanceof KubernetesError && /cannot \w+ resource "pods\/exec"/.test(error.detail)) {
      const message = `This account may not exec in the pods of "${this.client.namespace}"; ask an admin for pods/exec, or set a Prometheus in Slipway's settings.`;
      this.bar = { missing: { why: 'forbidden', message }, until: this.now() + REFUSED_FOR_MS };
      return this.bar.missing;
    }
    // A policy may forbid one pod and allow the next.
    const isPolicy = error instanceof KubernetesError && error.status === 403;
    const why = isForbidden || isPolicy ? 'forbidden' : 'unreachable';
    const until = this.now() + (isPolicy ? REFUSED_FOR_MS : FAILED_FOR_MS);
    const missing: Missing = { why, message: messageOf(error) };
    this.known.get(uid)!.bar = { missing, until };
    return missing;
  }
}

/** Why a pod gave no figure, and for how long that is taken to hold. */
function explainSilence({ name }: ISubject, { failure, isCutShort }: IExecuted): [Missing, number] {
  const fix = "set a Prometheus in Slipway's settings to see its use";
  if (failure && /\/bin\/sh.*(no such file|not found)/i.test(failure)) {
    return [{ why: 'absent', message: `The image of pod ${name} has no shell; ${fix}.` }, Infinity];
  }
  if (isCutShort) {
    const message = `Pod ${name} did not answer in time; it is asked again in 10 minutes.`;
    return [{ why: 'unreachable', message }, REFUSED_FOR_MS];
  }
  if (failure) {
    const message = `Pod ${name} cannot be read (${failure.slice(0, 200)}); it is asked again in a minute.`;
    return [{ why: 'unreachable', message }, FAILED_FOR_MS];
  }
  const message = `Pod ${name} does not show its cgroup; ${fix}.`;
  return [{ why: 'unsupported', message }, Infinity];
}
