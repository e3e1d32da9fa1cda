import { describe, expect, test } from 'vitest';
import { notebook } from '../../../tests/support/notebooks';
import { Notebook } from '../../contract/notebook';
import type { InstalledPackage } from '../../contract/packages';
import { Step } from '../../contract/plan';
import { Environment } from './environment';
import { impliedPackages, mayProvideModules, namedModules, namedPrograms } from './implied';
import { indexVariables } from './index-settings';
import { bareAddress, pipRequestsIn, requestsInFile } from './pip-lines';
import { proposeImage } from './proposal';
import { Uses } from './uses';

describe('a pip line', () => {
  const texts = (source: string) =>
    pipRequestsIn(source)
      .at(0)
      ?.map(one => `${one.kind} ${one.text}`);

  test.each([
    ['%pip install -qU a "b>=1,<2" c[x]==3  # why', ['named a', 'named b>=1,<2', 'named c[x]==3']],
    ['!{sys.executable} -m pip install a > /dev/null 2>&1', ['named a']],
    ['  !uv pip install a && echo done', ['named a']],
    ['%%bash\npip3 -q install a \\\n  b', ['named a', 'named b']],
    [
      '%pip install --index-url https://x.example/simple a -c pins.txt',
      ['index --index-url', 'named a']
    ],
    ['%pip install -e . --requirement=more.txt', ['place .', 'file more.txt']],
    [
      '%pip install -e lib git+https://x.example/r@v1',
      ['place lib', 'place git+https://x.example/r@v1']
    ],
    ['%pip install {name} $other', []],
    ['print("pip install a")\n# pip install b', undefined]
  ])('%j', (source, expected) => expect(texts(source)).toEqual(expected));

  test('gives names in normal form, with extras and an exact version', () => {
    expect(pipRequestsIn('%pip install Scikit_Learn[A,b]==1.5 ".[dev]"')[0]).toMatchObject([
      { name: 'scikit-learn', extras: ['a', 'b'], exactly: '1.5' },
      { place: '.', extras: ['dev'] }
    ]);
  });

  test('of a requirements file, as people save them', () => {
    const text =
      '# all\r\na == 1 \\\r\n  --hash=sha256:00\r\n\r\nb; python_version > "3"\n-i https://x.example\nc @ git+https://x.example/c.git\n-r more.txt';
    expect(requestsInFile(text)).toMatchObject([
      { name: 'a', exactly: '1' },
      { name: 'b', exactly: null },
      { kind: 'index' },
      { place: 'git+https://x.example/c.git' },
      { kind: 'file', text: 'more.txt' }
    ]);
  });

  test('names a repository in many ways', () => {
    const ways = ['git+https://u:p@x.example/r.git@v1#egg=r', 'https://x.example/r'];
    expect(ways.map(bareAddress)).toEqual(['https://x.example/r', 'https://x.example/r']);
  });
});

describe("a kernel's environment", () => {
  const need = (name: string, under = '', extras: string[] = [], isPinned = false) => ({
    name,
    under,
    extras,
    isPinned
  });
  const installed = (name: string, modules: string[], needs: InstalledPackage['needs'] = []) => ({
    ...{ name, modules, needs, version: '1', record: '', time: 0, isConda: false, python: null },
    ...{ programs: [], origin: null, sources: {} }
  });
  const environment = new Environment({
    ...{ python: '3.11', prefix: '', isDefault: true, watched: [], importPaths: [], conda: [] },
    standard: ['typing'],
    packages: [
      installed('typing', ['typing']),
      installed('protobuf', ['google.protobuf']),
      installed('storage', ['google.cloud.storage'], [need('core', '', ['grpc'], true)]),
      installed(
        'core',
        ['core'],
        [need('grpcio', 'grpc'), need('pytest', 'test'), need('storage')]
      ),
      installed('grpcio', ['grpc'], [need('ipython')]),
      installed('pytest', ['pytest']),
      installed('ipython', ['IPython'])
    ]
  });

  test('tells the parts of a namespace apart, and prefers the standard library', () => {
    expect(environment.providing('google.cloud', ['storage'])).toEqual(['storage']);
    expect(environment.providing('google.protobuf.json_format')).toEqual(['protobuf']);
    expect(environment.providing('typing')).toEqual([]);
  });

  test('follows the extras that are asked for, through a cycle', () => {
    expect(environment.closure([{ name: 'storage' }], new Set(['ipython']))).toMatchObject([
      { name: 'core', needs: ['grpcio', 'storage'] },
      { name: 'grpcio', needs: [] },
      { name: 'storage', needs: ['core'], pins: ['core'] }
    ]);
  });
});

