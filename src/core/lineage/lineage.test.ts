import { describe, expect, test } from 'vitest';
import { edgesOf } from '../../../tests/support/graphs';
import { fc } from '../../../tests/support/properties';
import { type Direction, type Item, OneItem } from '../../contract/artifacts';
import { artifactId } from '../store/layout';
import { changedCells, changedFiles } from './code-diff';
import { nodesOnCycles } from './cycles';
import { ids, parseId } from './ids';
import { fileNameOf, item, kindOfFile, kindOfVariable } from './items';
import { cellThatMade } from './maker';
import { withExpansion } from './merge';
import { type IReach, NEIGHBOURS, walk, WHOLE } from './walk';

const file = (name: string, fields: Partial<Item> = {}) =>
  item({ id: name, name, kind: 'file', ...fields });

describe('ids', () => {
  const attempt = { run: 'a-1', step: 'notebook', attempt: 2 };
  test.each([
    [artifactId(attempt, 7), { is: 'made', run: 'a-1', attempt, position: 7 }],
    [ids.outside(attempt, 0), { is: 'outside', run: 'a-1', attempt, position: 0 }],
    [ids.metrics(attempt), { is: 'metrics', run: 'a-1', attempt }],
    [ids.execution(attempt), { is: 'execution', run: 'a-1', attempt }],
    [ids.notebook('a-1'), { is: 'notebook', run: 'a-1' }],
    [ids.foreign('artifact', '12'), { is: 'foreign', node: 'artifact', id: '12' }],
    ['a-1', null],
    ['../a.b.1.0.0', null],
    ['mlmd_artifact_1 OR 1', null]
  ])('%s', (id, parsed) => expect(parseId(id)).toEqual(parsed));

  test("a bundled file's id gives back any name, and is one that a route takes", () =>
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), fc.nat(), (name, size) => {
        const input = { name, size, sha256: 'a'.repeat(64) };
        expect(parseId(OneItem.parse({ id: ids.input(input) }).id)).toEqual({
          is: 'input',
          file: input
        });
      })
    ));
});

test.each([
  ['out/Train.CSV.gz', 'dataset'],
  ['features.h5', 'dataset'],
  ['best_model.h5', 'model'],
  ['model.pkl', 'model'],
  ['lookup.pkl', 'file'],
  ['mlpipeline-metrics.json', 'metrics'],
  ['plot.png', 'file']
])('the file %s is a %s', (name, kind) => expect(kindOfFile(name)).toBe(kind));

test.each([
  ['clf', '__main__.Mine', false, 'model'],
  ['scaler', 'sklearn.preprocessing._data.StandardScaler', true, 'model'],
  ['model_scores', 'pandas.core.frame.DataFrame', true, 'dataset'],
  ['model_name', 'builtins.str', true, 'value'],
  ['net', '__main__.Net', true, 'model']
])('the variable %s, a %s, is of its kind', (name, type, isTicked, kind) =>
  expect(kindOfVariable(name, type, isTicked)).toBe(kind)
);

test.each([
  [file('../../etc/passwd'), 'passwd'],
  [file('a/..'), 'a'],
  [file('..'), 'artifact'],
  [file('a\\b\n.txt'), 'a_b_.txt'],
  [file('model', { type: 'a.B' }), 'model.pkl'],
  [file('metrics', { kind: 'metrics' }), 'metrics.json']
])('a saved name has no folder: %#', (one, name) => expect(fileNameOf(one)).toBe(name));

describe('the cell that made it', () => {
  const cells = [
    'import pandas as pd\npath = "out/scores.csv"',
    'model = Ridge()\nnet = Net()',
    'model.fit(x, y)\nmy_model = 1',
    'for batch in data:\n    loss = net(batch)\n    loss.backward()\n    torch.save(net, f"epoch-{n}.pt")',
    'table, rest = split(model.predict(x))\ntable.to_csv("table.csv")\nacc = 1',
    '# model.fit(a, b)\nprint(pd.read_csv("table.csv"), table, acc == 1, f(table=2))'
  ].map((source, index) => ({ index, id: `${index}`, source, step: 'a' }));
  test.each([
    [file('model', { kind: 'model', type: 'a.B' }), 2],
    [file('net', { kind: 'model', type: 'a.B' }), 3],
    [file('table', { kind: 'dataset', type: 'a.B' }), 4],
    [file('table.csv'), 4],
    [file('epoch-12.pt'), 3],
    [file('out/scores.csv'), 0],
    [file('metrics', { kind: 'metrics', metrics: { acc: 1 } }), 4],
    [file('un(known'), 0]
  ])('%#', (artifact, index) => expect(cellThatMade(artifact, cells)!.index).toBe(index));
});

