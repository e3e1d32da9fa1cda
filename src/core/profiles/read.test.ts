import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { SHIPPED_PROFILES } from '../../contract/settings';
import { savedForm } from './profile';
import { readProfiles } from './read';

function read(source: unknown) {
  const { profiles, problems } = readProfiles(source, 'The file').result();
  return { profiles: profiles.map(savedForm), problems };
}
const names = (source: unknown) => read(source).profiles.map(({ name }) => name);
const GPU_TAINT = { key: 'nvidia.com/gpu', operator: 'Exists', value: '', effect: 'NoSchedule' };

describe('our own form', () => {
  test('the shipped profiles are valid', () => {
    expect(read(SHIPPED_PROFILES)).toMatchObject({
      profiles: [
        { cpu: '2', memory: '3Gi' },
        { cpu: '3.5', memory: '28Gi', gpus: '1', tolerations: [GPU_TAINT] },
        { cpu: '40', memory: '170Gi', gpus: '4', tolerations: [GPU_TAINT] }
      ],
      problems: []
    });
  });

  test.each([
    ['a list', [{ name: 'a', cpu: 2, price: 0 }]],
    ['one by itself', { name: 'a', cpu: 2, price: 0 }],
    ['a map', { a: { cpu: 2, price: 0 } }],
    ['numbers as text', [{ name: 'a', cpu: '2', price: ' 0.00' }]],
    ['a settings file', "// mine\n{profiles: [{name: 'a', cpu: 2, price: 0,}], store: ''}"],
    ['YAML from Windows', '\uFEFF- name: a\r\n  cpu: 2\r\n  price: 0\r\n  image:\r\n']
  ])('may be %s', (_, source) => {
    expect(read(source)).toEqual({ profiles: [{ name: 'a', cpu: '2', price: 0 }], problems: [] });
  });

  test.each([
    [{ memory: '16 gb' }, 'memory. Memory "16 gb" is not a quantity; write it as 16Gi'],
    [{ cpuLimit: 'many' }, 'cpuLimit. CPU "many"'],
    [{ memory: '8Gi', memoryLimit: '4Gi' }, 'memoryLimit. The memory limit 4Gi is below'],
    [{ gpus: 0.5 }, 'gpus.'],
    [{ gpu: 1 }, 'gpu. Slipway knows no such field'],
    [{ price: -1 }, 'price.'],
    [{ nodeSelector: { 'a b': 'c' } }, 'nodeSelector.'],
    [{ tolerations: [{ key: 'a', efect: 'x' }] }, 'tolerations.0.efect.'],
    [{ affinity: { nodeAffinity: { required: [] } } }, 'affinity.']
  ])('%j names its profile and field, and spoils no other', (fields, message) => {
    expect(read([{ name: 'bad', ...fields }, { name: 'good' }])).toEqual({
      profiles: [{ name: 'good' }],
      problems: [expect.stringContaining(`The profile "bad" is left out for its field ${message}`)]
    });
  });

  test('a list may hold whole files, and a broken one spoils no other', () => {
    expect(read(['[{', '- name: a', { b: { cpu: 1 } }])).toMatchObject({
      profiles: [{ name: 'a' }, { name: 'b' }],
      problems: [expect.stringContaining('Entry 1 of the list is not valid JSON or YAML')]
    });
  });

  test.each([
    ['', 'holds no profiles'],
    ['just some words', 'holds no profiles'],
    ['{"replicas": 3}', 'holds no profiles'],
    ['[{"name": "a"', 'not valid JSON or YAML'],
    ['&a [*a]', 'not valid JSON or YAML'],
    ['[7]', 'Entry 1 of the list is not a profile'],
    ['[{"cpu": 2}]', 'field name']
  ])('%j is explained', (text, message) => {
    expect(read(text)).toEqual({ profiles: [], problems: [expect.stringContaining(message)] });
  });
});

