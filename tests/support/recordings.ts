import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod } from '@kubernetes/client-node';
import type { JobKind } from '../../src/contract/jobs';
import type { IEvent } from '../../src/core/kubernetes/events';
import type { Owner } from '../../src/core/workloads/observe';
import type { ISighting } from '../../src/core/workloads/replicas';
import type { IWorkload } from '../../src/core/workloads/workload';
import type { KubernetesClient } from '../../src/gateway/kubernetes/client';
import { Workloads } from '../../src/gateway/targets/cluster/workloads';
import { REPOSITORY } from './project';

const FOLDER = path.join(REPOSITORY, 'tests', 'recordings', 'controllers');
/** They are long, and no diagnosis reads them. */
const LEFT_OUT = new Set(
  `managedFields resourceVersion uid ownerReferences finalizers env volumes volumeMounts tolerations command args
   runtimePatches podTemplateOverrides containerID imageID hostIP hostIPs podIP podIPs user allocatedResources
   lastProbeTime observedGeneration ports securityContext terminationMessagePath dnsPolicy`.split(
    /\s+/
  )
);

interface IHeader {
  kind: JobKind;
  owner: Owner;
}

/** One line of a recording: what differs from the moment before. A null pod is gone. */
interface IChange {
  time: number;
  job?: IWorkload | null;
  pods?: Record<string, V1Pod | null>;
  events?: IEvent[];
}

export interface IRecording extends IHeader {
  controller: string;
  scene: string;
  moments: (ISighting & { time: number })[];
}

/** Follows a job under a real controller. It keeps what it saw if SLIPWAY_RECORD names that controller. */
export class Recorder {
  private readonly changes: IChange[] = [];
  private readonly seen = new Map<string, string>();
  private readonly following: Promise<void>;
  private isOver = false;

  constructor(
    private readonly client: KubernetesClient,
    private readonly name: string,
    private readonly header: IHeader
  ) {
    this.following = (async () => {
      while (!this.isOver && process.env.SLIPWAY_RECORD) {
        await this.look();
        await sleep(1000);
      }
    })();
  }

  async keep(scene: string): Promise<void> {
    await this.stop();
    const controller = process.env.SLIPWAY_RECORD;
    if (controller) {
      await this.look();
      const file = path.join(FOLDER, controller, `${this.header.kind}-${scene}.jsonl`);
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(
        file,
        [this.header, ...this.changes].map(line => `${JSON.stringify(line)}\n`).join('')
      );
    }
  }

  stop(): Promise<void> {
    this.isOver = true;
    return this.following;
  }

  /** One look now, so that a state that the test is about to leave is not missed. */
  async look(): Promise<void> {
    const workloads = new Workloads(this.client);
    const address = { kind: this.header.kind, name: this.name };
    const whole = await workloads.withEvents(address, await workloads.sight(address));
    const { job, pods, events }: ISighting = JSON.parse(
      JSON.stringify(whole, (key, value) => (LEFT_OUT.has(key) ? undefined : value))
    );
    const isNew = (key: string, value: unknown) =>
      (this.seen.get(key) ?? 'null') !== JSON.stringify(value) &&
      this.seen.set(key, JSON.stringify(value));
    const known = [...this.seen.keys()].flatMap(key => /^pod (.*)/.exec(key)?.[1] ?? []);
    const now = new Map([
      ...known.map(name => [name, null] as const),
      ...pods.map(pod => [pod.metadata!.name!, pod] as const)
    ]);
    const changedPods = [...now].filter(([name, pod]) => isNew(`pod ${name}`, pod));
    const newEvents = events.filter(event => isNew(JSON.stringify(event), true));
    const change = {
      ...(isNew('job', job) && { job }),
      ...(changedPods.length && { pods: Object.fromEntries(changedPods) }),
      ...(newEvents.length && { events: newEvents })
    };
    if (Object.keys(change).length) {
      this.changes.push({ time: Date.now(), ...change });
    }
  }
}

export function readRecordings(): IRecording[] {
  return readdirSync(FOLDER).flatMap(controller =>
    readdirSync(path.join(FOLDER, controller)).map(file => {
      const lines = readFileSync(path.join(FOLDER, controller, file), 'utf8')
        .trim()
        .split('\n');
      const [header, ...changes] = lines.map(line => JSON.parse(line)) as [IHeader, ...IChange[]];
      let [job, pods, events] = [
        null as IWorkload | null,
        {} as Record<string, V1Pod | null>,
        [] as IEvent[]
      ];
      const moments = changes.map(change => {
        job = change.job === undefined ? job : change.job;
        pods = { ...pods, ...change.pods };
        events = [...events, ...(change.events ?? [])];
        return {
          time: change.time,
          job,
          pods: Object.values(pods).flatMap(pod => pod ?? []),
          events
        };
      });
      return { ...header, controller, scene: /-(.*)\.jsonl$/.exec(file)![1], moments };
    })
  );
}
