import type { Item } from '../../contract/artifacts';
import { unlessDamaged } from '../../contract/errors';
import {
  artifactItem,
  executionItem,
  type IForeignExecution,
  type IForeignPort,
  type IForeignRun,
  stepsOf
} from '../../core/lineage/foreign-graph';
import { taskKey } from '../../core/pipelines/ir';
import {
  type IMetadataExecution,
  type IRunMetadata,
  METRICS_TYPE
} from '../../core/pipelines/metadata';
import type { RecordedRun } from './recorded-run';
import type { IWork, RecordedStore } from './recorded-store';

export interface IPort extends IForeignPort {
  /** Several where Slipway gave several files as one artifact, and none where it gave none. */
  items: Item[];
}

export interface IStep extends IForeignExecution {
  item: Item;
  inputs: IPort[];
  outputs: IPort[];
}

export interface IMetadataRun {
  run: IForeignRun;
  steps: IStep[];
  /** With its loops and conditions. */
  executions: IMetadataExecution[];
}

/** A run's steps and artifacts. Those that Slipway's records know too are given as its items. */
export async function joinWithRecords(
  run: IForeignRun,
  metadata: IRunMetadata,
  recorded: RecordedStore | null,
  own: RecordedRun | null
): Promise<IMetadataRun> {
  const found = stepsOf(metadata);
  const made = new Map<string, Item[]>();
  const joined = found.map(async ({ record, inputs, outputs }) => {
    // A component of Slipway's in somebody's pipeline is a run of its own, and its outputs name that.
    const named = outputs.map(({ artifact }) => artifact.properties.slipway_run).find(Boolean);
    const part =
      !own && recorded && named ? await unlessDamaged(recorded.run(String(named))) : null;
    const work = workAt(own ?? part, record.properties.task_name);
    const isCached = record.state === 'CACHED';
    const ports = outputs.map(port => {
      const items = work ? twinsOf(port, outputs, work) : [artifactItem(run, record, port)];
      made.set(port.artifact.id, made.get(port.artifact.id) ?? items);
      return { ...port, items };
    });
    const item = work && !isCached ? work.run.execution(work.records) : executionItem(run, record);
    return { record, item, inputs, outputs: ports };
  });
  const steps = (await Promise.all(joined)).map(step => ({
    ...step,
    inputs: step.inputs.map(port => ({
      ...port,
      items: made.get(port.artifact.id) ?? [artifactItem(run, null, port)]
    }))
  }));
  return { run, steps, executions: metadata.executions };
}

/** Pipelines 2.5 records a task under its display name. */
function workAt(run: RecordedRun | null, task: unknown): IWork | null {
  const { attempts = [], stored } = run ?? {};
  const records =
    stored?.plan.steps.length === 1
      ? attempts.at(0)
      : attempts.find(({ step }) => taskKey(step.id) === task || step.name === task);
  return run && records ? { run, records } : null;
}

/** runner/pipeline/ports.py writes the properties that tell what it put into each. */
function twinsOf({ artifact, name }: IForeignPort, all: IForeignPort[], work: IWork): Item[] {
  const { format, sha256, source_name: source, files } = artifact.properties;
  const made = work.run.artifacts(work.records);
  if (format === 'ipynb') {
    return [work.run.notebook() ?? []].flat();
  }
  if (artifact.type === METRICS_TYPE) {
    return made.metrics ? [made.metrics] : [];
  }
  if (!files) {
    return made.withHash(sha256).filter(one => one.name === source);
  }
  const taken = new Set(all.map(other => other.artifact.properties.source_name));
  const rest = [...made].filter(one => one.sha256 !== null && !taken.has(one.name));
  const inFolder = rest.filter(one => one.name.replace(/\W/g, '_').startsWith(`${name}_`));
  const isModel = artifact.type === 'system.Model';
  return inFolder.length ? inFolder : rest.filter(({ kind }) => (kind === 'model') === isModel);
}
