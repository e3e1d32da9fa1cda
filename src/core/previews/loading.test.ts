import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, test } from 'vitest';
import { loadEach } from '../../../tests/support/loading';
import { temporaryFolder } from '../../../tests/support/notebooks';
import { previewFile } from '../../../tests/support/previews';
import { VENV } from '../../../tests/support/project';
import { fc } from '../../../tests/support/properties';
import { loadingCell } from './loading';

const PYTHON = path.join(VENV, 'bin', 'python');

const WRITER = String.raw`
import gzip, joblib, pickle, numpy as np
from pathlib import Path
from PIL import Image

german = "Preise;;;\r\n\r\nOrt;Preis;Tag;PLZ\r\nKöln €;1.234,5;01.02.2024;01067\r\n"
for name, data in {
    "ansi.csv": german.encode("cp1252"),
    "wide.csv": german.encode("utf-16"),
    "packed": gzip.compress(german.encode("utf-8-sig")),
    "doubt.csv": b"a;b\nx;1.234\n",
    "trailed.csv": b"a, b\n1, 2,\n3, 4,\n",
    "bare.csv": b"1.5,2\n3.5,4\n",
    "lines": b'\xef\xbb\xbf{"id": "007", "date": 1}\n{"id": "8", "date": 2}\n',
    "a.json.gz": gzip.compress(b'{"a": [1]}'),
    'a "b"\n\\.txt': "é".encode("utf-16"),
    "pickled": pickle.dumps({1: 2}),
    "unknown.bin": bytes(9),
}.items():
    Path(name).write_bytes(data)
np.save("columns.npy", np.asfortranarray(np.array([[0.1, 2], [3, 4]], ">f4")))
np.savez_compressed("both.npz", x=np.arange(3, dtype="i2"))
joblib.dump(np.arange(2), "dumped")
joblib.dump([5], "small.pkl", compress=3)
Image.new("RGB", (3, 2)).save("picture", "PNG")
`;

test('each kind of file is loaded by its cell', async () => {
  const folder = temporaryFolder();
  execFileSync(PYTHON, ['-c', WRITER], { cwd: folder });
  const frame = 'it.to_dict("list")';
  const german = { Ort: ['Köln €'], Preis: [1234.5], Tag: ['01.02.2024'], PLZ: ['01067'] };
  const cases: [string, string, unknown][] = [
    ['ansi.csv', frame, german],
    ['wide.csv', frame, german],
    ['packed', frame, german],
    ['doubt.csv', frame, { a: ['x'], b: ['1.234'] }],
    ['trailed.csv', frame, { a: [1, 3], b: [2, 4] }],
    ['bare.csv', frame, { 0: [1.5, 3.5], 1: [2, 4] }],
    ['lines', frame, { id: ['007', '8'], date: [1, 2] }],
    ['a.json.gz', 'it', { a: [1] }],
    ['a "b"\n\\.txt', 'it', 'é'],
    ['pickled', 'it[1]', 2],
    ['unknown.bin', 'it.stat().st_size', 9],
    ['columns.npy', 'it[1].tolist()', [3, 4]],
    ['both.npz', 'it["x"].tolist()', [0, 1, 2]],
    ['dumped', 'it.tolist()', [0, 1]],
    ['small.pkl', 'it', [5]],
    ['picture', 'it.size', [3, 2]]
  ];
  expect(await loadEach(PYTHON, folder, Object.fromEntries(cases))).toEqual(
    Object.fromEntries(cases.map(([name, , value]) => [name, value]))
  );
  const shown = async (name: string) => (await previewFile(path.join(folder, name))).preview;
  expect(await shown('columns.npy')).toMatchObject({
    parts: [
      { kind: 'facts' },
      {
        table: {
          rows: [
            ['0.1', '2.0'],
            ['3.0', '4.0']
          ]
        }
      }
    ]
  });
  expect(await shown('both.npz')).toMatchObject({
    parts: [{ kind: 'facts' }, { table: { rows: [['x', 'int16', '(3,)']] } }]
  });
});

test.each<[string, string | null, string[], string]>([
  ['out/Sales 2024.csv.gz', null, [], 'Sales_2024'],
  ['2024.csv', null, [], 'data_2024'],
  ['class.csv', null, [], 'class_data'],
  ['json.json', null, [], 'json_data'],
  ['model.pkl', null, ['model', 'model_2'], 'model_3'],
  ['input', 'builtins.list', [], 'input'],
  ['_größe', 'builtins.int', [], '_größe']
])('%s gets a name', (name, pythonType, taken, variable) => {
  expect(loadingCell({ path: 'x', name, pythonType, preview: null }, taken).variable).toBe(
    variable
  );
});

test('any name gives one assignment, with the path as its only string', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string(),
    fc.string({ unit: 'grapheme' })
  );
  const files = fc.sample(fc.record({ path: text, name: text }));
  const cells = files.map(file =>
    loadingCell({ ...file, name: `${file.name}.pkl`, pythonType: null, preview: null }, [])
  );
  const script = `
import ast, json, sys
def parts(code):
    *_, last = ast.parse(code).body
    return [last.targets[0].id, *(n.value for n in ast.walk(last) if isinstance(n, ast.Constant))]
print(json.dumps([parts(cell["code"]) for cell in json.load(sys.stdin.buffer)]))`;
  const options = { input: JSON.stringify(cells), maxBuffer: 1e8 };
  expect(JSON.parse(`${execFileSync(PYTHON, ['-c', script], options)}`)).toEqual(
    files.map((file, at) => [cells[at].variable, file.path])
  );
});
