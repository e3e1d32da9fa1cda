import { expect, test } from 'vitest';
import { splitArguments } from './script-arguments';

test.each([
  ['  ', []],
  ['--epochs 3  --name="my run"', ['--epochs', '3', '--name=my run']],
  [`'{"a": 1}' a\\ b "" "\\"\\d" $HOME *`, ['{"a": 1}', 'a b', '', '"\\d', '$HOME', '*']],
  ["--name it's", null],
  ['a\\', null]
])('%j is split as a shell would', (line, words) => {
  expect(splitArguments(line)).toEqual(words);
});
