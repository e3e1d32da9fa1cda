import type { V1Pod } from '@kubernetes/client-node';
import type { PodReading, PodReadings } from '../../contract/readings';
import type { Settings } from '../../contract/settings';
import type { Missing, Reading } from '../../contract/usage';
import {
  fromMetrics,
  fromPrometheus,
  hasGpus,
  hasUse,
  type Measured,
  merge
} from '../../core/readings/merge';
import { type ISubject, subjectsOf } from '../../core/readings/subjects';
import type { KubernetesClient } from '../kubernetes/client';
import { MetricsApi } from './metrics-api';
import { MOST_PROBED, Prober } from './prober';

export interface INamespaceSources {
  client: KubernetesClient;
  /** Where what must outlast the gateway is kept. */
  folder: string;
  samplePods(): Promise<Settings['samplePods']>;
  /** By pod, or null where none is configured. */
  prometheus(): Promise<Map<string, Reading[]> | null>;
}

const NO_ROOM: Missing = {
  why: 'unsupported',
  message: `At most ${MOST_PROBED} pods are read by exec, GPU holders and the largest first; Prometheus or the metrics API would cover more.`
};
const TURNED_OFF: Missing = {
  why: 'absent',
  message:
    'The setting "Sample other pods" rules out an exec; change it, or set a Prometheus there.'
};
const NOT_NVIDIA: Missing = { why: 'unsupported', message: "Only NVIDIA's GPUs can be read." };

/** Reads the pods of one namespace, each from the best source that has it. */
export class NamespaceReader {
  private readonly metrics: MetricsApi;
  private readonly prober: Prober;

  constructor(
    private readonly sources: INamespaceSources,
    private readonly now = Date.now
  ) {
    this.metrics = new MetricsApi(sources.client, now);
    this.prober = new Prober(sources.client, sources.folder, now);
  }

  /** `own` is this server's pod, if it is among them. */
  async read(
    pods: V1Pod[],
    own: PodReading | null
  ): Promise<Pick<PodReadings, 'pods' | 'missing'>> {
    const all = subjectsOf(pods).map(subject => ({
      subject,
      found: subject.name === own?.pod ? [own as Measured] : [],
      missing: null as Missing | null
    }));
    const others = all.filter(({ subject }) => subject.name !== own?.pod);
    const lackingUse = () => others.filter(({ found }) => !found.some(hasUse));

    // Prometheus alone knows what this server's GPUs did before anyone looked.
    if (others.length || own?.reading.gpus.length) {
      // Its faults are shown with the history; here the next source stands in.
      const byPod = await this.sources.prometheus().catch(() => null);
      for (const { subject, found } of all) {
        const measured = fromPrometheus(subject, byPod?.get(subject.name) ?? [], this.now());
        found.push(...(measured ? [measured] : []));
      }
    }
    if (lackingUse().length) {
      const byPod = await this.metrics.read();
      for (const { subject, found } of lackingUse()) {
        const metrics = byPod.get(subject.name);
        const measured = metrics && fromMetrics(subject, metrics, this.now());
        found.push(...(measured ? [measured] : []));
      }
    }
    const lacking = others.filter(
      ({ subject, found }) => !found.some(hasUse) || (subject.nvidiaGpus && !found.some(hasGpus))
    );
    const setting = lacking.length ? await this.sources.samplePods() : 'none';
    const mayExec = ({ gpus }: ISubject) => setting === 'all' || (setting === 'gpu' && gpus > 0);
    const probed = await this.prober.probe(
      lacking
        .filter(({ subject }) => mayExec(subject))
        .map(({ subject, found }) => ({ subject, gpusOnly: found.some(hasUse) }))
    );
    for (const entry of lacking) {
      const answer = mayExec(entry.subject)
        ? (probed.get(entry.subject.uid) ?? NO_ROOM)
        : TURNED_OFF;
      if ('why' in answer) {
        entry.missing = answer;
      } else {
        entry.found.push(answer);
      }
    }
    return {
      pods: all.flatMap(({ subject, found, missing }) => described(subject, found, missing) ?? []),
      missing: all.find(({ found }) => !found.length)?.missing ?? null
    };
  }
}

function described(subject: ISubject, found: Measured[], why: Missing | null): PodReading | null {
  const measured = merge(found);
  if (!measured) {
    return null;
  }
  const unread = hasGpus(measured) ? null : why;
  const gpusMissing = subject.nvidiaGpus ? (measured.gpusMissing ?? unread) : NOT_NVIDIA;
  return { ...measured, pod: subject.name, gpusMissing: subject.gpus ? gpusMissing : null };
}
