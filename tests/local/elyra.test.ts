import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Jupyter } from '../support/jupyter';
import { notebook, writeFiles } from '../support/notebooks';
import { node, pipeline } from '../support/pipelines';
import { Project } from '../support/project';

const SCRIPT = `import asyncio, multiprocessing, os, sys
import sizes

def double(number):
    return 2 * number

async def read():
    return int(open("count.txt").read())

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(os.path.basename(__file__), sys.argv, pool.map(double, [asyncio.run(read())]), sizes.UNIT)
    open("done.txt", "w").write(open("../count.txt").read())
`;

test.concurrent.each([
  [4, ['GREETING=a=b $HOME', 'EMPTY=']],
  [8, [{ env_var: 'GREETING', value: 'a=b $HOME' }, { env_var: 'EMPTY' }]]
])(
  'a pipeline of version %i runs its notebooks and scripts in order',
  async (version, env_vars) => {
    const project = new Project({
      'flow.pipeline': pipeline(
        [
          node({ id: 'c', file: 'last.ipynb', label: 'Sum up', after: ['b'] }),
          node({ id: 'b', file: "it's here/-work.py", after: ['a'] }),
          node({ id: 'a', file: 'first.ipynb', properties: { env_vars, outputs: ['count.*'] } })
        ],
        { version }
      ),
      'first.ipynb': notebook(
        [
          'import os\nsecret = 1\nprint([os.getenv(name) for name in ("GREETING", "EMPTY", "ELYRA_RUN_NAME", "ELYRA_RUNTIME_ENV")])',
          { source: 'open("count.txt", "w").write("21")', tags: ['skip'] }
        ],
        { kernelspec: { name: 'kernel-of-the-author', language: 'python' } }
      ),
      "it's here/-work.py": SCRIPT,
      "it's here/sizes.py": 'UNIT = "kg"',
      'last.ipynb': notebook([
        `print("secret" in dir(), open("count.txt").read(), open("it's here/done.txt").read())`
      ])
    });
    expect((await project.json('plan', 'flow.pipeline')).steps).toMatchObject([
      { name: 'first', after: [], head: null },
      { name: '-work', edges: [{ from: 'first', files: ['count.*'], reasons: ['prev'] }] },
      { name: 'Sum up', after: ['-work'] }
    ]);
    const { status, stdout, stderr } = await project.slipway(
      'run',
      'flow.pipeline',
      '--output',
      'out.ipynb'
    );
    expect(stderr).toContain('No Python kernel "kernel-of-the-author" is installed');
    expect({ status, stdout }).toEqual({
      status: 0,
      stdout: "['a=b $HOME', None, 'flow', 'local']\n-work.py ['-work.py'] [42] kg\nFalse 21 21\n"
    });
    expect(project.read('out.ipynb')).toContain('# Sum up');
  }
);

test.concurrent(
  'a script that exits with a status fails its step, and stops those after it',
  async () => {
    const project = new Project({
      'flow.pipeline': pipeline([
        node({ id: 'a', file: 'a.py' }),
        node({ id: 'b', file: 'b.py', after: ['a'] })
      ]),
      'a.py': 'print("before")\nraise SystemExit(3)',
      'b.py': 'print("after")'
    });
    const { status, stdout, stderr } = await project.slipway('run', 'flow.pipeline');
    expect({ status, stdout }).toEqual({ status: 1, stdout: 'before\n' });
    expect(stderr).toContain('in a.py: it ended with status 3');
  }
);

test.concurrent('parameters reach the nodes that ask for them, as text', async () => {
  const declare = (name: string, type: string, value: unknown, required = false) => ({
    name,
    required,
    default_value: { type, value }
  });
  const pipeline_parameters = [
    declare('ROWS', 'Integer', 5),
    declare('FAST', 'Bool', false),
    declare('SOURCE', 'String', '', true),
    declare('NOTE', 'String', ''),
    declare('OTHER', 'Float', 0.5)
  ];
  const properties = { pipeline_parameters: ['ROWS', 'FAST', 'SOURCE', 'NOTE'] };
  const project = new Project({
    'flow.pipeline': pipeline([node({ id: 'a', file: 'a.py', properties })], {
      properties: { pipeline_parameters }
    }),
    'a.py':
      'import os\nprint([os.getenv(name) for name in "ROWS FAST NOTE OTHER".split()], open(os.environ["SOURCE"]).read())',
    'rows.csv': 'a,b'
  });
  const run = (...values: string[]) =>
    project.slipway('run', 'flow.pipeline', ...values.flatMap(value => ['--param', value]));
  expect(await run()).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('needs the parameter SOURCE')
  });
  expect(await run('ROWS=x')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('takes a whole number')
  });
  expect(await run('SOURCE=rows.csv', 'FAST=yes')).toMatchObject({
    status: 0,
    stdout: "['5', 'True', None, None] a,b\n"
  });
});

test.concurrent(
  '--reuse runs a node again if its script or a module changed, or caching is off',
  async () => {
    const stamp = 'import uuid\nprint(uuid.uuid4())\n';
    const project = new Project({
      'flow.pipeline': pipeline([
        node({ id: 'a', file: 'same.ipynb' }),
        node({ id: 'b', file: 'edited.py' }),
        node({ id: 'c', file: 'importing.py' }),
        node({ id: 'd', file: 'same.ipynb', properties: { disable_node_caching: 'True' } })
      ]),
      'same.ipynb': notebook([stamp]),
      'edited.py': stamp,
      'importing.py': `import module\n${stamp}`,
      'module.py': ''
    });
    const lines = async () =>
      (await project.output('run', 'flow.pipeline', '--reuse')).trim().split('\n');
    const first = await lines();
    expect((await lines()).map((line, at) => line === first[at])).toEqual([
      true,
      true,
      true,
      false
    ]);
    project.write({ 'edited.py': `${stamp}pass`, 'module.py': 'pass' });
    expect((await lines()).map((line, at) => line === first[at])).toEqual([
      true,
      false,
      false,
      false
    ]);
  }
);

