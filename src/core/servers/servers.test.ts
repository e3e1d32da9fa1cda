import { describe, expect, test } from 'vitest';
import { Profile } from '../../contract/profiles';
import { ServerOptions, ServerRequest } from '../../contract/servers';
import type { Volume } from '../../contract/volumes';
import { describeServer } from './describe';
import { blankDraft, cloneDraft } from './draft';
import type { NotebookObject } from './kind';
import { newClaimsOf, toNotebook } from './manifest';
import { readServerOptions } from './options';
import { firstProblem, serverProblems } from './problems';
import { computeOfServer } from './request';

const volume = (name: string, fields: Partial<Volume> = {}): Volume => ({
  name,
  phase: 'ready',
  reason: null,
  created: 0,
  size: '20Gi',
  growingTo: null,
  accessModes: ['ReadWriteOnce'],
  storageClass: 'fast',
  isBound: true,
  isShareable: false,
  isCopyable: false,
  users: [],
  ...fields
});
const usedBy = (name: string, isActive: boolean) => ({
  users: [{ kind: 'notebook' as const, title: 'Notebook', name, isActive }]
});
const podDefaults = [
  {
    metadata: { name: 'access-ml-pipeline' },
    spec: { desc: 'Pipelines', selector: { matchLabels: { 'access-pipelines': 'true' } } }
  }
];
const choices = {
  options: ServerOptions.parse({
    images: ['lab:1'],
    cpu: { max: 8 },
    memory: { min: '512Mi', max: '32Gi' },
    gpus: { max: 2 },
    volume: { max: '50Gi' },
    affinityGroups: [{ name: 'big', affinity: { nodeAffinity: {} } }],
    tolerationGroups: [{ name: 'spot', tolerations: [{ key: 'spot', operator: 'Exists' }] }]
  }),
  servers: ['lab'],
  volumes: [
    volume('home', usedBy('lab', true)),
    volume('parked', usedBy('old', false)),
    volume('free'),
    volume('shared', { ...usedBy('lab', true), accessModes: ['ReadWriteMany'], isShareable: true })
  ],
  configurations: [{ name: 'access-ml-pipeline', description: 'Pipelines' }]
};
const request = (changes: object = {}) =>
  ServerRequest.parse({ ...blankDraft(choices, []), name: 'new', ...changes });
const build = (asked: ServerRequest, original: NotebookObject | null = null) =>
  toNotebook({
    request: asked,
    compute: computeOfServer(asked, choices.options),
    namespace: 'team',
    podDefaults,
    serviceAccount: 'default-editor',
    original
  });

describe('the form', () => {
  const existing = (name: string) => ({ workspace: { source: 'existing', name } });
  test.each([
    [{}, undefined],
    [existing('free'), undefined],
    [existing('shared'), undefined],
    [{ name: 'My_Server' }, /^Name "My_Server".*lower-case letters, digits and hyphens/],
    [{ name: '1st' }, /a letter first/],
    [{ name: 'a'.repeat(51) }, /at most 50/],
    [{ name: 'lab' }, /a server "lab" already/],
    [{ image: 'no such' }, /not an image name/],
    [{ cpu: '' }, /^CPU is empty/],
    [{ cpu: '16', cpuLimit: '' }, /^CPU 16 is more than the admin allows; ask for at most 8/],
    [{ cpu: '2', cpuLimit: '1' }, /cpu limit 1 is below the request of 2/],
    [{ memory: '4GB' }, /write it as 4Gi/],
    [{ memory: '256Mi' }, /at least 512Mi/],
    [{ memoryLimit: '64Gi' }, /^The memory limit 64Gi is more/],
    [{ gpus: '1' }, /^GPUs need a vendor/],
    [{ gpus: '1.5', gpuVendor: 'amd.com/gpu' }, /not a count/],
    [{ gpus: '3', gpuVendor: 'amd.com/gpu' }, /at most 2/],
    [{ profile: 'huge' }, /no profile "huge"/],
    [{ affinityGroup: 'x' }, /no affinity group "x"; choose among big/],
    [{ configurations: ['x'] }, /no configuration "x"/],
    [{ workspace: { size: '5' } }, /only 5 bytes/],
    [{ workspace: { size: '1Ti' } }, /at most 50Gi/],
    [{ workspace: { name: 'free', size: '1Gi' } }, /a volume "free" already/],
    [existing('home'), /is ReadWriteOnce, and the server lab uses it/],
    [existing('parked'), /the stopped server old uses it/],
    [existing('gone'), /no volume "gone"/],
    [{ workspace: { source: 'move', name: 'home' } }, /the server lab uses it/],
    [{ cloneOf: 'lab', workspace: { source: 'move', name: 'home' } }, undefined],
    [{ workspace: { source: 'copy', from: 'home', size: '20Gi' } }, /makes no copies/],
    [{ dataVolumes: [{ size: '1Gi', path: '/home/jovyan/' }] }, /Two things are mounted/],
    [{ dataVolumes: [{ size: '1Gi', path: 'data' }] }, /not a mount path/],
    [{ dataVolumes: [{ size: '1Gi', name: 'new-workspace' }] }, /"new-workspace" already/]
  ])('%j', (changes, expected) => {
    const problem = firstProblem(serverProblems(request(changes), choices));
    expect(problem).toEqual(expected && expect.stringMatching(expected));
  });

  test("an admin's list and bounds hold for custom images and profiles", () => {
    const strict = { ...choices, options: { ...choices.options, customImage: false } };
    const profile = Profile.parse({ name: 'big', cpu: 40, memory: '8Gi' });
    expect(
      serverProblems(request({ image: 'x:1', profile: 'big' }), strict, { profile }).fields
    ).toEqual({
      image: expect.stringContaining("not in the admin's list"),
      profile: expect.stringContaining('CPU 40 is more')
    });
  });
});

