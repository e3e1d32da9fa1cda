import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { toYaml } from './yaml';

test.each([
  [1e-7, '1.0e-7'],
  [-2e21, '-2.0e+21'],
  [1.5e-7, '1.5e-7'],
  [3, '3'],
  ['1.0e-7', '"1.0e-7"'],
  ['on', '"on"'],
  ['=', '"="'],
  ['0o17', '"0o17"'],
  ['a\x85b\x7f', '"a\\u0085b\\u007f"'],
  ['plain é', 'plain é']
])('%j is written so that PyYAML and Kubernetes read it back', (value, written) => {
  expect(toYaml([{ value }])).toBe(`value: ${written}\n`);
  expect(parse(toYaml([{ value }]))).toEqual({ value });
});
