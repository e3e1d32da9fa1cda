import { stringify } from 'yaml';
import { Compute } from '../../src/contract/notebook';
import { ReadProfiles } from '../../src/contract/profiles';
import { holdsToken } from '../../src/core/bundle/secrets';
import { StreamReader } from '../../src/core/curves/stream';
import { readTable } from '../../src/core/curves/table';
import { readPipeline } from '../../src/core/elyra/file';
import { propertiesOf, workNodes } from '../../src/core/elyra/nodes';
import { readParameters } from '../../src/core/elyra/parameters';
import { readProperties } from '../../src/core/elyra/properties';
import { splitStatements } from '../../src/core/export/statements';
import { cutNotebook } from '../../src/core/graph/segments';
import { readKaleSettings } from '../../src/core/kale/metadata';
import { findReferences } from '../../src/core/kale/references';
import { readSettingTags } from '../../src/core/kale/step-tags';
import { parseQuantity, parseThousandths } from '../../src/core/kubernetes/quantity';
import { MergedScreen } from '../../src/core/log/merged';
import { readNotebook, readOptions } from '../../src/core/notebook/read';
import { mayProvideModules, namedModules, namedPrograms } from '../../src/core/packages/implied';
import { bareAddress, pipRequestsIn, requestsInFile } from '../../src/core/packages/pip-lines';
import { computeProblems } from '../../src/core/plan/compute';
import { parseDuration } from '../../src/core/plan/duration';
import { toJson } from '../../src/core/plan/parameters';
import { readStepOptions } from '../../src/core/plan/step-choices';
import { readProfiles } from '../../src/core/profiles/read';
import { parseCron, parsePipelinesCron } from '../../src/core/schedules/cron';
import { definedIn, readCode } from '../../src/core/secrets/reading';
import { readServerOptions } from '../../src/core/servers/options';
import { definitionsIn, PythonText } from '../../src/core/training/python-text';
import { notebook } from './notebooks';
import { node, pipeline } from './pipelines';

export interface IParser {
  /** Valid inputs. Those that are not text are JSON documents. */
  samples: unknown[];
  read(text: string): unknown;
}

const tolerations = [{ key: 'gpu', operator: 'Exists', effect: 'NoSchedule' }];
const terms = [{ matchExpressions: [{ key: 'pool', operator: 'In', values: ['a'] }] }];
const affinity = {
  nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms } }
};
const OWN_PROFILES = [{ name: 'a', cpu: 2, memory: '4Gi', price: 1.5, tolerations, affinity }];
const SPAWNER_PROFILE = {
  display_name: 'GPU',
  slug: 'gpu',
  kubespawner_override: {
    mem_limit: '8G',
    extra_resource_limits: { 'nvidia.com/gpu': '1' },
    node_affinity_required: terms,
    tolerations
  },
  profile_options: {
    image: { choices: { a: { display_name: 'A', kubespawner_override: { image: 'a:1' } }, b: {} } }
  }
};
const HELM = { singleuser: { image: { name: 'a', tag: '1' }, profileList: [SPAWNER_PROFILE] } };
const KUBEFLOW_FORM = {
  spawnerFormDefaults: {
    image: { value: 'a:1', options: ['a:1'] },
    cpu: { value: '0.5', limitFactor: '1.2' },
    memory: { value: '1Gi', limitFactor: 'none' },
    gpus: { value: { num: '1', vendors: [{ limitsKey: 'nvidia.com/gpu', uiName: 'NVIDIA' }] } },
    affinityConfig: { options: [{ configKey: 'a', displayName: 'A', affinity }] },
    tolerationGroup: { options: [{ groupKey: 'g', displayName: 'G', tolerations }] }
  }
};
const TAGS = ['step:a;b', 'prev:a', 'limit:nvidia.com/gpu:1', 'secret:a:b:C', 'label:a/b:c'];
const compute = { cpu: '1', env: [{ name: 'A', value: 1 }], volumes: [{ claim: 'a', path: '/a' }] };
const NOTEBOOK = notebook(
  [
    { type: 'markdown', source: '# Load' },
    { source: 'a = 1', tags: TAGS, options: { retries: 1, compute } },
    { source: 'b = a', tags: ['notebook:other'] }
  ],
  {
    slipway: { version: 1, compute, include: ['a'] },
    kubeflow_notebook: {
      docker_image: 'a:1',
      steps_defaults: ['label:a:b'],
      volumes: [{ name: 'a', mount_point: '/a', type: 'pvc' }]
    }
  }
);
const OLD_NOTEBOOK = {
  nbformat: 3,
  worksheets: [{ cells: [{ cell_type: 'code', input: ['a', 'b'] }] }]
};
const properties = {
  runtime_image: 'a:1',
  cpu: 1,
  env_vars: ['A=b', { env_var: 'C', value: 'd' }],
  mounted_volumes: [{ path: '/a/', pvc_name: 'a' }],
  kubernetes_tolerations: ['t=gpu:Exists::NoSchedule']
};
const PIPELINE = pipeline(
  [
    node({ id: 'a', file: 'a.ipynb', properties }),
    {
      ...node({ id: 's', after: ['a'] }),
      type: 'super_node',
      subflow_ref: { pipeline_id_ref: 'in' }
    }
  ],
  {
    inner: { in: [{ id: 'e', type: 'binding' }, node({ id: 'b', file: 'b.py', after: ['e'] })] },
    properties: {
      pipeline_parameters: [{ name: 'n', default_value: { type: 'Integer', value: 1 } }]
    }
  }
);