test('a Notebook has all that the form asked for', () => {
  const asked = request({
    type: 'rstudio',
    cpu: '1',
    cpuLimit: '',
    memoryLimit: '2Gi',
    gpus: '2',
    gpuVendor: 'amd.com/gpu',
    dataVolumes: [{ size: '1Gi' }, { source: 'existing', name: 'shared' }],
    affinityGroup: 'big',
    tolerationGroup: 'spot',
    configurations: ['access-ml-pipeline'],
    language: 'fr'
  });
  const { metadata, spec } = build(asked);
  const pod = spec!.template!.spec!;
  expect(metadata!.labels).toEqual({ app: 'new', 'access-pipelines': 'true' });
  expect(metadata!.annotations).toEqual({
    'notebooks.kubeflow.org/server-type': 'group-two',
    'notebooks.kubeflow.org/http-rewrite-uri': '/',
    'notebooks.kubeflow.org/http-headers-request-set':
      '{"X-RStudio-Root-Path":"/notebook/team/new/"}'
  });
  expect(pod).toMatchObject({
    serviceAccountName: 'default-editor',
    affinity: { nodeAffinity: {} }
  });
  expect(pod.tolerations!.map(({ key }) => key)).toEqual(['amd.com/gpu', 'spot']);
  expect(pod.containers[0].name).toBe('new');
  expect(pod.containers[0].resources).toEqual({
    requests: { cpu: '1', memory: '1Gi', 'amd.com/gpu': '2' },
    limits: { memory: '2Gi', 'amd.com/gpu': '2' }
  });
  expect(pod.containers[0].env).toContainEqual({ name: 'KF_LANG', value: 'fr' });
  expect(pod.containers[0].volumeMounts!.map(({ mountPath }) => mountPath)).toEqual([
    '/home/jovyan',
    '/home/jovyan/vol-1',
    '/home/jovyan/vol-2',
    '/dev/shm'
  ]);
  expect(newClaimsOf(asked).map(claim => claim.metadata!.name)).toEqual([
    'new-workspace',
    'new-vol-1'
  ]);
});

describe('a clone', () => {
  const original: NotebookObject = {
    metadata: { name: 'lab', labels: { app: 'lab', 'access-pipelines': 'true', team: 'vision' } },
    spec: {
      template: {
        spec: {
          nodeSelector: { pool: 'cpu' },
          containers: [
            {
              name: 'lab',
              image: 'own:2',
              env: [{ name: 'TEAM', value: 'vision' }],
              resources: { requests: { cpu: '2', memory: '4Gi' } },
              volumeMounts: [
                { name: 'a', mountPath: '/home/jovyan' },
                { name: 'b', mountPath: '/data', subPath: 'raw', readOnly: true },
                { name: 'c', mountPath: '/keys' },
                { name: 'dshm', mountPath: '/dev/shm' }
              ]
            }
          ],
          volumes: [
            { name: 'a', persistentVolumeClaim: { claimName: 'home' } },
            { name: 'b', persistentVolumeClaim: { claimName: 'shared' } },
            { name: 'c', secret: { secretName: 'keys' } },
            { name: 'dshm', emptyDir: { medium: 'Memory' } }
          ]
        }
      }
    }
  };

  test('has a GPU and the same settings, and shares only what can be shared', () => {
    const draft = cloneDraft(original, choices, podDefaults, ['amd.com/gpu']);
    expect(firstProblem(serverProblems(draft, choices))).toBeUndefined();
    const { metadata, spec } = build(draft, original);
    const { containers, volumes, nodeSelector } = spec!.template!.spec!;
    expect(metadata!.labels).toEqual({
      app: 'lab-gpu',
      'access-pipelines': 'true',
      team: 'vision'
    });
    expect(nodeSelector).toBeUndefined();
    expect(containers[0]).toMatchObject({
      image: 'own:2',
      resources: { limits: { 'amd.com/gpu': '1' } }
    });
    expect(containers[0].env![0]).toEqual({ name: 'TEAM', value: 'vision' });
    expect(volumes!.map(one => one.persistentVolumeClaim?.claimName ?? one.name)).toEqual([
      'lab-gpu-workspace',
      'shared',
      'dshm',
      'c'
    ]);
    expect(containers[0].volumeMounts![1]).toMatchObject({ subPath: 'raw', readOnly: true });
  });

  test('copies a volume where the storage can', () => {
    const volumes = [volume('home', { ...usedBy('lab', true), isCopyable: true })];
    const [claim] = newClaimsOf(cloneDraft(original, { ...choices, volumes }, [], []));
    expect(claim.spec).toMatchObject({
      dataSource: { name: 'home' },
      storageClassName: 'fast',
      resources: { requests: { storage: '20Gi' } }
    });
  });
});

