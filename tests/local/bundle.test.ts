import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { type CellSpec, type Files, notebook, parameters } from '../support/notebooks';
import { Project } from '../support/project';

/** Beside every notebook here, and wanted by none. */
const BYSTANDERS = { 'unused.py': '', 'notes_2024.md': '', 'other/big.bin': '' };
const empty = (...names: string[]) => Object.fromEntries(names.map(name => [name, '']));

async function bundled(cells: CellSpec[], files: Files, ...options: string[]) {
  const { files: found } = await new Project({
    'n.ipynb': notebook(cells),
    ...BYSTANDERS,
    ...files
  }).json('plan', 'n.ipynb', ...options);
  return {
    sent: found.largest.map((file: { name: string }) => file.name).sort(),
    held: Object.fromEntries(
      found.held.map((file: { name: string; reason: string }) => [file.name, file.reason])
    )
  };
}

describe('what the notebook uses is bundled, and nothing else', () => {
  test.each<[string, string, Files, string[]?]>([
    [
      'modules that import modules',
      'import a',
      { 'a.py': 'def f():\n  from b import x', 'b.py': 'open("t.csv")', 't.csv': '' }
    ],
    [
      'a package with its data',
      'from pkg.sub import x',
      {
        'pkg/__init__.py': '',
        'pkg/sub.py': 'from .deep import y',
        'pkg/deep.py': 'import top',
        'pkg/v.json': '',
        'top.py': ''
      }
    ],
    ['a package without __init__', 'from lib import used', empty('lib/used.py'), ['lib/idle.py']],
    [
      'a module one folder up',
      'import sys; sys.path.append(".."); import shared',
      empty('../shared.py'),
      ['../sibling.py']
    ],
    [
      'a file beside a module',
      'import lib.m',
      { 'lib/m.py': 'Path(__file__).parent / "w.npy"', 'lib/w.npy': '' }
    ],
    [
      'joined paths',
      'os.path.join("d", "a.csv"); Path("d") / "b.csv"; Path.cwd().parent / "c.csv"',
      empty('d/a.csv', 'd/b.csv', '../c.csv'),
      ['d/no.csv']
    ],
    [
      'formatted paths',
      'f"d/{x}.csv"; "%s.tsv" % x; "{}.npz".format(x); x + ".h5"',
      empty('d/a.csv', 'a.tsv', 'a.npz', 'a.h5'),
      ['d/a.txt']
    ],
    [
      'patterns',
      'glob.glob("img/**/*.png", recursive=True); Path("t").glob("*")',
      empty('img/a.png', 'img/x/y/b.png', 't/z'),
      ['img/a.jpg']
    ],
    [
      'a folder held in a variable',
      'ROOT = Path("data")\nread(ROOT / name)',
      empty('data/a', 'data/deep/b')
    ],
    [
      'shell lines and magics',
      '!python train.py --in=a.csv\n%run setup.ipynb\n%time open("t.txt")',
      {
        'train.py': 'import m',
        'setup.ipynb': notebook(['import k']),
        ...empty('m.py', 'k.py', 'a.csv', 't.txt')
      }
    ],
    ['a script that a cell writes', '%%writefile job.py\nimport m', empty('m.py')],
    [
      'files that a configuration names',
      'load("c.yaml")',
      { 'c.yaml': 'train: sets/a.csv', 'sets/a.csv': '' }
    ],
    [
      'a name and a suffix spelled apart',
      'name, kind = "train", "csv"\nopen(f"{name}.{kind}")',
      empty('train.csv'),
      ['train.pt']
    ],
    [
      'paths that a module derives from its own',
      'import sys; sys.path.append("../src")\nfrom proj import config\nconfig.RAW.glob("*.csv")',
      {
        '../src/proj/config.py':
          'ROOT = Path(__file__).resolve().parents[2]\nRAW = ROOT / "data" / "raw"',
        '../data/raw/a.csv': ''
      },
      ['../data/other.csv']
    ],
    [
      'a pattern under a variable',
      'ROOT = Path().resolve().parent\nROOT.rglob("*.csv")',
      empty('../a.csv', '../d/b.csv')
    ],
    [
      'a listing of a variable',
      'def load(top=".."): return os.listdir(f"{top}/d")',
      empty('../d/a'),
      ['../e/a']
    ],
    [
      'a project root that the code searches for',
      'top = next(p for p in Path.cwd().parents if (p / "pyproject.toml").exists())\nopen(top / "data/a.csv")',
      empty('../pyproject.toml', '../data/a.csv'),
      ['../data/b.csv']
    ],
    ['a pattern after a change of folder', '%cd ..\nglob.glob("*.csv")', empty('../a.csv')],
    [
      'not a pattern in a folder that only serves imports',
      'sys.path.append("..")\nglob.glob("**/*.csv"); f"{x}.csv"',
      {},
      ['../a.csv']
    ],
    ['a changed suffix', 'Path("a").with_suffix(".csv")', empty('a.csv')],
    [
      'what is read without being named',
      'import matplotlib.pyplot\n!make\nconnect("a.db")',
      empty('matplotlibrc', 'Makefile', 'a.db', 'a.db-wal')
    ],
    [
      'not everything for a folder that nothing names',
      'os.listdir(d); os.listdir(f()); d.glob("*"); f().glob("*"); glob.glob(f"{d}/*"); glob.glob(f())',
      {}
    ],
    ['a database URL', 'create_engine("sqlite:///shop.db")', empty('shop.db')],
    ['names with spaces and brackets', 'read("my data [v2].csv")', empty('my data [v2].csv')],
    [
      'not an old output',
      'df.to_csv("out.csv"); torch.save(m, "m.pt"); open("log.txt", "w")',
      {},
      ['out.csv', 'm.pt', 'log.txt']
    ],
    [
      'not what loose text happens to match',
      'print(f"{a}_{b}", f"{a}.{b}", "*" * 40, "a/b".split("/"), ".", f"{t}s")',
      {}
    ]
  ])('%s', async (_, source, wanted, unwanted = []) => {
    expect((await bundled([source], { ...wanted, ...empty(...unwanted) })).sent).toEqual(
      Object.keys(wanted).sort()
    );
  });

  test('a file that a parameter names', async () => {
    const { sent } = await bundled(
      [parameters('source = "a.csv"')],
      empty('b.csv'),
      '--param',
      'source=b.csv'
    );
    expect(sent).toEqual(['b.csv']);
  });
});

