import { expect, test } from 'vitest';
import { splitStatements } from './statements';

test.each([
  [['import a', 'x = f(\n1,\n)', 'y = """\nimport b\n\\"""\n"""', 'z = 1 + \\\n2']],
  [['@one\n@two(\n1)\ndef f():\n    a; b\n\n# why\n    return 1', 'class A: x = 1; y = 2']],
  [
    [
      'try:\n    import a\nexcept ImportError:\n    pass\nelse:\n    b\nfinally:\n    c',
      'elsewhere = 1'
    ]
  ],
  [["!echo it's (open", "files = !ls 'a", '%matplotlib inline', 'x = (1\n% 2)', 's = "(#" # )']],
  [['%%time\nimport a\nx = 1']]
])('a cell is cut between its statements: %j', statements => {
  expect(splitStatements(statements.join('\n')).map(({ text }) => text)).toEqual(statements);
});

test('a statement knows its place in code points', () => {
  expect(splitStatements('# 😀\na = "😀"; b = 2\r\nc')).toEqual([
    { start: 4, text: 'a = "😀"' },
    { start: 13, text: 'b = 2' },
    { start: 20, text: 'c' }
  ]);
});