test.concurrent('dependencies pass ignore rules, but a pattern sends no credentials', async () => {
  const properties = {
    dependencies: ['*.csv', '*.json', 'lost.txt'],
    include_subdirectories: true
  };
  const project = new Project({
    'flows/flow.pipeline': pipeline([node({ id: 'a', file: '../code/a.py', properties })]),
    '.git/HEAD': '',
    '.gitignore': '*.csv',
    'code/a.py':
      'import os\nprint(sorted(name for _, _, names in os.walk(chr(46)) for name in names))',
    'code/top.csv': '',
    'code/deep/down.csv': '',
    'code/credentials.json': '{}',
    'code/other.txt': ''
  });
  const { stdout, stderr } = await project.slipway('run', 'flows/flow.pipeline');
  expect(stdout).toBe("['a.py', 'down.csv', 'top.csv']\n");
  expect(stderr).toContain('Held back as credentials: ../code/credentials.json');
});

test.concurrent(
  'outputs are copied beside a node in another folder, unless it has its own',
  async () => {
    const project = new Project({
      'flow.pipeline': pipeline([
        node({ id: 'a', file: 'make.py', properties: { outputs: ['sets', 'rate.txt', 'deep'] } }),
        node({
          id: 'b',
          file: 'deep/down/use.py',
          after: ['a'],
          properties: { dependencies: ['rate.txt'] }
        })
      ]),
      'make.py':
        'import os\nos.mkdir("sets")\nfor name in "sets/a", "rate.txt": open(name, "w").write("made")',
      'deep/down/use.py': 'print(open("sets/a").read(), open("rate.txt").read())',
      'deep/down/rate.txt': 'own'
    });
    expect(await project.output('run', 'flow.pipeline')).toBe('made own\n');
  }
);

const UNRUNNABLE = {
  'bad.pipeline': pipeline([
    node({ id: 'a', file: 'good.py' }),
    node({ id: 'b', op: 'some-catalog:0f0f', label: 'Download', after: ['a'] }),
    node({ id: 'c', op: 'execute-r-node', file: 'plot.r' }),
    { ...node({ id: 'd', label: 'Model' }), type: 'model_node' },
    node({ id: 'e', file: 'gone.ipynb' }),
    node({ id: 'f', file: 'torn.ipynb' })
  ]),
  'good.py': 'print("good")',
  'torn.ipynb': '{'
};

test.concurrent.each(['plan', 'run'])('%s names every node that cannot run', async command => {
  const project = new Project(UNRUNNABLE);
  const { status, stdout, stderr } = await project.slipway(command, 'bad.pipeline');
  expect({ status, stdout, stored: project.stored() }).toEqual({
    status: 2,
    stdout: '',
    stored: []
  });
  expect(stderr.trim().split('\n')).toEqual(
    [
      /"Download".*catalogs/,
      /"plot".*R script/,
      /"Model".*model_node/,
      /"gone".*no file gone.ipynb/,
      /"torn".*not valid JSON/
    ].map(pattern => expect.stringMatching(pattern))
  );
});

describe('through the routes', () => {
  const project = new Project(UNRUNNABLE);
  let jupyter: Jupyter;
  beforeAll(async () => void (jupyter = await Jupyter.start(project)));
  afterAll(() => jupyter.stop());

  test('the outline keeps the nodes that cannot run', async () => {
    const { steps, warnings } = await jupyter.call('POST', 'outline', { path: 'bad.pipeline' });
    expect(steps.map(({ name }: { name: string }) => name)).toEqual([
      'good',
      'Download',
      'plot',
      'Model',
      'gone',
      'torn'
    ]);
    expect(steps[1]).toMatchObject({ after: ['good'], cells: [], head: null });
    expect(warnings).toMatchObject(Array(5).fill({ blocks: true }));
  });

  test('a pipeline may come as text or as JSON', async () => {
    const live = pipeline([node({ id: 'a', file: 'good.py' })]);
    const request = { path: 'bad.pipeline', notebook: JSON.stringify(live) };
    expect((await jupyter.call('POST', 'plan', request)).files.count).toBe(1);
    const { id } = await jupyter.call('POST', 'runs', {
      ...request,
      notebook: live,
      requestId: 'one'
    });
    expect(await project.output('logs', id, '--follow')).toBe('good\n');
  });

  test("no node or reference reaches outside the server's root", async () => {
    writeFiles(project.top, { 'private.ipynb': notebook(['print("private")']) });
    symlinkSync(path.join(project.top, 'private.ipynb'), path.join(project.folder, 'link.ipynb'));
    for (const file of [
      '../private.ipynb',
      'link.ipynb',
      path.join(project.top, 'private.ipynb')
    ]) {
      const referring = notebook([{ source: '', tags: ['notebook:other'] }]);
      Object.assign(referring.cells[0].metadata, { notebook_path: file });
      for (const request of [
        { path: 'new.pipeline', notebook: pipeline([node({ id: 'a', file })]) },
        { path: 'new.ipynb', notebook: referring }
      ]) {
        const { warnings } = await jupyter.call('POST', 'outline', request);
        expect(warnings[0]).toMatchObject({
          blocks: true,
          message: expect.stringContaining('outside the Jupyter')
        });
      }
    }
  });
});
