import { describe, expect, test } from 'vitest';
import type { Preview } from '../../src/contract/plan';
import { type CellSpec, notebook, parameters, step } from '../support/notebooks';
import { Project } from '../support/project';

const markdown = (source: string): CellSpec => ({ source, type: 'markdown' });
const tagged = (source: string, ...tags: string[]): CellSpec => ({ source, tags });
const plan = (cells: CellSpec[], ...options: string[]): Promise<Preview> =>
  new Project({ 'n.ipynb': notebook(cells) }).json('plan', 'n.ipynb', ...options);
const after = ({ steps }: Preview) => Object.fromEntries(steps.map(s => [s.name, s.after]));

describe('the graph', () => {
  test('branches, and says what makes each edge', async () => {
    const preview = await plan([
      parameters('rows = 3'),
      'import numpy as np',
      step('Load data', 'data = np.arange(rows)\nnp.save("raw.npy", data)'),
      step('left', 'low = data.min()'),
      step('right', 'high = np.load("raw.npy").max()'),
      step('aside', 'print(rows)', undefined, 'prev:left'),
      step('join', 'print(low, high)')
    ]);
    expect(preview.prelude).toEqual([0, 1]);
    expect(preview.steps.map(({ name, edges }) => [name, edges])).toMatchObject([
      ['Load data', []],
      ['left', [{ from: 'Load data', variables: ['data'], files: [] }]],
      ['right', [{ from: 'Load data', variables: [], files: ['raw.npy'] }]],
      ['aside', [{ from: 'left', reasons: ['prev'] }]],
      ['join', [{ variables: ['low'] }, { variables: ['high'] }]]
    ]);
  });

  test.each([
    ['a rebound name', 'x = 1', 'x = 2', 'print(x)', ['b']],
    ['a name that may be rebound', 'x = 1', 'if input: x = 2', 'print(x)', ['a', 'b']],
    ['a change through an alias', 'x = []; y = [x]', 'x.append(1)', 'print(y)', ['b']],
    ['a read that changes nothing', 'x = [1]', 'print(x.count(1))', 'print(x)', ['a']],
    ["a function's globals", 'def f(): return k', 'k = 1', 'f()', ['a', 'b']],
    ['eval', 'x = 1', 'y = 1', 'eval(input())', ['a', 'b']],
    ['an option', 'import os; os.environ["A"] = "1"', 'y = 1', 'z = 1', ['a']],
    [
      'seeded numbers',
      'import random; random.seed(1)',
      'random.random()',
      'random.random()',
      ['a', 'b']
    ],
    ['unseeded numbers', 'import random', 'random.random()', 'random.random()', ['a']],
    ['shell lines', '!true', 'y = 1', '!true', ['a']],
    ['an unknown package', 'import mlflow', 'mlflow.log(1)', 'mlflow.log(2)', ['a', 'b']],
    ['a folder to write in', 'import os; os.mkdir("d")', 'y = 1', 'open("d/f", "w")', ['a']],
    [
      'no folder that both make',
      'y = 1',
      'import os; os.makedirs("d", exist_ok=True)',
      'import os; os.makedirs("d", exist_ok=True); open("d/f", "w")',
      []
    ],
    ['an appended file', 'open("f", "w")', 'y = 1', 'open("f", "a")', ['a']],
    ['a written module', '%%writefile m.py\nv = 1', 'y = 1', 'import m; m.v', ['a']]
  ])('orders steps by %s', async (_, a, b, c, expected) => {
    expect(after(await plan([step('a', a), step('b', b), step('c', c)])).c).toEqual(expected);
  });

  test('follows --split', async () => {
    const cells = [
      markdown('# Title\n## 1. Lade Größen\n```\n# no heading\n```'),
      step('tagged', 'x = 1'),
      'y = x',
      markdown('Report\n------'),
      tagged('x = 5', 'skip'),
      'print(y)'
    ];
    const names = async (split: string) => Object.keys(after(await plan(cells, '--split', split)));
    expect(await Promise.all(['tags', 'headings', 'cells', 'none'].map(names))).toEqual([
      ['tagged'],
      ['lade_gro_en', 'report'],
      ['cell_2', 'cell_3', 'cell_6'],
      ['n']
    ]);
  });

  test('joins a recurring step only where that changes nothing', async () => {
    const apart = await plan([step('a', 'x = 1'), step('b', 'y = 2'), step('a', 'z = x')]);
    expect(apart.steps).toMatchObject([{ cells: [0, 2] }, { cells: [1] }]);
    const tangled = await plan([step('a', 'x = 1'), step('b', 'y = x'), step('a', 'x = 2')]);
    expect(after(tangled)).toEqual({ a: [], b: ['a'], 'a (2)': ['a'] });
    expect(tangled.warnings).toMatchObject([{ cell: 2 }]);
  });

  test('lifts shared cells above steps only where that changes nothing', async () => {
    const preview = await plan([
      step('a', 'print(pow(2, 3), helper())'),
      tagged('def helper(): return 1', 'functions'),
      tagged('from math import pow', 'imports'),
      step('b', 'print(pow(2, 3))')
    ]);
    expect(preview).toMatchObject({ prelude: [1], steps: [{ cells: [0] }, { cells: [2, 3] }] });
  });
});

describe('before a run', () => {
  test('there are warnings at the cell', async () => {
    const { warnings } = await plan([
      step('a', 'import sqlite3\ndb = sqlite3.connect(":memory:")\nprint(later)'),
      step('b', 'later = 1\ndef f():\n    return nowhere\ndb.close()'),
      'try: optional\nexcept NameError: pass',
      'x = ('
    ]);
    expect(warnings.map(({ cell, line, message }) => [cell, line, message.slice(0, 40)])).toEqual([
      [0, 3, 'later is used in cell 1, line 3, before '],
      [0, undefined, 'db from cell 1 is a connection, which is'],
      [1, 3, 'Nothing defines nowhere, which cell 2, l'],
      [3, 1, expect.stringContaining('Syntax error in cell 4')]
    ]);
  });

  test('a script that never calls its function is pointed out', async () => {
    const defines = 'import os\nRATE = 0.1\ndef train():\n    print(os.getcwd(), RATE)\n';
    const calls = `${defines}if __name__ == "__main__":\n    train()\n`;
    const project = new Project({ 'idle.py': defines, 'busy.py': calls });
    expect((await project.json('plan', 'idle.py')).warnings).toEqual([
      { message: expect.stringContaining('idle.py defines functions but calls none') }
    ]);
    expect((await project.json('plan', 'busy.py')).warnings).toEqual([]);
  });

  test('a tag that is nearly right is pointed out', async () => {
    const { warnings } = await plan([tagged('x = 1', 'Step:a', 'parameter', 'hide-input')]);
    expect(warnings.map(({ message }) => message.split(' ')[2])).toEqual(['Step:a', 'parameter']);
  });

  test.each([
    [
      step('b', '', undefined, 'prev:typo'),
      /prev:typo on cell 2 names no step above it; name one of a/
    ],
    [step('b', '', undefined, 'step:c'), /cell 2 start more than one step/],
    [step('b', '', { retries: -1 }), /metadata.slipway of cell 2 is not valid \(retries/],
    [step('b', '', { compute: { memory: '4 GB' } }), /Step b: Memory "4 GB"/]
  ])('a wrong tag or option is refused: %#', async (cell, message) => {
    const project = new Project({ 'n.ipynb': notebook([step('a', 'x = 1'), cell]) });
    expect(await project.slipway('run', 'n.ipynb')).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(message)
    });
    expect(project.stored()).toEqual([]);
  });
});
