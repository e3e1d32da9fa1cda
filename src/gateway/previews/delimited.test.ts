import { expect, test } from 'vitest';
import { preview, tableOf } from '../../../tests/support/previews';
import { fc } from '../../../tests/support/properties';

/** The names, then the rows. */
async function grid(content: string | Buffer, name = 'a.csv') {
  const { columns, rows } = tableOf(await preview(name, content));
  return [columns.map(column => column.name), ...rows];
}

const TEXT = 'city;price;note\r\nKöln;1.234,5;"a;b"\r\nÅre;0,5;5 €\r\n';
const GRID = [
  ['city', 'price', 'note'],
  ['Köln', '1.234,5', 'a;b'],
  ['Åre', '0,5', '5 €']
];

test.each<[string, string | Buffer]>([
  ['as it is', TEXT],
  ['a byte-order mark', `\ufeff${TEXT}`],
  ['Windows-1252', Buffer.from(TEXT.replace('€', '\x80'), 'latin1')],
  ['UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['big-endian UTF-16', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
  ['a title', `Prices, by city, 2024\r\n${TEXT}`],
  ["a spreadsheet's title", `Prices;;\r\n;;\r\n${TEXT}`],
  ['a title and a date', `Prices\nExported;2024-01-05\n\n${TEXT}`],
  ['comments', `# a;b;c\n# more\n${TEXT}`],
  ["Excel's hint", `sep=;\r\n${TEXT}`],
  ['blank lines', `\n${TEXT.replaceAll('\r\n', '\r\r\n')}\n`],
  ['old Mac line ends', TEXT.replaceAll('\r\n', '\r')],
  ['a separator after each row', TEXT.replace(/("|€)\r/g, '$1;\r')],
  ['no last line end', TEXT.trimEnd()]
])('a table shows the same with %s', async (_, content) => {
  expect(await grid(content)).toEqual(GRID);
  expect(await preview('a.csv', content)).toMatchObject({
    dialect: { separator: ';', decimal: ',', thousands: '.' },
    table: { rowCount: 2, columns: [{ type: 'text' }, { type: 'number' }, { type: 'text' }] }
  });
});

test.each<[string, string, string[][]]>([
  [
    "pandas' index",
    ',a\n0,x\n',
    [
      ['', 'a'],
      ['0', 'x']
    ]
  ],
  [
    "R's row names",
    'a,b\nr,1,2\ns,3,4\n',
    [
      ['', 'a', 'b'],
      ['r', '1', '2'],
      ['s', '3', '4']
    ]
  ],
  [
    'years for names',
    'land,2020,2021\nx,1,2\n',
    [
      ['land', '2020', '2021'],
      ['x', '1', '2']
    ]
  ],
  [
    'no header',
    '5.1,a\n4.9,a\n',
    [
      ['0', '1'],
      ['5.1', 'a'],
      ['4.9', 'a']
    ]
  ],
  ['one column', 'name\nx;y\nz\nw\n', [['name'], ['x;y'], ['z'], ['w']]],
  ['one column with decimal commas', 'price\n1,5\n2,25\n', [['price'], ['1,5'], ['2,25']]],
  ['only a header', 'a,b\n', [['a', 'b']]],
  [
    'a space after each comma',
    'a, b\n1, "x, y"\n',
    [
      ['a', 'b'],
      ['1', 'x, y']
    ]
  ],
  [
    'a name that begins with #',
    '#,b\n1,2\n3,4\n',
    [
      ['#', 'b'],
      ['1', '2'],
      ['3', '4']
    ]
  ],
  [
    "a name like Parquet's signature",
    'PAR1,PAR2\n1,2\n',
    [
      ['PAR1', 'PAR2'],
      ['1', '2']
    ]
  ]
])('a table with %s', async (_, content, expected) => {
  expect(await grid(content)).toEqual(expected);
});

test('1.234 is read only as another value tells', async () => {
  const alone = await preview('a.csv', 'a;b\nx;1.234\n');
  expect(alone).toMatchObject({ dialect: { textColumns: [1] } });
  expect(alone.notes).toEqual([expect.stringContaining('In b, 1.234 may be a fraction or 1234')]);
  expect(await preview('a.csv', 'a;b\n0,5;1.234\n')).toMatchObject({
    dialect: { decimal: ',', thousands: '.' },
    notes: []
  });
  expect(await preview('a.csv', 'a;b\n0.5;1.234\n')).toMatchObject({
    dialect: { decimal: '.', thousands: null },
    notes: []
  });
});

test('uneven rows and an open quote are shown as far as they go, and named', async () => {
  const made = await preview('a.csv', 'a,b\n1,2\n3\n4,5,6\n7,8\n9,"x\n');
  expect(tableOf(made).rows).toEqual([
    ['1', '2'],
    ['3', null],
    ['4', '5,6'],
    ['7', '8']
  ]);
  expect(made.notes).toEqual([
    expect.stringContaining('Row 3 has 3 values'),
    expect.stringContaining('A quote in row 5')
  ]);
});

test('a huge file is read only at its start, and no cut row or character shows', async () => {
  const line = Buffer.from(`1,${'é'.repeat(600)}x\n`);
  let read = 0;
  const bytes = {
    size: 2 ** 31,
    async read(start: number, end: number) {
      read += end - start;
      return Buffer.concat([Buffer.from('id,b\n'), Buffer.alloc(end, line)]).subarray(start, end);
    }
  };
  const { rows, rowCount } = tableOf(await preview('a.csv', null, { bytes }));
  expect(new Set(rows.map(row => `${row.join()}\n`))).toEqual(new Set([`${line}`]));
  expect(rowCount).toBeNull();
  expect(read).toBeLessThan(1e6);
});

test('whatever a quoted table holds comes back', async () => {
  const value = fc.string({ unit: fc.constantFrom(...'ab é,;|\t"\n') });
  const rows = fc.array(fc.tuple(fc.nat(), value, value), { minLength: 1, maxLength: 8 });
  await fc.assert(
    fc.asyncProperty(rows, fc.constantFrom(...',;\t|'), async (body, separator) => {
      const all = [['id', 'first', 'second'], ...body.map(row => row.map(String))];
      const quoted = (text: string) => (/\W/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
      expect(await grid(all.map(row => row.map(quoted).join(separator)).join('\n'))).toEqual(all);
    })
  );
});
