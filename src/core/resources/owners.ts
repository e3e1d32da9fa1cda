import type { KubernetesObject } from '@kubernetes/client-node';
import { type Owner, PlainKind } from '../../contract/resources';
import { LABELS } from '../kubernetes/names';
import { RUN_LABEL } from '../pipelines/sighting';
import { NAME_LABEL } from '../servers/kind';
import { SERVICE_LABEL } from '../serving/kind';
import { EXPERIMENT_LABEL } from '../tuning/katib';
import { KINDS } from '../workloads/kinds';
import { JOBSET_NAME_LABEL } from '../workloads/trainjob';
import { RUN_NAME } from './slim';

export const WORKFLOW_LABEL = 'workflows.argoproj.io/workflow';
/** Their controllers would undo what was done to the objects below them. */
const MANAGED = {
  [EXPERIMENT_LABEL]: 'Experiment',
  [SERVICE_LABEL]: 'InferenceService'
};
const STOPPABLE: Record<string, Owner['kind']> = {
  ...Object.fromEntries(Object.values(KINDS).map(({ title, id }) => [title, id])),
  Notebook: 'notebook',
  Deployment: 'deployment',
  StatefulSet: 'statefulset',
  Pod: 'pod'
};

/** Gives the object of this kind and name, where it is known. */
export type Find = (kind: string, name: string) => KubernetesObject | undefined;

/** The outermost thing that a pod or a workload belongs to. `title` is the object's own kind. */
export function ownerOf(title: string, { metadata = {} }: KubernetesObject, find: Find): Owner {
  const { labels = {}, name = '' } = metadata;
  if (labels[LABELS.run]) {
    const own = Object.values(KINDS).flatMap(kind => {
      const [[label]] = Object.entries(kind.podLabels(''));
      const job = title === kind.title ? name : labels[label];
      return job && find(kind.title, job) ? { kind: kind.id, name: job } : [];
    });
    return { kind: 'run', title: 'Run', name: labels[LABELS.run], job: own.at(0) };
  }
  if (labels[RUN_LABEL]) {
    const workflow =
      title === 'Workflow' ? metadata : find('Workflow', labels[WORKFLOW_LABEL] ?? '')?.metadata;
    // A run that a schedule started has no name on its Workflow.
    const label = workflow?.annotations?.[RUN_NAME] || workflow?.name;
    return { kind: 'pipeline-run', title: 'Pipeline run', name: labels[RUN_LABEL], label };
  }
  const [label, manager] = Object.entries(MANAGED).find(([key]) => labels[key]) ?? [];
  if (label && manager) {
    return { kind: 'other', title: manager, name: labels[label] };
  }
  const parent = parentOf(metadata, find);
  if (!parent) {
    return { kind: Object.hasOwn(STOPPABLE, title) ? STOPPABLE[title] : 'other', title, name };
  }
  const above = find(parent.kind, parent.name) ?? { metadata: { name: parent.name } };
  // Each parent is found only once, so references that form a ring come to an end.
  return ownerOf(parent.kind, above, (kind, other) =>
    kind === parent.kind && other === parent.name ? undefined : find(kind, other)
  );
}

export function plainKindOf({ kind, title }: Owner): PlainKind | undefined {
  const isManaged = kind === 'other' && Object.values(MANAGED).includes(title);
  return PlainKind.safeParse(isManaged ? title.toLowerCase() : kind).data;
}

function parentOf(
  { labels = {}, ownerReferences = [] }: NonNullable<KubernetesObject['metadata']>,
  find: Find
): { kind: string; name: string } | undefined {
  const parent = ownerReferences.find(({ controller }) => controller);
  // A Deployment names its ReplicaSets after itself and this hash.
  const hash = `-${labels['pod-template-hash']}`;
  if (parent?.kind === 'ReplicaSet' && parent.name.endsWith(hash)) {
    return { kind: 'Deployment', name: parent.name.slice(0, -hash.length) };
  }
  const jobSet = labels[JOBSET_NAME_LABEL];
  if (jobSet) {
    return { kind: find('TrainJob', jobSet) ? 'TrainJob' : 'JobSet', name: jobSet };
  }
  if (labels[NAME_LABEL]) {
    return { kind: 'Notebook', name: labels[NAME_LABEL] };
  }
  // A scheduled job is a holder of its own: its CronJob holds nothing.
  return parent?.kind === 'CronJob' || parent?.kind === 'Node' ? undefined : parent;
}
