import type { V1LimitRange, V1ObjectMeta, V1Pod, V1ResourceQuota } from '@kubernetes/client-node';
import { describe, expect, test } from 'vitest';
import { jobOf } from '../../../tests/support/room';
import type { IScalable } from './demand';
import { doubtsAbout } from './doubts';
import { type IPlace, judgeRoom } from './room';

const ONE = { nodes: 1, gpus: 0 };
const GPUS = 'requests.nvidia.com/gpu';
type Sizes = Record<string, string>;

function quota(hard: Sizes, used: Sizes = {}, spec = {}): V1ResourceQuota {
  const none = Object.fromEntries(Object.keys(hard).map(key => [key, '0']));
  return {
    metadata: { name: 'team' },
    spec: { hard, ...spec },
    status: { hard, used: { ...none, ...used } }
  };
}
const range = (item: object): V1LimitRange => ({
  metadata: { name: 'sizes' },
  spec: { limits: [{ type: 'Container', ...item }] }
});
const place = (facts: Partial<IPlace>): IPlace => ({
  namespace: 'team',
  quotas: [],
  limitRanges: [],
  nodes: null,
  ...facts
});
const judge = (job: IScalable, facts: Partial<IPlace>, pods: V1Pod[] = []) =>
  judgeRoom(job, place(facts), pods);
const sized = (requests: Sizes, limits: Sizes = {}, nodes = 1) =>
  jobOf({ nodes, gpus: 0 }, {}, { resources: { requests, limits } });
const holder = (gpus: number, metadata: V1ObjectMeta, phase = 'Running'): V1Pod => ({
  metadata,
  spec: jobOf(ONE).at({ nodes: 1, gpus }).pods[0].template.spec,
  status: { phase }
});
const ownedBy = (kind: string, name: string) => ({
  ownerReferences: [{ apiVersion: 'v1', uid: '1', controller: true, kind, name }]
});

describe('a quota', () => {
  test('takes a job that fills it exactly, and not a thousandth more', () => {
    const job = sized({ cpu: '0.1' }, {}, 3);
    expect(judge(job, { quotas: [quota({ cpu: '1' }, { cpu: '700m' })] }).verdict).toBe('fits');
    expect(judge(job, { quotas: [quota({ cpu: '1' }, { cpu: '701m' })] })).toEqual({
      verdict: 'busy',
      message:
        'Needs 0.3 CPUs; 0.299 of 1 are free in quota "team". The largest size that fits now is 2 nodes.',
      largest: { nodes: 2, gpus: 0 }
    });
  });

  test('that can never take the job comes before one that is busy', () => {
    const quotas = [quota({ [GPUS]: '4' }, { [GPUS]: '4' }), quota({ memory: '48Gi' })];
    const job = jobOf({ nodes: 2, gpus: 1 }, {}, { resources: { requests: { memory: '28G' } } });
    expect(judge(job, { quotas })).toEqual({
      verdict: 'never',
      message:
        'Needs 56 GB of memory; quota "team" allows 51.54 GB. Ask for less, or ask an admin to raise it.',
      largest: null
    });
  });

  test('counts a GPU only as a request, and names one of another kind', () => {
    const job = jobOf({ nodes: 1, gpus: 1 }, {}, { gpuResource: 'amd.com/gpu' });
    const inert = quota({ 'amd.com/gpu': '0', 'limits.amd.com/gpu': '0', [GPUS]: '0' });
    expect(judge(job, { quotas: [inert] }).verdict).toBe('fits');
    expect(judge(job, { quotas: [quota({ 'requests.amd.com/gpu': '0' })] }).message).toBe(
      'Needs 1 GPU (amd.com/gpu); quota "team" allows none. Ask an admin to raise it.'
    );
  });

  test('that is overdrawn bars only what asks for more of it', () => {
    const quotas = [quota({ [GPUS]: '1' }, { [GPUS]: '3' })];
    expect(judge(jobOf(ONE), { quotas }).verdict).toBe('fits');
    expect(judge(jobOf({ nodes: 1, gpus: 1 }), { quotas }).message).toContain('0 of 1 are free');
  });

  test('counts other objects, unless it has a scope', () => {
    const job = jobOf(ONE, {}, { objects: { 'jobs.batch': 1 } });
    const full = { 'count/jobs.batch': '5' };
    expect(judge(job, { quotas: [quota(full, full)] }).message).toBe(
      'Needs 1 Job; 0 of 5 are free in quota "team". Delete those that are no longer needed.'
    );
    const scoped = quota(full, full, { scopes: ['BestEffort'] });
    expect(judge(job, { quotas: [scoped] }).verdict).toBe('fits');
  });

  test('of a priority class covers the pods that get it by default', () => {
    const matchExpressions = [{ scopeName: 'PriorityClass', operator: 'In', values: ['low'] }];
    const quotas = [quota({ pods: '0' }, {}, { scopeSelector: { matchExpressions } })];
    expect(judge(jobOf(ONE), { quotas }).verdict).toBe('fits');
    expect(judge(jobOf(ONE), { quotas, defaultPriority: 'low' }).verdict).toBe('never');
  });

  test('that demands sizes says which, and of which container', () => {
    const quotas = [quota({ cpu: '8', 'limits.cpu': '8', 'limits.memory': '8Gi' })];
    expect(judge(jobOf(ONE), { quotas }).message).toBe(
      'Quota "team" demands a CPU request and limit and a memory limit, and this step has none. Set CPU and memory, or choose a profile.'
    );
    const resources = { limits: { cpu: '1', memory: '1Gi' } };
    const job = jobOf(ONE, { initContainers: [{ name: 'init-pytorch' }] }, { resources });
    expect(judge(job, { quotas }).message).toContain(
      'container "init-pytorch", which the operator adds,'
    );
    const limitRanges = [range({ default: resources.limits, defaultRequest: resources.limits })];
    expect(judge(job, { quotas, limitRanges }).verdict).toBe('fits');
  });

  test('is charged the peak of init containers and the sidecars before them, plus overhead', () => {
    const init = (cpu: string, restartPolicy?: string) => ({
      name: 'init',
      restartPolicy,
      resources: { requests: { cpu } }
    });
    const spec = {
      initContainers: [init('1', 'Always'), init('4'), init('2', 'Always')],
      overhead: { cpu: '250m' }
    };
    const needs = (cpu: string) =>
      judge(jobOf(ONE, spec, { resources: { requests: { cpu } } }), {
        quotas: [quota({ cpu: '1' })]
      }).message;
    expect(needs('1')).toContain('Needs 5.25 CPUs;');
    expect(needs('3')).toContain('Needs 6.25 CPUs;');
  });
});

