import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Port } from '../../src/contract/template';
import { readCases, resultLines } from '../support/cases';
import { Components } from '../support/components';
import { type CellSpec, notebook, parameters, step } from '../support/notebooks';
import { node, pipeline } from '../support/pipelines';
import { Project, PYTHON } from '../support/project';
import { LONG } from '../support/tiers';

const of = (cells: CellSpec[], values = {}) =>
  Components.of(new Project({ 'n.ipynb': notebook(cells) }), 'n.ipynb', values);
const named = (ports: Port[], ...kinds: Port['holds'][]) =>
  ports.filter(({ holds }) => kinds.includes(holds)).map(({ name }) => name);

test('a step takes values and files as inputs, and repeats imports, definitions and settings', async () => {
  const components = await of(
    [
      step(
        'make',
        `import os, json; print("making")
from dataclasses import dataclass
os.environ["UNIT"] = "cm"
offset, unused = 10, 0

@dataclass
class Point:
    x: int
    def moved(self): return scaled(self.x) + offset

point = Point(2)
os.makedirs("out")
json.dump([1, 2], open("out/in.json", "w"))
for n in range(2): open(f"part-{n}.txt", "w").write(str(n))`
      ),
      parameters('label = "é😀"; factor = 2'),
      'def scaled(x):\n    return x * factor',
      step(
        'use',
        `import glob
parts = [open(name).read() for name in sorted(glob.glob("part-*.txt"))]
print(isinstance(point, Point), point.moved(), os.environ["UNIT"], json.load(open("out/in.json")), parts)
open("out/more.txt", "w").write("")`
      )
    ],
    { factor: '5' }
  );
  const make = await components.run('make');
  expect(named(make.ports, 'variable', 'file').sort()).toEqual(['in_json', 'offset', 'point']);
  const use = await components.run('use');
  expect(named(use.ports, 'input').sort()).toEqual(['files', 'in_json', 'offset', 'point']);
  expect(use.made).toEqual(['out/more.txt']);
  expect(use).toMatchObject({ reason: null, gaps: [], printed: "True 20 cm [1, 2] ['0', '1']\n" });
});

test('an input may be what a hand-written component gives, and anything else is named', async () => {
  const names = ['table', 'indexed', 'record', 'lines', 'array', 'fitted'];
  const project = new Project({
    'n.ipynb': notebook([
      step('make', `${names.join(' = ')} = None`),
      step(
        'use',
        'print(table.b.sum(), list(indexed), record, lines, array.sum(), fitted["w"].sum())'
      )
    ]),
    table: 'a,b\n"x,\ny",2\nz,3\n',
    indexed: ',a\n0,1\n',
    record: { a: [1] },
    lines: '{"a": 1}\n{"a": 2}\n',
    prose: 'Not a table.'
  });
  const write =
    'import joblib, numpy as n; n.save(open("array", "wb"), [1, 2]); joblib.dump({"w": n.ones(4)}, "fitted")';
  execFileSync(PYTHON, ['-c', write], { cwd: project.folder });
  const components = await Components.of(project);
  names.forEach(name => components.artifacts.set(name, path.join(project.folder, name)));
  expect((await components.run('use')).printed).toBe(
    "5 ['a'] {'a': [1]} [{'a': 1}, {'a': 2}] 3 4.0\n"
  );

  components.artifacts.set('table', path.join(project.folder, 'prose'));
  expect((await components.run('use')).reason).toMatch(
    /The input table cannot be read as JSON or CSV .* give it a pickle/
  );
  components.artifacts.delete('table');
  expect((await components.run('use')).reason).toContain('The input table holds nothing');
});

test("a node's ranks share an input file, which stays until the last has ended", async () => {
  const components = await of([
    step('make', 'open("rows.txt", "w").write("7" * 3_000_000)'),
    step(
      'train',
      `import os, time
time.sleep(os.environ["RANK"] == "0")
assert len(open("rows.txt").read()) == 3_000_000`,
      { training: { framework: 'pytorch', nodes: 1, processes: 3 } }
    )
  ]);
  await components.run('make');
  expect(await components.run('train')).toMatchObject({ state: 'succeeded', made: [] });
});

