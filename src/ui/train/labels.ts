import type { TranslationBundle } from '@jupyterlab/translation';
import type { Gang, WorkloadKind } from '../../contract/training';

export function kindLabel(trans: TranslationBundle, kind: WorkloadKind): string {
  return {
    pytorchjob: 'PyTorchJob',
    tfjob: 'TFJob',
    trainjob: 'TrainJob',
    job: trans.__('Indexed Job')
  }[kind];
}

export function nodesLabel(trans: TranslationBundle, nodes: number): string {
  return trans._n('%1 node', '%1 nodes', nodes);
}

export function ranksLabel(trans: TranslationBundle, { nodes, processes, spawns }: Gang): string {
  return spawns
    ? trans.__('%1, where the code starts its own processes', nodesLabel(trans, nodes))
    : trans.__(
        '%1 × %2 = %3',
        nodesLabel(trans, nodes),
        trans._n('%1 process', '%1 processes', processes),
        trans._n('%1 rank', '%1 ranks', nodes * processes)
      );
}
