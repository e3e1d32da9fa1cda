import type { V1Container, V1PodSpec } from '@kubernetes/client-node';
import { ONE, peak, sum, times } from '../../src/core/room/amounts';
import { objectsCharge, podCharge } from '../../src/core/room/charges';
import type { IDemand, IScalable } from '../../src/core/room/demand';
import { sizePod } from '../../src/core/room/pod-cost';
import { IMAGES } from './cluster';
import { fc } from './properties';

/** The name of a PriorityClass, and of a RuntimeClass with `OVERHEAD`, that a test provides. */
type ClassName = string;
export const OVERHEAD = { cpu: '50m', memory: '10Mi' };
export const JOBS_IN_SCENARIO = 5;

/** A namespace, and jobs that come to it one after another. */
export interface IScenario {
  holders: { spec: V1PodSpec; hasEnded: boolean }[];
  limitRanges: object[];
  quotas: object[];
  jobs: IScalable[];
}

/** Ascending, with neighbours that only exact arithmetic and Kubernetes' rounding tell apart. */
const LADDERS: Record<string, string[]> = {
  cpu: ['0', '0.0001', '100m', '0.1', '100001u', '0.2', '3e-1', '700m', '1', '1100m', '2'],
  memory: ['0', '64Mi', '0.1Gi', '128e6', '128Mi', '131072Ki', '0.5G', '1G', '1Gi', '1073741825'],
  'ephemeral-storage': ['1M', '1Mi', '1G', '1.5Gi']
};
const GPUS = ['nvidia.com/gpu', 'nvidia.com/mig-1g.5gb', 'amd.com/gpu'];
const SCOPED_KEYS = [
  ...['pods', 'count/pods', 'cpu', 'memory'],
  ...['requests.cpu', 'requests.memory', 'limits.cpu', 'limits.memory'],
  ...['requests.nvidia.com/gpu', 'limits.nvidia.com/gpu', 'nvidia.com/gpu', 'count/secrets'],
  ...GPUS.map(gpu => `requests.${gpu}`)
];
const KEYS = [
  ...SCOPED_KEYS,
  ...['ephemeral-storage', 'requests.ephemeral-storage', 'limits.ephemeral-storage'],
  ...['hugepages-2Mi', 'requests.hugepages-2Mi'],
  ...['services', 'count/services', 'secrets', 'count/jobs.batch']
];

const upTo = (max: number, min = 0) => fc.integer({ min, max });
const chance = (percent: number) => upTo(99).map(roll => roll < percent);
const sometimes = <T>(percent: number, value: fc.Arbitrary<T>) =>
  fc.tuple(chance(percent), value).map(([is, it]) => (is ? it : undefined));
const defined = <T>(fields: Record<string, T | undefined>) =>
  Object.fromEntries(Object.entries(fields).filter(([, it]) => it !== undefined)) as Record<
    string,
    T
  >;
const rungs = (resource: string, count: number) =>
  fc
    .array(upTo(LADDERS[resource].length - 1), { minLength: count, maxLength: count })
    .map(indexes => indexes.sort((a, b) => a - b).map(index => LADDERS[resource][index]));

const size = (resource: string, percent: number) =>
  fc
    .tuple(rungs(resource, 2), chance(percent), chance(percent))
    .map(([[low, high], hasRequest, hasLimit]) => ({
      request: hasRequest ? low : undefined,
      limit: hasLimit ? high : undefined
    }));

const resources = (percent: number) =>
  fc
    .tuple(size('cpu', percent), size('memory', percent), size('ephemeral-storage', 30), chance(15))
    .map(([cpu, memory, disk, hasPages]) => ({
      requests: defined({
        cpu: cpu.request,
        memory: memory.request,
        'ephemeral-storage': disk.request
      }),
      limits: defined({
        cpu: cpu.limit,
        memory: memory.limit,
        'ephemeral-storage': disk.limit,
        'hugepages-2Mi': hasPages && memory.limit ? '4Mi' : undefined
      })
    }));