describe('held back', () => {
  const KEY = `{"private_key": "-----BEGIN PRIVATE KEY-----\\nAAAAAAAAAAAAAAAA"}`;
  const files = {
    '.gitignore': '\uFEFF*.log\r\ncache/\r\n*.parquet\r\n',
    '.slipwayignore': '!*.parquet',
    'd/.gitignore': 'local.csv',
    'd/project-4711.json': KEY,
    ...empty(
      '.env',
      'd/server.pem',
      'd/id_rsa',
      'd/a.csv',
      'd/a.parquet',
      'd/run.log',
      'd/local.csv',
      'd/cache/x',
      'd/venv/pyvenv.cfg'
    )
  };
  const cells = ['from dotenv import load_dotenv\nos.listdir("d")'];

  test('are credentials and what ignore rules name', async () => {
    expect(await bundled(cells, files)).toEqual({
      sent: ['d/.gitignore', 'd/a.csv', 'd/a.parquet'],
      held: {
        '.env': 'secret',
        'd/server.pem': 'secret',
        'd/id_rsa': 'secret',
        'd/project-4711.json': 'secret',
        'd/run.log': 'ignored',
        'd/local.csv': 'ignored',
        'd/cache': 'ignored'
      }
    });
  });

  test('unless chosen; a chosen folder still keeps its credentials', async () => {
    const { sent, held } = await bundled(cells, files, '--include', '.env', '--include', 'd');
    expect(sent).toEqual(expect.arrayContaining(['.env', 'd/run.log', 'd/cache/x']));
    expect(Object.keys(held)).toEqual(['d/id_rsa', 'd/project-4711.json', 'd/server.pem']);
  });

  test("by the repository's rules, except one that covers the notebook itself", async () => {
    const repository = { '../.git/HEAD': '', ...empty('a.csv') };
    expect(
      (await bundled(['open("a.csv")'], { ...repository, '../.gitignore': '*.csv' })).held
    ).toEqual({ 'a.csv': 'ignored' });
    expect(
      (await bundled(['open("a.csv")'], { ...repository, '../.gitignore': 'work/' })).sent
    ).toEqual(['a.csv']);
  });

  test('files never reach the store, and the failure says how to send them', async () => {
    const project = new Project({ 'n.ipynb': notebook(['open(".env")']), '.env': 'TOKEN=hunter2' });
    const { status, stderr } = await project.slipway('run', 'n.ipynb');
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining('.env is beside the notebook but was not sent')
    ]);
    expect(project.stored().filter(file => project.read(file).includes('hunter2'))).toEqual([]);
  });
});

test('a link loop is named', async () => {
  const project = new Project({ 'n.ipynb': notebook(['os.listdir("d")']), 'd/a': '' });
  symlinkSync('.', path.join(project.folder, 'd/again'));
  expect(await project.slipway('run', 'n.ipynb')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('d/again is a link to a folder that holds it')
  });
});
