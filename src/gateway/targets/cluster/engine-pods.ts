import type { KubernetesObject, V1Pod } from '@kubernetes/client-node';
import * as z from 'zod';
import type { RunEvent } from '../../../contract/records';
import { observePod } from '../../../core/kubernetes/diagnosis';
import { RUN_LABEL } from '../../../core/pipelines/sighting';
import type { IObservation } from '../../../core/runs/attempt';
import { keys } from '../../../core/store/layout';
import type { KubernetesClient } from '../../kubernetes/client';
import { watch } from '../../kubernetes/watch';
import { type IStore, readRecord } from '../../stores/store';
import type { ITargetListener } from '../target';
import { Workloads } from './workloads';

/** A pod records its run a moment after it starts. */
const RECORDED_AFTER_MS = 3000;
const MOST_KNOWN = 1000;
const IndexEntry = z.object({ run: z.string() });

/** The pods that Pipelines makes, and in which our runner works. */
export class EnginePods {
  private readonly workloads: Workloads;

  constructor(private readonly client: KubernetesClient) {
    this.workloads = new Workloads(client);
  }

  async observe(name: string): Promise<IObservation> {
    const pod = await this.client.get<V1Pod>('pods', name);
    if (!pod) {
      return { phase: 'ended', reason: 'Its pod was deleted before it finished; run it again.' };
    }
    const { phase, reason, eviction, exit } = observePod(pod, Date.now());
    const unexplained = `Its pod ended${exit ? ` with status ${exit.status}` : ''} before the step had a result; its last output may say why.`;
    return { phase, eviction, reason: reason ?? (phase === 'ended' ? unexplained : null) };
  }

  async events(name: string): Promise<RunEvent[]> {
    const events = await this.workloads.events(name);
    return events.map(({ time, warning, reason, message }) => ({ time, warning, reason, message }));
  }

  async lastOutput(name: string): Promise<string> {
    const pod = await this.client.get<V1Pod>('pods', name);
    return pod ? this.workloads.log(pod, { tailLines: '50', limitBytes: '65536' }) : '';
  }

  /** Finds runs that begin or go on without this server. The other watches report trouble. */
  watch(store: () => Promise<IStore>, listener: ITargetListener, signal: AbortSignal): void {
    const known = new Map<string, string>();
    const due = new Set<string>();
    const lookUp = async (id: string) => {
      due.delete(id);
      const entry = await readRecord(await store(), keys.pipelineIndexEntry(id), IndexEntry);
      if (entry && !signal.aborted) {
        if (known.size >= MOST_KNOWN) {
          known.clear();
        }
        known.set(id, entry.run);
        listener.changed(entry.run);
      }
    };
    const changed = ({ metadata }: KubernetesObject) => {
      const id = metadata?.labels?.[RUN_LABEL] ?? '';
      if (known.has(id)) {
        listener.changed(known.get(id)!);
      } else if (!due.has(id)) {
        due.add(id);
        setTimeout(() => lookUp(id).catch(() => undefined), RECORDED_AFTER_MS);
      }
    };
    const ignore = () => undefined;
    void watch(
      this.client,
      'pods',
      RUN_LABEL,
      { changed, trouble: ignore, resync: ignore },
      signal
    );
  }
}