function pods(className: ClassName): fc.Arbitrary<V1PodSpec> {
  const term = { topologyKey: 'zone', labelSelector: {}, namespaces: ['other'] };
  const containers = (prefix: string, count: number, percent: number, sidecars: number) =>
    fc
      .array(fc.tuple(resources(percent), chance(sidecars)), { minLength: count, maxLength: count })
      .map(all =>
        all.map(([resources, isSidecar], index): V1Container => ({
          name: `${prefix}-${index}`,
          image: IMAGES.plain,
          resources,
          ...(isSidecar && { restartPolicy: 'Always' })
        }))
      );
  return fc
    .tuple(
      fc.constantFrom(0, 70, 95, 100, 100, 100, 100),
      fc.constantFrom(1, 1, 2),
      fc.constantFrom(0, 0, 1, 2, 3)
    )
    .chain(([percent, mains, inits]) =>
      fc.record({
        containers: containers('main', mains, percent, 0),
        initContainers: containers('init', inits, percent, 50),
        activeDeadlineSeconds: sometimes(30, fc.constant(3600)),
        priorityClassName: sometimes(30, fc.constant(className)),
        runtimeClassName: sometimes(15, fc.constant(className)),
        // Left to default its CPU request, Kubernetes adds before it rounds and refuses its own sum.
        resources: sometimes(
          5,
          fc.constantFrom(
            { requests: { cpu: '11' } },
            { requests: { cpu: '11' }, limits: { cpu: '11', memory: '6Gi' } }
          )
        ),
        affinity: sometimes(
          15,
          fc.constant({
            podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] }
          })
        )
      })
    )
    .map(spec => ({
      ...spec,
      overhead: spec.runtimeClassName ? OVERHEAD : undefined,
      // No scheduler has this name, so the pods are charged and never run.
      schedulerName: 'nobody',
      automountServiceAccountToken: false
    }));
}

function withGpus(spec: V1PodSpec, resource: string, gpus: number): V1PodSpec {
  const [first, ...others] = spec.containers;
  const limits = { ...first.resources?.limits, ...(gpus > 0 && { [resource]: String(gpus) }) };
  return {
    ...spec,
    containers: [{ ...first, resources: { ...first.resources, limits } }, ...others]
  };
}

function jobs(className: ClassName, gpu: string): fc.Arbitrary<IScalable> {
  return fc
    .record({
      size: fc.record({ nodes: upTo(4, 1), gpus: fc.constantFrom(0, 1, 2, 4) }),
      worker: pods(className),
      leader: sometimes(30, pods(className)),
      server: sometimes(15, pods(className)),
      objects: fc.constantFrom(
        (): IDemand['objects'] => ({}),
        () => ({ 'jobs.batch': 1, secrets: 1 }),
        (nodes: number) => ({ services: nodes })
      )
    })
    .map(({ size, worker, leader = worker, server, objects }) => ({
      size,
      fewestNodes: server ? Math.min(2, size.nodes) : 1,
      at: ({ nodes, gpus }) => ({
        pods: [
          { template: { spec: withGpus(leader, gpu, gpus) }, count: 1 },
          { template: { spec: withGpus(worker, gpu, gpus) }, count: nodes - 1 },
          ...(server ? [{ template: { spec: server }, count: 1 }] : [])
        ],
        objects: objects(nodes)
      })
    }));
}

/** One resource to each, since Kubernetes leaves open which of two defaults wins. */
function limitRange(resource: string): fc.Arbitrary<object> {
  const ladder = LADDERS[resource];
  const one = (amount: string | undefined) => amount && { [resource]: amount };
  const container = fc
    .tuple(
      rungs(resource, 3),
      fc.array(chance(50), { minLength: 4, maxLength: 4 }),
      upTo(2, 1),
      chance(25)
    )
    .map(([[low, middle, high], has, fromTop, hasMin]) => ({
      type: 'Container',
      min: one(hasMin ? ladder[Math.min(ladder.indexOf(low), 2)] : undefined),
      defaultRequest: one(has[0] ? middle : undefined),
      default: one(has[1] ? high : undefined),
      max: one(has[2] ? ladder[Math.max(ladder.indexOf(high), ladder.length - fromTop)] : undefined)
    }));
  const ratio = fc
    .tuple(fc.constantFrom('Container', 'Pod'), fc.constantFrom('1', '1.1', '2', '7', '10', '11'))
    .map(([type, most]) => ({ type, maxLimitRequestRatio: one(most) }));
  const pod = fc.tuple(fc.constantFrom('min', 'max'), upTo(2)).map(([side, step]) => ({
    type: 'Pod',
    [side]: one(side === 'min' ? ladder[step + 1] : ladder.at(-1 - step))
  }));
  return fc
    .oneof({ arbitrary: container, weight: 4 }, ratio, pod)
    .map(item => ({ limits: [item] }));
}