describe("an admin's options", () => {
  const read = (...sources: unknown[]) =>
    readServerOptions(sources.map(source => ({ source, where: 'It' })));

  test("are read from Kubeflow's form, however it was saved", () => {
    const text = [
      '\uFEFF# for the team',
      'spawnerFormDefaults:',
      '  allowCustomImage: false',
      '  image: {value: "b:1", options: ["a:1", "b:1"]}',
      '  imageGroupTwo: {options: ["r:1"]}',
      '  cpu: {value: 2, readOnly: true}',
      '  gpus: {value: {num: none, vendors: [{limitsKey: amd.com/gpu, uiName: AMD}]}}',
      '  tolerationGroup: {options: [{groupKey: spot, displayName: Spot, tolerations: [{key: s}]}]}',
      '  configurations: {value: [access-pipelines]}'
    ].join('\r\n');
    const options = read({ idleMinutes: '30', customImage: true }, text);
    expect(options).toMatchObject({
      customImage: false,
      idleMinutes: 30,
      cpu: { default: '2', min: '2', max: '2' },
      gpuVendors: [{ resource: 'amd.com/gpu' }],
      tolerationGroups: [{ name: 'spot', title: 'Spot' }]
    });
    expect(options.images.map(({ image, type }) => `${type} ${image}`)).toEqual([
      'jupyter b:1',
      'jupyter a:1',
      'rstudio r:1'
    ]);
    expect(blankDraft({ ...choices, options }, podDefaults)).toMatchObject({
      gpuVendor: 'amd.com/gpu',
      configurations: ['access-ml-pipeline']
    });
  });

  test.each([
    ['cpu: {max: lots}', /cpu.max: "lots" is not a quantity/],
    ['memory: {min: 2Gi, max: 1Gi}', /min is above max/],
    ['imagez: []', /imagez/],
    ['images: [', /not valid JSON or YAML/]
  ])('%s is refused', (text, expected) => expect(() => read(text)).toThrow(expected));
});

describe('a listed server', () => {
  const now = Date.parse('2026-01-02T12:00:00Z');
  const context = { namespace: 'team', site: '', self: null, idleMinutes: 60, activity: new Map() };
  const seen = (annotations: Record<string, string>, readyReplicas = 1) => ({
    object: {
      metadata: { name: 'lab', annotations, creationTimestamp: new Date(0) },
      spec: { template: { spec: { containers: [{ name: 'lab', image: 'x/remote-desktop:1' }] } } },
      status: { readyReplicas }
    },
    pods: [],
    events: []
  });
  const lastActive = { 'notebooks.kubeflow.org/last-activity': '2026-01-02T09:00:00Z' };

  test('is idle by its last activity, and its stop is foretold only where culling is known', () => {
    expect(describeServer(seen(lastActive), context, now)).toMatchObject({
      type: 'desktop',
      url: '/notebook/team/lab/',
      isIdle: true,
      stopsAt: null
    });
    const { stopsAt } = describeServer(seen(lastActive), { ...context, cullMinutes: 240 }, now);
    expect(stopsAt).toBe(Date.parse('2026-01-02T13:00:00Z'));
    expect(describeServer(seen({}), context, now)).toMatchObject({
      lastActivity: null,
      isIdle: false
    });
  });

  test('is stopped by the mere presence of the annotation', () => {
    const stopped = seen({ ...lastActive, 'kubeflow-resource-stopped': 'false' });
    expect(describeServer(stopped, context, now)).toMatchObject({
      phase: 'stopped',
      isIdle: false
    });
  });

  test('without a pod blames the controller only after a while', () => {
    const started = (ago: number) =>
      seen({ 'slipway/notebook-started': new Date(now - ago).toISOString() }, 0);
    expect(describeServer(started(1000), context, now).reason).toBeNull();
    expect(describeServer(started(60_000), context, now).reason).toMatch(
      /notebook controller is running/
    );
  });
});