describe('holders', () => {
  const named = (...pods: V1Pod[]) =>
    judge(
      jobOf({ nodes: 1, gpus: 1 }),
      { quotas: [quota({ [GPUS]: '20' }, { [GPUS]: '20' })] },
      pods
    ).message;

  test.for<[V1ObjectMeta, string]>([
    [{ labels: { 'slipway/run': 'resnet-7', 'training.kubeflow.org/job-name': 'x' } }, 'resnet-7'],
    [{ labels: { 'training.kubeflow.org/job-name': 'bert' } }, 'bert'],
    [
      { labels: { 'jobset.sigs.k8s.io/jobset-name': 'llama' }, ...ownedBy('Job', 'llama-node-0') },
      'llama'
    ],
    [
      { labels: { 'notebook-name': 'ada' }, ...ownedBy('StatefulSet', 'ada') },
      'notebook server ada'
    ],
    [
      { labels: { 'pipeline/runid': '7b81f77b', 'workflows.argoproj.io/workflow': 'refit-wwt6p' } },
      'pipeline run refit-wwt6p'
    ],
    [ownedBy('Job', 'etl'), 'etl'],
    [{ labels: { 'pod-template-hash': '5d9c' }, ...ownedBy('ReplicaSet', 'api-5d9c') }, 'api'],
    [{ name: 'debug' }, 'pod debug']
  ])('are named as the user knows them: %j', ([metadata, name]) => {
    expect(named(holder(1, metadata), holder(2, metadata))).toContain(`; ${name} holds 3.`);
  });

  test('come largest first and cut short, without those that ended or hold none', () => {
    const pods = [0, 1, 2, 3, 4, 10].map(gpus => holder(gpus, ownedBy('Job', `job-${gpus}`)));
    expect(named(...pods, holder(16, { name: 'done' }, 'Succeeded'))).toBe(
      'Needs 1 GPU; 0 of 20 are free; job-10 holds 10, job-4 holds 4, job-3 holds 3, 2 others hold 3.'
    );
  });
});

test.for<[object, IScalable, string]>([
  [
    { max: { memory: '1Gi' } },
    sized({}, { memory: '1025Mi' }),
    'Each container needs 1.001 GiB of memory; LimitRange "sizes" allows at most 1 GiB. Ask for less, or ask an admin to raise it.'
  ],
  [
    { min: { cpu: '500m' } },
    sized({ cpu: '0.1' }),
    'Each container asks for 0.1 CPUs; LimitRange "sizes" demands at least 0.5. Ask for more, or choose a larger profile.'
  ],
  [
    { maxLimitRequestRatio: { cpu: '2' } },
    sized({ cpu: '1' }, { cpu: '3' }),
    'Each container asks for 1 CPU with a limit of 3; LimitRange "sizes" allows a limit of at most 2 times the request. Raise the request or lower the limit.'
  ],
  [
    { default: { cpu: '1' } },
    sized({ cpu: '2' }),
    'Each container asks for 2 CPUs, but LimitRange "sizes" gives it a limit of 1. Set a CPU limit of at least 2.'
  ],
  [
    { type: 'Pod', max: { cpu: '4' } },
    sized({ cpu: '2' }),
    'Each pod has no CPU limit; LimitRange "sizes" demands one of at most 4. Set it, or choose a profile that does.'
  ]
])('a LimitRange with %j refuses for good', ([item, job, message]) => {
  expect(judge(job, { limitRanges: [range(item)] })).toEqual({
    verdict: 'never',
    message,
    largest: null
  });
});

test('an amount that is none is refused by name', () => {
  expect(() => judge(sized({ memory: '4 gigs' }), {})).toThrow(
    '"4 gigs" is not an amount of memory'
  );
});

test('what cannot be judged is said, and does not refuse', () => {
  const job = jobOf(ONE, { runtimeClassName: 'kata' });
  const facts = {
    quotas: [
      quota({ pods: '0' }, {}, { scopes: ['Future'] }),
      { ...quota({ pods: '1' }), status: {} }
    ],
    limitRanges: [range({ default: { cpu: '1' } }), range({ default: { cpu: '2' } })]
  };
  expect(judge(job, facts).verdict).toBe('fits');
  expect(doubtsAbout(job.at(ONE), place(facts))).toEqual([
    'quota "team", whose scope Slipway does not know',
    'what is used of quota "team", which is not counted yet',
    'which default sizes apply, as the LimitRanges disagree',
    'what the runtime class adds to each pod'
  ]);
  expect(doubtsAbout(sized({}, { cpu: '1' }).at(ONE), place({ ...facts, quotas: [] }))).toEqual([]);
});
