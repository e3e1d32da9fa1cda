import { RunRecord } from '../../contract/records';
import { attemptAt, keys } from '../../core/store/layout';
import { sha256 } from '../io/files';
import { readTemplate, runStem } from '../runs/template';
import { type IStore, readRecord, writeMark, writeRecord } from '../stores/store';
import type { IFiring } from './keeper';

/** The id that a run of Pipelines gets in the store. runner/pipeline/recording.py is its twin. */
export function derivedRunId(source: string, pipelineRun: string): string {
  const digits = BigInt(`0x${sha256(pipelineRun)}`).toString(36);
  return `${runStem(source)}-${[...digits].reverse().slice(0, 8).join('')}`;
}

/**
 * Write the records that the run's first pod would, since that may never start. It is then
 * followed, explained and given up like any other run. Whoever writes first, the same stands.
 */
export async function recordFiring(store: IStore, firing: IFiring): Promise<void> {
  const { id, template: hash, pipelineRun, manifest, created: time } = firing;
  const { template, plan } = await readTemplate(store, hash!);
  const { place, source, parameters, schedule } = template;
  const fields = { plan: template.plan, place, source, parameters, schedule };
  if (manifest) {
    await writeRecord(store, keys.launch(attemptAt(plan, id!, plan.steps[0], 1)), {
      time,
      manifest
    });
  }
  await writeRecord(store, keys.run(id!), {
    ...fields,
    id,
    time,
    onPipelines: Boolean(pipelineRun)
  });
  const record = await readRecord(store, keys.run(id!), RunRecord);
  await writeMark(store, keys.runIndexEntry(id!, record!.time));
  if (pipelineRun) {
    await writeRecord(store, keys.pipelineIndexEntry(pipelineRun), { run: id });
    await writeRecord(store, keys.pipeline(id!), { id: pipelineRun });
  }
}
