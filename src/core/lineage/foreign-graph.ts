/** What ML Metadata holds of one run, as items. */

import type { Item, ItemRun } from '../../contract/artifacts';
import type { RunState } from '../../contract/runs';
import { groupBy } from '../group-by';
import { LOG_PORT } from '../pipelines/foreign-steps';
import {
  type IMetadataArtifact,
  type IMetadataExecution,
  type IRunMetadata,
  METRICS_TYPE,
  userMetadata
} from '../pipelines/metadata';
import { fromExecution, settle } from '../pipelines/task-progress';
import { ids } from './ids';
import { item, kindOfForeign } from './items';

export interface IForeignRun {
  id: string;
  name: string;
  time: number;
  state: RunState;
}

export interface IForeignPort {
  artifact: IMetadataArtifact;
  name: string;
}

export interface IForeignExecution {
  record: IMetadataExecution;
  inputs: IForeignPort[];
  outputs: IForeignPort[];
}

/** Its steps in the order in which they began. Loops and conditions are no steps, nor are logs artifacts. */
export function stepsOf({ executions, events, artifacts }: IRunMetadata): IForeignExecution[] {
  const byExecution = groupBy(events, ({ execution }) => execution);
  const byId = new Map(artifacts.map(artifact => [artifact.id, artifact]));
  const side = (execution: string, wanted: string) =>
    (byExecution.get(execution) ?? []).flatMap(({ artifact: id, direction, port: name }) => {
      const artifact = direction === wanted && name !== LOG_PORT && byId.get(id);
      return artifact ? { artifact, name } : [];
    });
  return executions
    .filter(({ type }) => type !== 'system.DAGExecution')
    .map(record => ({
      record,
      inputs: side(record.id, 'input'),
      outputs: side(record.id, 'output')
    }));
}

export function isImporter({ type }: IMetadataExecution): boolean {
  return type.startsWith('system.Importer');
}

export function executionItem(run: IForeignRun, record: IMetadataExecution): Item {
  const { state, finished } = fromExecution(record);
  return item({
    id: ids.foreign('execution', record.id),
    kind: 'execution',
    name: stepName(record),
    run: about(run),
    step: stepName(record),
    time: record.created,
    state: state && settle(state, finished, run.state, null)
  });
}

/** `maker` is null where the run only read it. */
export function artifactItem(
  run: IForeignRun,
  maker: IMetadataExecution | null,
  { artifact, name }: IForeignPort
): Item {
  const numbers = Object.entries(artifact.type === METRICS_TYPE ? userMetadata(artifact) : {});
  const imported = maker && isImporter(maker) && /([^/?]+)\/*(\?.*)?$/.exec(artifact.uri)?.[1];
  return item({
    id: ids.foreign('artifact', artifact.id),
    kind: kindOfForeign(artifact.type),
    name: imported || name || artifact.name || artifact.id,
    run: about(run),
    step: maker && stepName(maker),
    time: artifact.created,
    type: artifact.type,
    uri: artifact.uri || null,
    metrics: Object.fromEntries(
      numbers.filter((entry): entry is [string, number] => Number.isFinite(entry[1]))
    )
  });
}

function about({ id, name, time }: IForeignRun): ItemRun {
  return { id, name, isForeign: true, source: null, place: null, created: time, parameters: {} };
}

function stepName({ properties, name }: IMetadataExecution): string {
  return String(properties.display_name || properties.task_name || name);
}
