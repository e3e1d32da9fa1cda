import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { preview, tableOf } from '../../../tests/support/previews';
import { fc } from '../../../tests/support/properties';
import { SlipwayError } from '../../contract/errors';

const bytes = (text: string) => Buffer.from(text, 'latin1');
const notebook = (cells: unknown[]) => JSON.stringify({ nbformat: 4, metadata: {}, cells });

test.each<[string | Buffer, string, string | null]>([
  [bytes('\x89PNG\r\n\x1a\n'), 'image', 'image'],
  ['<?xml version="1.0"?>\n<!-- x -->\n<svg xmlns="x"/>', 'image', 'text'],
  ['<!DOCTYPE html><p>x', 'html', 'text'],
  ['{"a": [1, 2]}', 'json', 'json'],
  ['{"a": 1}\n{"a": 2}\n', 'table', 'jsonl'],
  [notebook([]), 'notebook', 'json'],
  ['a\tb\n1\t2\n', 'table', 'delimited'],
  ['[INFO] started\n[INFO] done\n', 'text', 'text'],
  ['2024-01-05 10:00:00,123 started\n2024-01-05 10:00:01,456 done\n', 'text', 'text'],
  ['Well, it ran.\nThen, it failed.\n', 'text', 'text'],
  [bytes('\x80\x05\x95cos\nsystem\n'), 'none', 'pickle'],
  [bytes('\0\x01\x02\x03'), 'none', null],
  ['', 'none', null]
])('an output without an extension is known by its content: %#', async (content, kind, format) => {
  expect(await preview('output', content)).toMatchObject({ kind, format });
});

test('a type of Pipelines says what content cannot', async () => {
  const kindAs = async (pipelinesType: string) =>
    (await preview('out', '# x', { pipelinesType })).kind;
  expect([await kindAs('system.Markdown'), await kindAs('system.HTML')]).toEqual([
    'markdown',
    'html'
  ]);
});

test('JSON keeps its long numbers, its order and the NaN that Python writes', async () => {
  expect(await preview('a.json', '{"2":9007199254740993,"1":[NaN,{}],"s":"a\\",{"}')).toMatchObject(
    {
      text: '{\n  "2": 9007199254740993,\n  "1": [\n    NaN,\n    {}\n  ],\n  "s": "a\\",{"\n}'
    }
  );
});

test('JSON is laid out as JavaScript would', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.jsonValue()), async value => {
      const text = JSON.stringify(value, null, 2);
      expect(await preview('a.json', JSON.stringify(value))).toMatchObject({ text });
    })
  );
});

test('broken JSON is shown as text, and says so', async () => {
  expect(await preview('a.json', '{"a": 1,')).toMatchObject({
    kind: 'text',
    notes: [expect.stringContaining('not valid JSON')]
  });
});

test('JSON Lines are a table, less the broken ones', async () => {
  const made = await preview('a.jsonl', '{"id":9007199254740993,"t":{"a":[1,2]}}\n{"id\n{"x":"y"}');
  expect(tableOf(made).rows).toEqual([
    ['9007199254740993', '{"a": [1, 2]}', null],
    [null, null, 'y']
  ]);
  expect(made.notes).toEqual([expect.stringContaining('Line 2')]);
});

test('JSON Lines may begin with a comment, and a stray NUL does not make text binary', async () => {
  expect(tableOf(await preview('a.jsonl', '# x\r{"a":1}\r{"a":2}')).rows).toEqual([['1'], ['2']]);
  expect(tableOf(await preview('a.csv', 'a,b\nx\0,y')).rows).toEqual([['x\0', 'y']]);
});

test('gzip is inflated only as far as is shown', async () => {
  const member = gzipSync(Buffer.alloc(2 ** 20, '1,2\n'));
  const packed = Buffer.concat([gzipSync('a,b\n'), ...Array<Buffer>(4096).fill(member)]);
  expect(await preview('a.csv.gz', packed)).toMatchObject({
    isGzipped: true,
    table: { rowCount: null }
  });
  expect(await preview('out', gzipSync('[1]'))).toMatchObject({ kind: 'json', isGzipped: true });
});

test('what is too long is cut or left out, with a word on it', async () => {
  expect((await preview('a.log', 'x\n'.repeat(400_000))).notes).toEqual([
    expect.stringContaining('Only the start')
  ]);
  const large = Buffer.concat([bytes('\xff\xd8\xff'), Buffer.alloc(8e6)]);
  expect(await preview('a.jpg', large)).toMatchObject({ kind: 'none', format: 'image' });
});

test.each<[string, Buffer]>([
  ['a.csv', bytes('\0\x01\x02\x03')],
  ['a.png', bytes('not found')],
  ['a.csv.gz', gzipSync('a,b\n1,2\n').subarray(0, 20)],
  ['a.npy', bytes("\x93NUMPY\x01\0\x20\0{'descr': '<f8', 'shape': (9,)} ")],
  ['a.zip', bytes('PK\x03\x04 and no directory')],
  ['a.safetensors', bytes('\xff\0\0\0\0\0\0\0{"a":')]
])('a corrupt %s is refused by name', async (name, content) => {
  await expect(preview(name, content)).rejects.toMatchObject({
    code: 'invalid',
    message: expect.stringMatching(`^${name} cannot be read \\(.+\\); `)
  });
});