test('a step gets the imports of the steps before it, and must have only its own', () => {
  const cells = ['import a', 'import b\ntry:\n    import c\nexcept: pass', 'from d.x import e'];
  const steps = [[], ['0'], []].map((after, at) =>
    Step.parse({ id: `${at}`, name: '', after, cells: [at], keep: [] })
  );
  const imports = [...'abcde'].map(module => ({
    module,
    level: 0,
    names: [],
    isSure: module !== 'c'
  }));
  const uses = new Uses(Notebook.parse(notebook(cells)), steps, [], imports);
  const joined = (some: { module: string }[]) => some.map(({ module }) => module).join('');
  expect(
    steps.map(step => uses.of(step)).map(use => [joined(use.imports), joined(use.sure)])
  ).toEqual([
    ['ae', 'a'],
    ['abce', 'b'],
    ['de', 'd']
  ]);
});

test('packages are found that no import names', () => {
  expect(impliedPackages('pd.read_parquet("s3://b/k")')).toEqual([
    'pyarrow',
    'fastparquet',
    's3fs'
  ]);
  expect(namedModules('%load_ext sql\n!python -m spacy download x')).toEqual(['sql', 'spacy']);
  expect(namedPrograms('out = !kaggle get | jq .\nif a != b: pass')).toEqual(['kaggle', 'jq']);
  expect(
    ['sys.path.append("x")', '%run setup', '%matplotlib inline'].map(mayProvideModules)
  ).toEqual([true, true, false]);
});

test.each([
  [
    { 'index-url': 'https://x.example/simple', 'find-links': '/wheels' },
    { PIP_INDEX_URL: 'https://x.example/simple' }
  ],
  [{ 'extra-index-url': 'https://a.example\nhttps://me:token@b.example' }, { PIP_NO_INDEX: '1' }],
  [{ 'index-url': 'http://localhost:3141/root' }, { PIP_NO_INDEX: '1' }],
  [{ 'no-index': 'true' }, { PIP_NO_INDEX: '1' }],
  [{}, {}]
])('pods are told of the index %j as %j', (settings, variables) =>
  expect(indexVariables(settings)).toEqual(variables)
);

test.each([
  ['3.11', 'torch', '2.5.1+cpu', 'pytorch/pytorch:2.5.1-cuda12.4-cudnn9-runtime'],
  ['3.13', 'torch', '2.5.1', 'python:3.13'],
  ['3.11', 'torch', '2.6.0.dev1', 'python:3.11'],
  ['3.11', 'tensorflow-macos', '2.15.0', 'tensorflow/tensorflow:2.15.0-gpu'],
  ['3.12', 'numpy', '2.0', 'python:3.12']
])('Python %s with %s %s suits %s', (python, name, version, image) =>
  expect(proposeImage({ python }, [{ name, version }], true)).toBe(image)
);

test.each([
  ['torch', 'pytorch/pytorch:2.9.0-cuda12.8-cudnn9-runtime'],
  ['tensorflow', 'tensorflow/tensorflow:2.20.0'],
  ['polars', 'python:3.13']
])('a notebook whose kernel has no %s is offered %s', (module, image) =>
  expect(proposeImage({ python: '3.13' }, [], false, [module])).toBe(image)
);