function scopes(className: ClassName) {
  const priority = fc
    .tuple(
      fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist'),
      fc.constantFrom(className, 'other')
    )
    .map(([operator, value]) => ({
      scopeName: 'PriorityClass',
      operator,
      values: operator.endsWith('In') ? [value] : undefined
    }));
  return fc
    .tuple(
      sometimes(20, fc.constantFrom('Terminating', 'NotTerminating')),
      sometimes(15, fc.constantFrom('BestEffort', 'NotBestEffort')),
      sometimes(6, fc.constant('CrossNamespacePodAffinity')),
      sometimes(20, priority),
      chance(50)
    )
    .map(([deadline, effort, affinity, priority, asSelector]) => {
      const names = [deadline, effort, affinity].filter(name => name !== undefined);
      const matchExpressions = [
        ...(asSelector ? names : []).map(scopeName => ({ scopeName, operator: 'Exists' })),
        ...(priority ? [priority] : [])
      ];
      return {
        keys: effort === 'BestEffort' ? ['pods'] : names.length || priority ? SCOPED_KEYS : KEYS,
        scopes: asSelector ? undefined : names,
        scopeSelector: matchExpressions.length ? { matchExpressions } : undefined
      };
    });
}

/** Its limits lie at, just under or just over what the largest job takes, or the first few together. */
function quota(className: ClassName, all: IScalable[]): fc.Arbitrary<object> {
  const needs = all.map(job => {
    const { pods, objects } = job.at(job.size);
    const charges = pods.map(({ template, count }) =>
      times(podCharge(sizePod(template.spec!)), count)
    );
    return sum(objectsCharge(objects), ...charges);
  });
  return scopes(className).chain(({ keys, ...scoped }) =>
    fc
      .array(
        fc.tuple(
          fc.constantFrom(...keys),
          fc.constantFrom(0, 0, 0, 1, 2, 3),
          fc.constantFrom(-1n, 0n, 0n, 1n)
        ),
        {
          minLength: 2,
          maxLength: 3
        }
      )
      .map(limits => {
        const hard = limits.map(([key, jobs, offset]) => {
          const step = /cpu|memory|storage/.test(key) ? 1n : ONE;
          const amount =
            ((jobs ? sum(...needs.slice(0, jobs)) : peak(...needs))[key] ?? 0n) + offset * step;
          return [key, `${amount > 0n ? amount : 0n}${jobs === 1 ? 'e-3' : 'm'}`];
        });
        return { ...scoped, hard: Object.fromEntries(hard) };
      })
  );
}

export function scenarios(className: ClassName): fc.Arbitrary<IScenario> {
  const length = { minLength: JOBS_IN_SCENARIO, maxLength: JOBS_IN_SCENARIO };
  return fc.constantFrom(GPUS[0], ...GPUS).chain(gpu =>
    fc.array(jobs(className, gpu), length).chain(jobs =>
      fc.record({
        jobs: fc.constant(jobs),
        quotas: fc.array(quota(className, jobs), { minLength: 1, maxLength: 2 }),
        holders: fc.array(
          fc
            .tuple(pods(className), upTo(3), chance(25))
            .map(([spec, gpus, hasEnded]) => ({ spec: withGpus(spec, gpu, gpus), hasEnded })),
          { maxLength: 2 }
        ),
        limitRanges: fc
          .tuple(
            sometimes(25, limitRange('cpu')),
            sometimes(25, limitRange('memory')),
            sometimes(8, limitRange('ephemeral-storage')),
            sometimes(
              8,
              fc
                .constantFrom('min', 'max')
                .map(side => ({ limits: [{ type: 'Pod', [side]: { [gpu]: '2' } }] }))
            )
          )
          .map(ranges => ranges.filter(range => range !== undefined))
      })
    )
  );
}
