import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { posix, win32 } from 'node:path';
import { expect, test } from 'vitest';
import { isInside, isTop, portableRelative, topOf } from './paths';
import { isProcessOf } from './processes';
import { invocation } from './programs';

test('names have slashes, whatever the system', () => {
  expect(portableRelative('C:\\w\\nb', 'c:\\w\\data\\a.csv', win32)).toBe('../data/a.csv');
  expect(portableRelative('/w', '/w/a\\b', posix)).toBe('a\\b');
  expect([topOf('D:\\w\\a', win32), topOf('/w/a', posix)]).toEqual(['D:\\', '/']);
  expect(['C:\\', 'C:\\w'].map(folder => isTop(folder, win32))).toEqual([true, false]);
});

test('on Windows, neither a parent nor another drive is inside a folder', () => {
  const files = ['c:\\W\\a', 'C:\\w\\..a', 'C:\\w\\..\\x', 'C:\\', 'D:\\w\\a', '\\\\host\\w\\a'];
  expect(files.filter(file => isInside('C:\\w', file, win32))).toEqual(files.slice(0, 2));
});

test('on Windows, a batch file goes through cmd.exe with its arguments as text', () => {
  const files = ['C:\\My Tools\\gcloud.cmd', 'C:\\bin\\aws.exe'];
  const on = (command: string) =>
    invocation(command, ['a & b'], { Path: 'C:\\bin;C:\\My Tools' }, 'win32', file =>
      files.includes(file)
    );
  expect(on('aws')).toEqual({ program: 'C:\\bin\\aws.exe', args: ['a & b'] });
  expect(on('gcloud')).toEqual({
    program: 'cmd.exe',
    args: ['/d', '/s', '/c', '"C:\\My^ Tools\\gcloud.cmd ^"a^ ^&^ b^""'],
    windowsVerbatimArguments: true
  });
});

test("a run's process is known without /proc", async () => {
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()', 'run-1']);
  await once(child, 'spawn');
  const judge = () =>
    Promise.all([
      isProcessOf('run-1', child.pid!, 'ps'),
      isProcessOf('run-2', child.pid!, 'ps'),
      isProcessOf('run-1', child.pid!, 'powershell')
    ]);
  expect(await judge()).toEqual([true, false, true]);
  child.stdin.end();
  await once(child, 'exit');
  expect(await judge()).toEqual([false, false, false]);
});
