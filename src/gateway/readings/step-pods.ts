import type { V1Pod } from '@kubernetes/client-node';
import * as z from 'zod';
import { LABELS } from '../../core/kubernetes/names';
import { RUN_LABEL } from '../../core/pipelines/sighting';
import { keys } from '../../core/store/layout';
import { type IStore, readRecord } from '../stores/store';

const MOST_LOOKUPS = 8;
/** A pod records its run a moment after it starts, so the first "no" may be early. */
const ASK_AGAIN_AFTER_MS = [20_000, 120_000, 600_000];

/** Tells the steps of Slipway's runs, which the runner samples. On Pipelines they lack our labels. */
export class StepPods {
  private runs = new Map<string, { isOurs: boolean; asked: number; due: number }>();

  constructor(
    private readonly store: () => Promise<IStore>,
    private readonly now = Date.now
  ) {}

  async without(pods: V1Pod[]): Promise<V1Pod[]> {
    const unlabelled = pods.filter(pod => pod.metadata?.labels?.[LABELS.component] !== 'step');
    const runOf = (pod: V1Pod) => pod.metadata?.labels?.[RUN_LABEL] ?? '';
    const ids = unlabelled.map(runOf).filter(Boolean);
    const runs = (this.runs = new Map(
      ids.map(id => [id, this.runs.get(id) ?? { isOurs: false, asked: 0, due: 0 }])
    ));
    const due = [...runs].filter(([, run]) => !run.isOurs && run.due <= this.now());
    await Promise.all(
      due.slice(0, MOST_LOOKUPS).map(async ([id, run]) => {
        run.due = this.now() + (ASK_AGAIN_AFTER_MS[run.asked++] ?? Infinity);
        run.isOurs = await this.isRecorded(id).catch(() => false);
      })
    );
    return unlabelled.filter(pod => !runs.get(runOf(pod))?.isOurs);
  }

  private async isRecorded(id: string): Promise<boolean> {
    const key = keys.pipelineIndexEntry(id);
    return (await readRecord(await this.store(), key, z.object({}))) !== null;
  }
}