describe('a walk', () => {
  const through = async (root: string, text: string, reach: Partial<IReach> = {}) => {
    const pairs = text.split(' ').map(pair => pair.split('>'));
    const linksOf = async ({ id }: Item, direction: Direction) => {
      const [near, far] = direction === 'upstream' ? [1, 0] : [0, 1];
      const links = pairs
        .filter(pair => pair[near] === id)
        .map(pair => ({ item: file(pair[far]) }));
      return { links, more: false };
    };
    return { ...(await walk(file(root), linksOf, { ...WHOLE, ...reach })), problems: [] };
  };

  test('gives ancestors and descendants, and no siblings', async () => {
    expect(edgesOf(await through('b', 'a>b a>x b>c y>c c>d'))).toEqual(['a > b', 'b > c', 'c > d']);
  });

  test('ends at a cycle, and marks only the nodes on it', async () => {
    const { nodes } = await through('e', 'a>b b>c c>b c>d d>d d>e');
    expect(
      nodes
        .filter(({ problem }) => problem)
        .map(({ id }) => id)
        .sort()
    ).toEqual(['b', 'c', 'd']);
  });

  test('says where it was cut, and expanding there gives the rest', async () => {
    const text = 'a>r b>r c>r z>c';
    const first = await through('r', text, { width: 2 });
    expect(first.nodes.map(({ id, more }) => [id, ...more].join())).toEqual([
      'r,upstream',
      'a',
      'b'
    ]);
    const addition = await through('r', text, { ...NEIGHBOURS, directions: ['upstream'] });
    const whole = withExpansion(first, addition, 'upstream');
    expect(edgesOf(whole)).toEqual(['a > r', 'b > r', 'c > r']);
    expect(whole.nodes.filter(({ more }) => more.length).map(({ id }) => id)).toEqual(['c']);
  });

  test('the nodes on cycles are those that reach themselves', () =>
    fc.assert(
      fc.property(fc.array(fc.tuple(fc.nat(6), fc.nat(6)), { maxLength: 12 }), pairs => {
        const reaches = (from: number, to: number, hops: number): boolean =>
          hops > 0 &&
          pairs.some(
            ([a, b]) => a === from && (b === to || (b !== from && reaches(b, to, hops - 1)))
          );
        const expected = [0, 1, 2, 3, 4, 5, 6].filter(node => reaches(node, node, 7)).map(String);
        const edges = pairs.map(([from, to]) => ({ from: `${from}`, to: `${to}` }));
        expect(nodesOnCycles(edges).sort()).toEqual(expected);
      })
    ));
});

describe('changes to code', () => {
  const cells = (text: string) =>
    text.split(' ').map(cell => ({ id: cell[0], source: cell.slice(2).replaceAll('/', '\n') }));
  const changes = (before: string, after: string) =>
    changedCells(cells(before), cells(after)).map(({ lines }) =>
      lines
        .map(({ change, text }) => ({ same: ' ', added: '+', removed: '-' })[change] + text)
        .join('')
    );

  test.each([
    ['a:x b:y/z', 'a:x b:y/z', []],
    ['a:x b:y/z', 'a:x b:y/w', [' y-z+w']],
    ['a:x b:y c:z', 'a:x n:new c:zz', ['-y+new', '-z+zz']],
    ['a:x b:y', 'a:x', ['-y']],
    ['a:x b:y c:z', 'b:y c:z a:x', [' x']],
    // Ids made from positions.
    ['0:x 1:y', '0:new 1:x 2:y', ['+new']]
  ])('%s to %s', (before, after, expected) => expect(changes(before, after)).toEqual(expected));

  test('files differ by hash or presence', () => {
    expect(changedFiles({ a: '1', b: '1', constructor: '1' }, { a: '1', b: '2', c: '1' })).toEqual([
      'b',
      'c',
      'constructor'
    ]);
  });
});
