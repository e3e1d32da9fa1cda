import type { KubernetesObject } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { ownerOf, plainKindOf } from './owners';
import { slimMetadata } from './slim';

const object = (name: string, parent?: string, labels = {}): KubernetesObject => {
  const [kind, above] = parent?.split('/') ?? [];
  const ownerReferences = parent
    ? [{ kind, name: above, controller: true, apiVersion: '', uid: '' }]
    : [];
  return { metadata: { name, labels, ownerReferences } };
};
const KNOWN: Record<string, KubernetesObject> = {
  'Job/mpi-launcher': object('mpi-launcher', 'MPIJob/mpi'),
  'Job/nightly-1': object('nightly-1', 'CronJob/nightly'),
  'Job/fit-1': object('fit-1'),
  'TrainJob/llm': object('llm'),
  'Deployment/board': object('board', 'Tensorboard/board'),
  'Job/tune-x7': object('tune-x7', 'Trial/tune-x7'),
  'Trial/tune-x7': object('tune-x7', 'Experiment/tune', {
    'katib.kubeflow.org/experiment': 'tune'
  }),
  'Workflow/by-hand': {
    metadata: slimMetadata({
      name: 'by-hand',
      annotations: { 'pipelines.kubeflow.org/run_name': 'Nightly refit' }
    })
  },
  'Workflow/scheduled': object('scheduled'),
  'Job/a': object('a', 'Job/b'),
  'Job/b': object('b', 'Job/a')
};
const owner = (parent?: string, labels = {}) =>
  ownerOf('Pod', object('p', parent, labels), (kind, name) => KNOWN[`${kind}/${name}`]);

test.for<[string | undefined, object, string]>([
  [undefined, {}, 'pod p'],
  ['PyTorchJob/bert', {}, 'pytorchjob bert'],
  ['Job/mpi-launcher', {}, 'mpijob mpi'],
  ['Job/nightly-1', {}, 'job nightly-1'],
  ['Job/llm-node-0', { 'jobset.sigs.k8s.io/jobset-name': 'llm' }, 'trainjob llm'],
  ['StatefulSet/lab', { 'notebook-name': 'lab' }, 'notebook lab'],
  ['ReplicaSet/web-5d8', { 'pod-template-hash': '5d8' }, 'deployment web'],
  ['Workflow/w', { 'pipeline/runid': 'abc' }, 'pipeline-run abc'],
  // Their controllers would start again what was stopped.
  ['ReplicaSet/board-5d8', { 'pod-template-hash': '5d8' }, 'other board'],
  ['ReplicaSet/iris-5d8', { 'serving.kserve.io/inferenceservice': 'iris' }, 'other iris'],
  ['Job/tune-x7', {}, 'other tune'],
  ['constructor/x', {}, 'other x'],
  ['Job/a', {}, 'job a']
])('a pod below %s with %j belongs to %s', ([parent, labels, expected]) => {
  const { kind, name } = owner(parent, labels);
  expect(`${kind} ${name}`).toBe(expected);
});

test("a run's pod also names its job, for those who do not have the run", () => {
  expect(owner('Job/fit-1', { 'slipway/run': 'fit', 'job-name': 'fit-1' })).toMatchObject({
    kind: 'run',
    name: 'fit',
    job: { kind: 'job', name: 'fit-1' }
  });
});

test.for([
  ['by-hand', 'Nightly refit'],
  ['scheduled', 'scheduled'],
  ['unreadable', undefined]
])('a pipeline run with the Workflow %s is shown as %s', ([workflow, label]) => {
  const labels = { 'pipeline/runid': 'abc', 'workflows.argoproj.io/workflow': workflow };
  expect(owner(`Workflow/${workflow}`, labels)).toEqual({
    kind: 'pipeline-run',
    title: 'Pipeline run',
    name: 'abc',
    label
  });
});

test.each([
  [{ kind: 'other', title: 'Experiment' }, 'experiment'],
  [{ kind: 'other', title: 'InferenceService' }, 'inferenceservice'],
  [{ kind: 'other', title: 'DaemonSet' }, undefined],
  [{ kind: 'notebook', title: 'Notebook' }, 'notebook'],
  [{ kind: 'job', title: 'Job' }, undefined]
] as const)('%o is stopped as %s', (owner, kind) => {
  expect(plainKindOf({ ...owner, name: 'a' })).toBe(kind);
});
