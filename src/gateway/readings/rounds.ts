import type { V1Pod } from '@kubernetes/client-node';
import { toProblem } from '../../contract/errors';
import type { PodReading, PodReadings } from '../../contract/readings';
import type { Missing } from '../../contract/usage';
import { totalsOf } from '../../core/readings/merge';
import { SAMPLE_PERIOD_MS } from '../../core/readings/samples';
import { requestsOf } from '../../core/readings/subjects';
import type { NamespaceReader } from './namespace';
import { recordSample } from './sample-file';
import type { IServerSample } from './server';
import { Shared } from './shared';
import type { StepPods } from './step-pods';

/** Tabs ask at half the period, so every second time is a new round. */
const FRESH_MS = SAMPLE_PERIOD_MS - 3000;
const MOST_LISTED = 200;

export interface IRoundSources {
  folder: string;
  server(): Promise<IServerSample>;
  /** Null with no cluster. */
  namespace: {
    reader: NamespaceReader;
    runningPods(): Promise<V1Pod[]>;
    steps: StepPods;
    /** This server's pod, if it runs in this namespace. */
    ownPod: string | null;
  } | null;
}

type Round = Pick<PodReadings, 'pods' | 'missing'> & { asked: Set<string> };
interface IListing {
  pods: V1Pod[];
  /** Why they cannot be listed. */
  missing: Missing | null;
}

const NO_CLUSTER: Missing = {
  why: 'absent',
  message: 'No cluster is connected; choose "Connect a cluster" in the Slipway panel.'
};

/** One round of readings for all tabs, which also leaves a sample for the history. */
export class Rounds {
  private readonly shared: Shared<Round>;

  constructor(
    private readonly sources: IRoundSources,
    private readonly now = Date.now
  ) {
    this.shared = new Shared(FRESH_MS, now);
  }

  async readings(): Promise<PodReadings> {
    const listing = await this.list();
    const others = (await this.sources.namespace?.steps.without(listing.pods)) ?? [];
    const take = () => this.take(listing, others);
    let round = await this.shared.get(take);
    // The first pods of an empty namespace need not wait for the next round.
    if (others.length && !round.asked.size) {
      round = await this.shared.get(take, { anew: true });
    }
    // A pod that was stopped leaves the list at once.
    const names = new Set(others.filter(pod => round.asked.has(uidOf(pod))).map(nameOf));
    const pods = round.pods.filter(({ pod }) => names.has(pod));
    return {
      pods: pods.sort(byInterest).slice(0, MOST_LISTED),
      sampled: pods.length,
      running: others.length,
      missing: listing.missing ?? (pods.length < names.size ? round.missing : null)
    };
  }

  private async list(): Promise<IListing> {
    try {
      const pods = await this.sources.namespace?.runningPods();
      return { pods: pods ?? [], missing: pods ? null : NO_CLUSTER };
    } catch (error) {
      const { code, message } = toProblem(error);
      return { pods: [], missing: { why: code === 'forbidden' ? code : 'unreachable', message } };
    }
  }

  private async take(listing: IListing, others: V1Pod[]): Promise<Round> {
    const { folder, namespace } = this.sources;
    const server = await this.sources.server();
    const own = namespace?.ownPod ? asPod(namespace.ownPod, server) : null;
    const found = others.length
      ? await namespace!.reader.read(others, own)
      : { pods: [], missing: null };
    await recordSample(folder, {
      time: this.now(),
      ...(!own && { server: totalsOf([server.reading]) }),
      ...(!listing.missing && {
        requested: requestsOf(listing.pods),
        others: others.length ? totalsOf(found.pods.map(pod => pod.reading)) : { cpu: 0, memory: 0 }
      })
    });
    return { ...found, asked: new Set(others.map(uidOf)) };
  }
}

const uidOf = (pod: V1Pod) => pod.metadata?.uid ?? '';
const nameOf = (pod: V1Pod) => pod.metadata?.name ?? '';

function asPod(pod: string, { usage, reading }: IServerSample): PodReading {
  const { cpu, memory, flags, gpusMissing } = usage;
  return {
    pod,
    source: 'server',
    reading: {
      ...reading,
      cpu: cpu.basis === 'machine' ? null : cpu.used,
      memory: memory.basis === 'machine' ? null : memory.used
    },
    flags,
    cpuLimit: cpu.basis === 'limit' ? cpu.of : null,
    memoryLimit: memory.basis === 'limit' ? memory.of : null,
    gpusMissing
  };
}

function byInterest(a: PodReading, b: PodReading): number {
  return (
    b.flags.length - a.flags.length ||
    b.reading.gpus.length - a.reading.gpus.length ||
    (b.reading.memory ?? 0) - (a.reading.memory ?? 0)
  );
}