test("the store's own failure passes through", async () => {
  const away = new SlipwayError('unreachable', 'The store is away.');
  const source = { size: 10, read: () => Promise.reject(away) };
  await expect(preview('a.csv', null, { bytes: source })).rejects.toBe(away);
});

test('a safetensors header gives its tensors', async () => {
  const header = JSON.stringify({ w: { dtype: 'F32', shape: [2, 3], data_offsets: [0, 24] } });
  const length = Buffer.from([header.length, 0, 0, 0, 0, 0, 0, 0]);
  expect(
    await preview('model', Buffer.concat([length, bytes(header), Buffer.alloc(24)]))
  ).toMatchObject({
    format: 'safetensors',
    parts: [{ kind: 'facts' }, { table: { rows: [['w', 'F32', '(2, 3)', '6']] } }]
  });
});

test('a notebook keeps neither its claim to trust nor outputs that act', async () => {
  const data = { 'text/plain': ['a', 'b'], 'application/javascript': 'x', 'text/vnd.mermaid': 'x' };
  const outputs = [{ output_type: 'display_data', data, metadata: {} }, { output_type: 'odd' }];
  const cell = { cell_type: 'code', source: 'x', metadata: { trusted: true }, outputs };
  const made = await preview('a.ipynb', notebook([cell, 7]));
  const [shown, ...others] = JSON.parse('text' in made ? made.text : '').cells;
  expect([shown.metadata, shown.outputs, others]).toEqual([
    { editable: false },
    [{ output_type: 'display_data', data: { 'text/plain': 'ab' }, metadata: {} }],
    []
  ]);
  expect(made.notes).toHaveLength(2);
});

const ROC = [
  { confidenceThreshold: 0.1, recall: 1, falsePositiveRate: 1 },
  { confidenceThreshold: 0.5, recall: 1, falsePositiveRate: 0.5 },
  { confidenceThreshold: 'Infinity' }
];
const MATRIX = {
  annotationSpecs: [{ displayName: 'cat' }, { displayName: 'dog' }],
  rows: [{ row: [5, 1] }, { row: [0, 4] }]
};
const COUNTS = {
  kind: 'matrix',
  labels: ['cat', 'dog'],
  counts: [
    [5, 1],
    [0, 4]
  ]
};

test("Pipelines' metrics are drawn from metadata, and their address is not read", async () => {
  const made = await preview('metrics', null, {
    pipelinesType: 'system.ClassificationMetrics',
    bytes: { size: 1, read: () => Promise.reject(new Error('read')) },
    metadata: {
      f1: 0.5,
      note: 'x',
      confidenceMetrics: { list: ROC },
      confusionMatrix: { struct: MATRIX }
    }
  });
  expect(made).toMatchObject({
    parts: [{ values: [['f1', 0.5]] }, { kind: 'roc', area: 0.75 }, COUNTS]
  });
});

test('a faulty slice spoils only its own chart', async () => {
  const evaluationSlices = [
    { slice: 'old', sliceClassificationMetrics: { confusionMatrix: { ...MATRIX, rows: [] } } },
    { slice: 'new', sliceClassificationMetrics: { confidenceMetrics: ROC.slice(1) } }
  ];
  expect(await preview('a.json', JSON.stringify({ evaluationSlices }))).toMatchObject({
    parts: [{ kind: 'roc', title: 'new', area: null }],
    notes: [expect.stringContaining('matrix of old')]
  });
});

test("Kale's and Elyra's metrics and inline viewers are drawn, and others not fetched", async () => {
  const metrics = [{ name: 'accuracy', numberValue: 0.9, format: 'PERCENTAGE' }];
  expect(await preview('mlpipeline-metrics.json', JSON.stringify({ metrics }))).toMatchObject({
    parts: [{ values: [['accuracy', 0.9]] }]
  });
  const schema = ['fpr', 'tpr', 'thresholds'].map(name => ({ name }));
  const outputs = [
    { type: 'markdown', source: '# x' },
    { type: 'confusion_matrix', labels: ['cat', 'dog'], source: 'cat,cat,5\ncat,dog,1\ndog,dog,4' },
    { type: 'roc', schema, source: '0,0,inf\n1,1,0' },
    { type: 'table', header: ['a'], source: '1\n2' },
    { type: 'web-app', storage: 'minio', source: 'minio://a/b' }
  ].map(output => ({ storage: 'inline', ...output }));
  expect(await preview('mlpipeline-ui-metadata.json', JSON.stringify({ outputs }))).toMatchObject({
    parts: [{ text: '# x' }, COUNTS, { area: 0.5 }, { table: { rows: [['1'], ['2']] } }],
    notes: [expect.stringContaining('minio://a/b')]
  });
});

test('a variable shows its summary or says why not, and its pickle is not read', async () => {
  const source = { size: 1, read: () => Promise.reject(new Error('read')) };
  const shown = (summary: unknown) =>
    preview('x', null, { pythonType: 'a.B', bytes: source, summary });
  expect(await shown({ version: 1, facts: { later: 'x', shape: '(2,)' } })).toMatchObject({
    parts: [
      {
        facts: [
          ['class', 'a.B'],
          ['shape', '(2,)']
        ]
      }
    ]
  });
  expect(await shown(null)).toMatchObject({
    reason: expect.stringContaining('No summary was saved')
  });
  expect(await shown({ version: 2 })).toMatchObject({ reason: expect.stringContaining('newer') });
  await expect(shown({ version: 1, table: 3 })).rejects.toMatchObject({ code: 'invalid' });
});
