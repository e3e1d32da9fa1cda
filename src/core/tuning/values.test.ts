import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import type { Parameter } from '../../contract/plan';
import { fromToken, itemValue, splitList, toLiteral, toToken } from './values';
import { matchValues, withValues } from './writing';

const parameter = (type: Parameter['type'], name = 'x', places: Parameter['places'] = []) => ({
  name,
  type,
  default: '0',
  help: '',
  places
});

test.each<[Parameter['type'], string, unknown[]]>([
  [
    'str',
    ` rbf, it's , "a, b", 'c "d"', 1, None, "None",`,
    ['rbf', "it's", 'a, b', 'c "d"', '1', null, 'None']
  ],
  ['float', '1e-3, .5, "auto"', [0.001, 0.5, 'auto']],
  ['tuple', "(64,), (64, 32), ['a)', True]", [[64], [64, 32], ['a)', true]]],
  ['dict', "{'a': 1, 'b': None}, {}", [{ a: 1, b: null }, {}]],
  ['bool', 'True, false', [true, false]],
  ['any', '3, sqrt, False', [3, 'sqrt', false]]
])('a list of %s: %s', (type, text, values) => {
  expect(splitList(text).map(item => JSON.parse(itemValue({ type }, item)!))).toEqual(values);
});

test('any value passes through JSON and a shell unquoted, and comes back', () => {
  const awkward = fc.constantFrom(
    'true',
    'NaN',
    '1',
    '',
    '$(id)',
    '${trialParameters.x}',
    '%41',
    '😀'
  );
  fc.assert(
    fc.property(fc.oneof(awkward, fc.jsonValue()), value => {
      const token = toToken(JSON.stringify(value));
      expect(token).toMatch(/^[\w.+/%-]+$/);
      expect(fromToken(token)).toBe(JSON.stringify(value));
    })
  );
});

test.each<[Parameter['type'], string, string, string]>([
  ['float', '0.1', '1', '1.0'],
  ['float', '0.1', '1e-7', '1e-7'],
  ['int', '1', '12345678901234567890', '12345678901234567890'],
  ['int', '1', 'null', 'None'],
  ['bool', 'False', 'true', 'True'],
  ['str', "'a'", '"rbf"', "'rbf'"],
  ['str', "'a'", String.raw`"it's \"x\"\n\/"`, String.raw`"it's \"x\"\n/"`],
  ['tuple', '(8, 4)', '[64]', '(64,)'],
  ['tuple', '8, 4', '[]', '()'],
  ['list', '[(1, 2)]', '[[3,4.0],[5]]', '[(3, 4.0), (5,)]'],
  ['dict', '{0: 1.0}', '{"0": 2.0, "1" : [true]}', '{0: 2.0, 1: [True]}'],
  ['dict', '{"0": 1}', '{"0": "a:"}', '{"0": "a:"}']
])('a %s written %s takes %s as %s', (type, written, json, literal) => {
  expect(toLiteral(json, parameter(type), written)).toBe(literal);
});

test('only the defaults change, wherever they stand', () => {
  const a = parameter('float', 'a', [{ cell: 1, start: 11, end: 14 }]);
  const b = parameter('str', 'b', [{ cell: 1, start: 16, end: 19 }]);
  const changed = withValues(['1', '# 😀\na, b = 0.1, "x"  # keep'], [a, b], { a: '2', b: '"yy"' });
  expect([...changed]).toEqual([[1, '# 😀\na, b = 2.0, "yy"  # keep']]);
});

test("the values of somebody else's experiment take the notebook's types", () => {
  const declared = [parameter('int', 'batch_size'), parameter('str', 'tag'), parameter('int', 'n')];
  const found = { '--batch-size': '32.0', tag: '7', n: '0.5', other: '1' };
  expect(matchValues(found, declared, false)).toEqual({
    values: { batch_size: '32', tag: '"7"' },
    left: ['n', 'other']
  });
});