test('what a step on its own would do differently is named', async () => {
  const components = await of([
    step(
      'a',
      'import random, os\nrandom.seed(1)\nfirst = random.random()\nitems = []\nbox = [items]'
    ),
    'class Counter:\n    count = 0\nCounter.count = len(os.listdir())\nfor key in "AB": os.environ[key] = key',
    step('b', 'items.append(random.random())\nprint(box, Counter.count, eval("fir" + "st"))')
  ]);
  expect((await components.export('b')).gaps).toEqual([
    expect.stringContaining('The step a changes Counter'),
    expect.stringContaining('The settings that cell 2 changes'),
    expect.stringContaining('The inputs box and items arrive as separate copies'),
    expect.stringContaining('random numbers'),
    expect.stringContaining('eval')
  ]);
});

test('the whole notebook is one step with the most that any asks for, or is refused by name', async () => {
  const cells = (other: object) => [
    step('a', 'x = 1', { compute: { cpu: '2', memory: '1Gi' }, outputs: { x: true } }),
    step('b', 'y = x + 1', { compute: { cpu: '500m', memory: '4Gi' }, retries: 2, ...other }),
    { source: 'print(y)', tags: ['pipeline-metrics'] }
  ];
  const { draft, ports } = await (await of(cells({}))).export();
  expect(draft.steps).toMatchObject([
    { cells: [0, 1, 2], compute: { cpu: '2', memory: '4Gi' }, retries: 2 }
  ]);
  expect(ports.map(({ name }) => name)).toEqual([
    'x',
    'y',
    'metrics',
    'files',
    'executed_notebook'
  ]);

  await expect((await of(cells({ compute: { image: 'other' } }))).export()).rejects.toThrow(
    'The steps a and b each have their own image'
  );
  await expect((await of(cells({ compute: { burst: 'rented' } }))).export()).rejects.toThrow(
    'The steps a and b each have their own burst target'
  );
  const trained = await of(cells({ training: { framework: 'pytorch' } }));
  await expect(trained.export()).rejects.toThrow('The step b is distributed training');
  await expect(trained.export('c')).rejects.toThrow('There is no step "c"; name one of a, b.');
});

test('an Elyra node takes the declared outputs of the nodes before it', LONG, async () => {
  const project = new Project({
    'p.pipeline': pipeline([
      node({ id: 'a', file: 'one/a.py', properties: { outputs: ['n.txt'] } }),
      node({ id: 'b', file: 'two/b.py', after: ['a'] })
    ]),
    'one/a.py': 'open("n.txt", "w").write("7")',
    'two/b.py': 'print(open("n.txt").read())'
  });
  const components = await Components.of(project, 'p.pipeline');
  expect(await components.chain()).toEqual({ printed: '7\n', gaps: [], failure: null });
  await expect(components.export()).rejects.toThrow('separate programs');
});

/** What the export or the run says of the cases that plain artifacts cannot carry. */
const UNFAITHFUL: Record<string, string> = {
  'alias-across-steps': 'config may share data',
  'conditional-definition': 'The input detail holds nothing',
  'eval-string': 'without naming them',
  generator: 'The input stream holds nothing',
  'numpy-seed': 'random numbers',
  'sqlite-connection': 'The input conn holds nothing',
  'star-import': 'may replace e'
};

test.for(readCases('splitting.txt'))(
  "a chain of exported steps gives Run All's result, or says why not: $name",
  LONG,
  async ({ name, files, expected }) => {
    const { printed, gaps, failure } = await (await Components.of(new Project(files))).chain();
    if (name in UNFAITHFUL) {
      expect([...gaps, failure].join()).toContain(UNFAITHFUL[name]);
    } else {
      expect({ results: resultLines(printed), failure }).toEqual({
        results: [expected],
        failure: null
      });
    }
  }
);