function readCells(text: string, split: 'tags' | 'headings' = 'tags') {
  const read = readNotebook(text, 'n.ipynb');
  return [
    cutNotebook(read, [...read.cells.keys()], split, 'n'),
    findReferences(read),
    readKaleSettings(read),
    computeProblems(readOptions(read.metadata.slipway).compute),
    read.cells.map(({ metadata }, at) => [
      readSettingTags(metadata.tags ?? [], 'here'),
      readStepOptions(metadata.slipway, at)
    ])
  ];
}

/** Each parser of ours that reads what people write, behind one signature. */
export const PARSERS: Record<string, IParser> = {
  quantities: {
    samples: ['1.5Gi', '700m', '-12e3', '4 GB', '1h 30.5 min'],
    read: text => [
      parseQuantity(text),
      parseThousandths(text)?.toString(),
      parseDuration(text),
      computeProblems(Compute.parse({ cpu: text, memory: text, gpus: text, image: text }))
    ]
  },
  parameters: {
    samples: ['1_000', '-1.5e3', '[1, {"a": [null]}]', '{"a": "b"}'],
    read: text => (['int', 'float', 'list', 'dict', 'any'] as const).map(type => toJson(type, text))
  },
  tags: {
    samples: TAGS,
    read: tag => readCells(JSON.stringify(notebook([{ source: '1', tags: [tag] }])))
  },
  headings: {
    samples: ['## A [b](c) <i>d</i>\n', '```py\n# a\n```\nB\n===\n', '<h2 id="a">A</h2>'],
    read: source =>
      readCells(JSON.stringify(notebook([{ type: 'markdown', source }, '1'])), 'headings')
  },
  'metric lines': {
    samples: [
      'Epoch 3/10 [640/60000] train loss: 0.31, acc=97.5% lr 1e-3\n',
      '\r 50%|##| 5/10 [00:01<00:01, loss=tensor(0.3)]\x1b[A\x1b[1;31mab\b\x1b]0;t\x07\r\n',
      '<tr><th>Step</th><th>Loss</th></tr><tr><td>1</td><td>0.5</td></tr>'
    ],
    read(text) {
      const lines = readTable(text, 0);
      const reader = new StreamReader(line => lines.push(line));
      reader.add(text);
      reader.flush();
      new MergedScreen().add({ kind: 'stdout', text });
      return lines.length;
    }
  },
  cron: {
    samples: ['*/15 6-18 1,15 jan-jun mon-fri', '@daily', '30 6 * * ?'],
    read: text => [parsePipelinesCron(text), parseCron(text)]
  },
  'pip lines': {
    samples: [
      '!python -m pip -q install -U "a[b,c]>=1" d==2 \\\n -r r.txt --index-url=x > log # e\n',
      '%pip install "a[b] @ git+https://u@example.test/a.git/@v1" -e ./b[c]\n',
      'a[b] == 1.0 ; python_version > "3" --hash=sha256:0\n./a/b.whl[c]\n'
    ],
    read: text => [pipRequestsIn(text), requestsInFile(text), bareAddress(text)]
  },
  code: {
    samples: [
      'from a.b import (c,\n d)\nx = os.environ["A"]; y = """b"""  # c\n\n%env B=1\nz = !ls $C\n',
      "def f():\n    api_key: str = 'a\\'b'\n    return os.getenv(\"A\")\nexport D=1\n"
    ],
    read: text => [
      readCode([text], []),
      definedIn(text),
      holdsToken(text),
      [namedModules, namedPrograms, mayProvideModules, splitStatements].map(find => find(text)),
      new PythonText(text).imports(),
      definitionsIn(text).length
    ]
  },
  profiles: {
    samples: [
      OWN_PROFILES,
      HELM,
      KUBEFLOW_FORM,
      stringify({ kind: 'ConfigMap', data: { 'a.yaml': stringify(HELM) } }),
      '# ours\na: &base {cpu: 2, memory: 4Gi}\nb:\n  <<: *base\n  gpus: 1\n'
    ],
    read: text => ReadProfiles.parse(readProfiles(text, 'The file').result())
  },
  'server options': {
    samples: [KUBEFLOW_FORM, stringify(KUBEFLOW_FORM), { cpu: { min: 1, max: '4' } }],
    read: source => readServerOptions([{ source, where: 'The file' }])
  },
  "notebooks, with Kale's metadata": { samples: [NOTEBOOK, OLD_NOTEBOOK], read: readCells },
  'Elyra pipelines': {
    samples: [PIPELINE],
    read(text) {
      const file = readPipeline(text, 'p.pipeline');
      return [
        workNodes(file).map(work => readProperties(propertiesOf(work), work.name)),
        readParameters(file.primary.app_data.properties.pipeline_parameters)
      ];
    }
  }
};

export function textsOf({ samples }: IParser): string[] {
  return samples.map(sample => (typeof sample === 'string' ? sample : JSON.stringify(sample)));
}
