import { expect, test } from 'vitest';
import { readCode } from './reading';

test('variables are named in Python, in shell lines and in settings', () => {
  const sources = ['os.getenv("A"); B = 1\n!curl -H "x: $C" ${D}\n%env E\n# "F"', 'a: ${oc.env:G}'];
  expect([...readCode(sources, []).named].sort()).toEqual(['A', 'C', 'D', 'E', 'G']);
});

test.each([
  ['print(os.environ["A"], os.environ["B"] == "x")', ['A', 'B']],
  ['os.environ["A"] = "1"; os.environ["A"]', []],
  ['%env A=1\nos.environ["A"]', []],
  ['if "A" in os.environ: os.environ["A"]', []],
  ['os.environ.update(found); os.environ["A"]', []],
  ['os.getenv("A")', []]
])('%j requires %j', (source, required) => {
  expect(readCode([source], []).required).toEqual(required);
});

test('a program in a shell line counts as its library, and a mere word does not', () => {
  const { libraries } = readCode(['!aws s3 ls\ndatasets = ["kaggle"]'], []);
  expect(libraries.map(({ name }) => name)).toEqual(['AWS']);
});
