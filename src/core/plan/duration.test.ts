import { expect, test } from 'vitest';
import { parseDuration, typedDuration } from './duration';

test.each([
  ['90', 90],
  ['1.5 h', 5400],
  ['10 min', 600],
  ['1H 30m', 5400],
  ['2d', 172_800],
  ...['', '0', '-5', '1h 30', '5 ms', 'soon', '1e3'].map(text => [text, null] as [string, null])
])('"%s" is %s seconds', (text, seconds) => expect(parseDuration(text)).toBe(seconds));

test('a duration is written so that it reads back the same', () => {
  const times = [0.5, 90, 120, 5400, 7200];
  expect(times.map(typedDuration)).toEqual(['0.5s', '90s', '2m', '90m', '2h']);
  expect(times.map(typedDuration).map(parseDuration)).toEqual(times);
});