describe('KubeSpawner', () => {
  const term = { key: 'pool', operator: 'In', values: ['a100'] };
  const large = {
    display_name: 'Large (A100)',
    description: 'For training',
    kubespawner_override: {
      image: 'registry.example/torch:2',
      cpu_guarantee: 3.5,
      mem_guarantee: '28G',
      mem_limit: 34359738368,
      extra_resource_limits: { 'ephemeral-storage': '50Gi', 'nvidia.com/mig-1g.5gb': '2' },
      node_selector: { gpu: true },
      tolerations: { gpu: { key: 'nvidia.com/gpu', operator: 'Exists', effect: 'NoSchedule' } },
      node_affinity_required: [{ match_expressions: [term] }]
    }
  };

  test.each([
    ['formatted', JSON.stringify([large], null, '\t')],
    ['on one line', JSON.stringify([large])],
    ['as a map', { 'large-a100': large }],
    ["in Helm's values", stringify({ jupyterhub: { singleuser: { profileList: [large] } } })],
    ["in the hub's config", { hub: { config: { KubeSpawner: { profile_list: [large] } } } }]
  ])('a profile_list %s', (_, source) => {
    expect(read(source)).toEqual({
      profiles: [
        {
          name: 'large-a100',
          title: 'Large (A100)',
          description: 'For training',
          image: 'registry.example/torch:2',
          cpu: '3.5',
          memory: '28Gi',
          memoryLimit: '34359738368',
          gpus: '2',
          gpuResource: 'nvidia.com/mig-1g.5gb',
          resources: { 'ephemeral-storage': '50Gi' },
          nodeSelector: { gpu: 'true' },
          tolerations: [GPU_TAINT],
          affinity: {
            nodeAffinity: {
              requiredDuringSchedulingIgnoredDuringExecution: {
                nodeSelectorTerms: [{ matchExpressions: [term] }]
              }
            }
          }
        }
      ],
      problems: []
    });
  });

  test("options combine over the chart's defaults, and what has no place is named", () => {
    const choice = (kubespawner_override: object, more = {}) => ({ kubespawner_override, ...more });
    const profile = {
      display_name: 'Lab',
      kubespawner_override: { node_selector: { zone: 'a', spot: 'yes' }, default_url: '/lab' },
      profile_options: {
        image: {
          unlisted_choice: { enabled: true },
          choices: { r: choice({ image: 'r:1' }), py: choice({ image: 'py:1' }, { default: true }) }
        },
        size: {
          choices: {
            s: choice({}),
            xl: choice({ mem_limit: '64G', node_selector: { spot: null } })
          }
        }
      }
    };
    const { profiles, problems } = read({
      singleuser: { memory: { limit: '1.5G' }, profileList: [profile] }
    });
    const both = { zone: 'a', spot: 'yes' };
    expect(profiles.map(one => ({ ...one, title: undefined }))).toEqual([
      { name: 'lab', image: 'py:1', memoryLimit: '1.5Gi', nodeSelector: both },
      { name: 'lab-xl', image: 'py:1', memoryLimit: '64Gi', nodeSelector: { zone: 'a' } },
      { name: 'lab-r', image: 'r:1', memoryLimit: '1.5Gi', nodeSelector: both },
      { name: 'lab-r-xl', image: 'r:1', memoryLimit: '64Gi', nodeSelector: { zone: 'a' } }
    ]);
    expect(problems).toEqual([
      'The profile "lab" comes without: profile_options.image.unlisted_choice, default_url.'
    ]);
  });

  test('too many combinations are cut down, and it says so', () => {
    const option = (id: string) => [id, { choices: { [`${id}1`]: {}, [`${id}2`]: {} } }];
    const profile_options = Object.fromEntries([...'abcdefghijklmnopqrst'].map(option));
    const { profiles, problems } = read([{ display_name: 'x', profile_options }]);
    expect(profiles).toHaveLength(21);
    expect(problems).toEqual([expect.stringContaining('1048576 combinations')]);
  });

  test('a wrong value is named as KubeSpawner spells it', () => {
    const list = [{ display_name: 'Größe', kubespawner_override: { mem_limit: 'lots' } }, large];
    expect(names(list)).toEqual(['large-a100']);
    expect(read(list).problems).toEqual([expect.stringMatching(/"große" .* field mem_limit\./)]);
  });
});

describe('Kubeflow', () => {
  const form = {
    image: { value: 'scipy:1', options: ['scipy:1', 'torch:1'] },
    cpu: { value: '0.5', limitFactor: '1.2' },
    memory: { value: '1.0Gi', limitFactor: 'none' },
    gpus: { value: { num: 'none', vendors: [{ limitsKey: 'amd.com/gpu', uiName: 'AMD' }] } },
    tolerationGroup: { value: '', options: [{ groupKey: 'spot', tolerations: [GPU_TAINT] }] },
    affinityConfig: { value: '', options: [] },
    workspaceVolume: { value: { mount: '/home/jovyan' } },
    dataVolumes: { value: [] },
    shm: { value: true }
  };
  const text = stringify({ spawnerFormDefaults: form });
  const configMap = { kind: 'ConfigMap', data: { 'a.sh': '{{', 'spawner_ui_config.yaml': text } };

  test.each([
    ['as it is', text],
    ['in its ConfigMap', `kind: Secret\n---\n${stringify(configMap)}`],
    ['in a list from kubectl', JSON.stringify({ kind: 'List', items: [configMap] })]
  ])('spawner_ui_config.yaml %s', (_, source) => {
    const base = { cpu: '0.5', cpuLimit: '0.6', memory: '1.0Gi', image: 'scipy:1' };
    const amd = { ...base, gpus: '1', gpuResource: 'amd.com/gpu' };
    const tolerations = [GPU_TAINT];
    expect(read(source)).toEqual({
      profiles: [
        { name: 'kubeflow', title: 'Kubeflow', ...base },
        { name: 'kubeflow-spot', title: 'Kubeflow: spot', ...base, tolerations },
        { name: 'kubeflow-amd', title: 'Kubeflow: AMD', ...amd },
        { name: 'kubeflow-amd-spot', title: 'Kubeflow: AMD, spot', ...amd, tolerations }
      ],
      problems: [
        'The profile "kubeflow" comes without: the 1 other image of image.options, workspaceVolume.'
      ]
    });
  });

  test('a read-only choice offers only its default', () => {
    const spawnerFormDefaults = {
      ...form,
      gpus: { readOnly: true, value: { num: '2', vendor: 'nvidia.com/gpu' } },
      tolerationGroup: { ...form.tolerationGroup, value: 'spot', readOnly: true }
    };
    expect(read({ spawnerFormDefaults }).profiles).toMatchObject([
      { name: 'kubeflow', gpus: '2', gpuResource: 'nvidia.com/gpu', tolerations: [GPU_TAINT] }
    ]);
  });
});
