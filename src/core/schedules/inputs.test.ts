import { expect, test } from 'vitest';
import { notebook } from '../../../tests/support/notebooks';
import { Compute } from '../../contract/notebook';
import { readNotebook } from '../notebook/read';
import { scheduleInputs } from './inputs';

test('inputs are told apart, and no address keeps its keys', () => {
  const pinned = `registry/train@sha256:${'0'.repeat(64)}`;
  const cells = [
    'source = "s3://old/a.csv"',
    '# see https://docs.example\nread("postgresql://me:secret@db/sales#x", "sqlite:///local.db")',
    '!curl https://data.example/today.csv?token=secret',
    { source: 'get("https://skipped.example")', tags: ['skip'] }
  ];
  const mounts = { volumes: [{ claim: 'lake', path: '/lake/' }], secrets: [{ name: 'db' }] };
  const places = [{ cell: 0, start: 9, end: 25 }];
  expect(
    scheduleInputs({
      notebook: readNotebook(notebook(cells), 'n.ipynb'),
      steps: [
        { cells: [0, 1], compute: Compute.parse({ image: 'python:3', ...mounts }) },
        { cells: [2], compute: Compute.parse({ image: pinned, ...mounts }) }
      ],
      parameters: [{ name: 'source', type: 'str', default: '"s3://old/a.csv"', help: '', places }],
      values: { source: '"s3://new/b.csv"' },
      collected: {
        files: [
          { name: 'small.py', size: 1 },
          { name: 'large.csv', size: 9 }
        ],
        outside: [{ name: '/lake/today' }, { name: '/lakeside' }]
      }
    })
  ).toEqual({
    frozen: {
      steps: 2,
      cells: 3,
      files: { count: 2, bytes: 10, names: ['large.csv', 'small.py'] },
      values: { source: 's3://new/b.csv' },
      images: [pinned]
    },
    live: [
      { kind: 'image', name: 'python:3' },
      { kind: 'volume', name: 'lake (/lake/)' },
      { kind: 'secret', name: 'db' },
      { kind: 'url', name: 'postgresql://db/sales' },
      { kind: 'url', name: 'https://data.example/today.csv' },
      { kind: 'url', name: 's3://new/b.csv' },
      { kind: 'path', name: '/lakeside' }
    ]
  });
});
