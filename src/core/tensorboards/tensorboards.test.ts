import { expect, test } from 'vitest';
import { BoardRequest } from '../../contract/tensorboards';
import { filesForBoard } from './event-files';
import { toPodDefault, toTensorboard } from './manifest';
import { boardProblems, onVolume } from './request';

test("of a run's files, TensorBoard gets its own, and none leaves the folder", () => {
  const names = [
    'logs/a/events.out.tfevents.1',
    'logs/a/plugins/profile/1/trace.json',
    'logs/a/00000/default/tensors.tsv',
    'logs/a/model.pt',
    'plugins/x.py',
    'scores.tsv',
    'tfevents/notes.txt',
    '../up/events.out.tfevents.2',
    '/tmp/events.out.tfevents.3'
  ];
  expect(filesForBoard(names.map(name => ({ name }))).map(({ path }) => path)).toEqual([
    ...names.slice(0, 3),
    '_/up/events.out.tfevents.2',
    'tmp/events.out.tfevents.3'
  ]);
});

test.each([
  [{ claim: 'logs' }, []],
  [{ name: 'Board', claim: '' }, ['name', 'claim']],
  [{ claim: 'logs', path: 'a/../..' }, ['path']],
  [{ source: 's3', uri: 'bucket/runs' }, ['uri']],
  [
    { source: 's3', uri: 's3://bucket', keys: 'secret', endpoint: 'minio:9000' },
    ['secret', 'endpoint']
  ]
])('%j has problems in %j', (fields, expected) => {
  const problems = boardProblems(BoardRequest.parse({ name: 'board', ...fields }));
  expect(Object.keys(problems)).toEqual(expected);
});

test('a folder is relative to its volume, and an address is not expanded', () => {
  expect(onVolume('logs', '/runs//./a b/')).toBe('pvc://logs/runs/a b');
  expect(toTensorboard('b', 's3://x/$(HOME)').spec).toEqual({ logspath: 's3://x/$$(HOME)' });
});

test('keys reach the pod as references, with a private CA as a file', () => {
  const from = (key: string) => ({ name: 'store', key });
  const settings = {
    STORE: 's3://x',
    ENDPOINT: 'https://s3',
    ACCESS_KEY: from('a'),
    CA: from('CA')
  };
  const { spec } = toPodDefault('b', settings);
  expect(toTensorboard('b', 's3://x').metadata!.labels).toMatchObject(spec!.selector!.matchLabels!);
  expect(spec!.env).toContainEqual({
    name: 'AWS_ACCESS_KEY_ID',
    valueFrom: { secretKeyRef: from('a') }
  });
  expect(spec!.env).toContainEqual({
    name: 'AWS_CA_BUNDLE',
    value: `${spec!.volumeMounts![0].mountPath}/CA`
  });
});
