import { createHash } from 'node:crypto';
import path from 'node:path';
import { expect, test } from 'vitest';
import { keys } from '../../src/core/store/layout';
import { notebook, writeFiles } from '../support/notebooks';
import { Project } from '../support/project';

/** A run with only the fields that format version 1 requires. */
function withLeanRun(): Project {
  const project = new Project();
  const put = (key: string, content: string | object) =>
    writeFiles(path.join(project.home, 'store'), { [key]: content });
  const blob = (content: string | object) => {
    const text = typeof content === 'string' ? content : JSON.stringify(content);
    const sha256 = createHash('sha256').update(text).digest('hex');
    put(keys.blob(sha256), text);
    return { sha256, size: text.length };
  };
  const written = { version: 1, time: 1 };
  const plan = blob({
    version: 1,
    kernel: 'python3',
    notebook: blob(notebook(['print("hello")'])),
    bundle: blob({ version: 1, folder: 'work', files: [], emptyFolders: [], links: [] }),
    ipython: null,
    parameters: [],
    steps: [{ id: 'n', name: 'n', after: [], cells: [0], compute: {}, keep: [] }],
    warnings: []
  });
  const source = path.join(project.folder, 'n.ipynb');
  put(keys.run('n-1'), {
    ...written,
    id: 'n-1',
    plan,
    parameters: {},
    place: { kind: 'local' },
    source
  });
  put(keys.runIndexEntry('n-1', 1), '');
  put(keys.result({ run: 'n-1', step: 'n', attempt: 1 }), {
    ...written,
    outcome: 'failed',
    failure: { kind: 'crash', cell: 0, status: 1, signal: null },
    files: [{ name: 'a.txt', executable: false, ...blob('a') }],
    journal: blob('{"time":1,"type":"stream","name":"stdout","text":"hel"}\n')
  });
  return project;
}

test('a run whose records lack the optional fields opens whole, and can go on', async () => {
  const project = withLeanRun();
  expect(await project.json('runs')).toMatchObject([{ id: 'n-1', state: 'failed' }]);
  expect(await project.output('logs', 'n-1')).toBe('hel');
  expect(await project.json('artifacts', 'n-1')).toMatchObject([
    { id: 'n-1.n.1.0.0', name: 'a.txt', step: 'n' }
  ]);
  expect(await project.output('resume', 'n-1')).toBe('hello\n');
});
