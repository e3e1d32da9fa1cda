/** The steps of any run of Pipelines: the tasks of its IR, matched with what ML Metadata recorded. */

import type { PipelineStep } from '../../contract/pipelines';
import type { RunState } from '../../contract/runs';
import { groupBy } from '../group-by';
import { type IKfpIr, type IKfpRun, timeOf } from './api';
import { type IMetadataExecution, type IRunMetadata, METRICS_TYPE, userMetadata } from './metadata';
import { fromExecution, fromNodes, settle } from './task-progress';
import { leavesOf, recordedLeaves } from './task-tree';
import { asTyped } from './typed-values';

export const LOG_PORT = 'executor-logs';

export interface IForeignStep extends PipelineStep {
  /** Its task's key in the IR. */
  key: string;
  /** Where Pipelines stored its log. */
  logUri: string | null;
}

/** `metadata` is null where it cannot be read; states then come from Argo's nodes. */
export function foreignSteps(
  run: IKfpRun,
  state: RunState,
  ir: IKfpIr,
  metadata: IRunMetadata | null
): IForeignStep[] {
  const executions = metadata?.executions ?? [];
  const leaves = ir.root ? leavesOf(ir, executions) : recordedLeaves(executions);
  const nodes = groupBy(run.run_details?.task_details ?? [], node => node.display_name);
  const sameKey = groupBy(leaves, leaf => leaf.key);
  const portsOf = metadata && portReader(metadata);
  const stopped = timeOf(run.state_history?.findLast(at => at.state === 'CANCELING')?.update_time);

  return leaves.map(({ id, key, name, after, execution, isLeftOut }) => {
    // Argo's nodes carry only the task's key, which loops and nested pipelines repeat.
    const isAlone = sameKey.get(key)!.length === 1;
    const [own, driver] = [key, `${key}-driver`].map(node => (isAlone && nodes.get(node)) || []);
    const seen = execution
      ? fromExecution(execution)
      : isLeftOut
        ? { state: 'skipped' as const, started: null, finished: null }
        : metadata || isAlone
          ? fromNodes(metadata ? [] : own, driver)
          : { state: null, started: null, finished: null };
    // A killed pod cannot record its end.
    const died = execution?.state === 'RUNNING' && own.length === 1 && own[0].state === 'FAILED';
    const last = died ? fromNodes(own, []) : seen;
    const pod = execution?.properties.pod_name;
    return {
      id,
      key,
      name,
      after,
      ...last,
      state: last.state && settle(last.state, last.finished, state, stopped),
      pod: typeof pod === 'string' && pod ? pod : null,
      ...(portsOf?.(execution) ?? { inputs: null, outputs: null, metrics: null, logUri: null })
    };
  });
}

/** A name that several steps use becomes `step/name`. */
export function metricsOfRun(steps: PipelineStep[]): Record<string, number> {
  const all = steps.flatMap(({ id, metrics }) =>
    Object.entries(metrics ?? {}).map(([name, value]) => ({ id, name, value }))
  );
  const byName = groupBy(all, ({ name }) => name);
  return Object.fromEntries(
    all.map(({ id, name, value }) => [byName.get(name)!.length > 1 ? `${id}/${name}` : name, value])
  );
}

function portReader({ events, artifacts }: IRunMetadata) {
  const byExecution = groupBy(events, ({ execution }) => execution);
  const byId = new Map(artifacts.map(artifact => [artifact.id, artifact]));
  return (execution: IMetadataExecution | undefined) => {
    const side = (direction: 'input' | 'output') => {
      const values = execution?.properties[`${direction}s`];
      const parameters = Object.entries(typeof values === 'object' ? (values ?? {}) : {});
      const all = (byExecution.get(execution?.id ?? '') ?? []).flatMap(event => {
        const artifact = event.direction === direction && byId.get(event.artifact);
        return artifact
          ? [
              {
                id: artifact.id,
                name: event.port,
                type: artifact.type,
                uri: artifact.uri,
                metadata: userMetadata(artifact)
              }
            ]
          : [];
      });
      return {
        parameters: Object.fromEntries(parameters.map(([name, value]) => [name, asTyped(value)])),
        artifacts: all.sort((a, b) => a.name.localeCompare(b.name) || Number(a.id) - Number(b.id))
      };
    };
    const { parameters, artifacts: made } = side('output');
    const numbers = made
      .flatMap(({ type, metadata }) => (type === METRICS_TYPE ? Object.entries(metadata) : []))
      .filter((entry): entry is [string, number] => Number.isFinite(entry[1]));
    return {
      inputs: side('input'),
      outputs: { parameters, artifacts: made.filter(({ name }) => name !== LOG_PORT) },
      metrics: Object.fromEntries(numbers),
      logUri: made.findLast(({ name }) => name === LOG_PORT)?.uri ?? null
    };
  };
}
