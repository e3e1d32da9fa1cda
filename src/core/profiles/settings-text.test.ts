import JSON5 from 'json5';
import { expect, test } from 'vitest';
import { withProfiles } from './settings-text';

const [shipped, a, b] = [{ name: 'shipped' }, { name: 'a', cpu: '2' }, { name: 'b' }];

test.each([
  ['', { profiles: [shipped, a, b] }],
  ['{\n  // "profiles": []\n}', { profiles: [shipped, a, b] }],
  [
    '{"store": "s3://x/{y" // where runs go }\n}',
    { store: 's3://x/{y', profiles: [shipped, a, b] }
  ],
  ["{x: {profiles: 1}, /* it's mine */ profiles: [],}", { x: { profiles: 1 }, profiles: [a, b] }],
  [
    "{profiles: [\r\n// old\r\n{name: 'a', cpu: 1}, {name: 'c' /* keep */}, // last\r\n]}",
    { profiles: [a, { name: 'c' }, b] }
  ],
  ['{"profiles": "- name: \\"c\\""}', { profiles: ['- name: "c"', a, b] }],
  ['{"profiles": {c: {cpu: 1}}}', { profiles: [{ c: { cpu: 1 } }, a, b] }],
  ['{"profiles": null}', { profiles: [a, b] }]
])('profiles join %j, and its comments stay', (before, settings) => {
  const after = withProfiles(before, [a, b], [shipped]);
  expect(JSON5.parse(after)).toEqual(settings);
  for (const comment of before.match(/\/\/ [^\r\n]*|\/\*.*?\*\//g) ?? []) {
    expect(after).toContain(comment);
  }
  expect(withProfiles(after, [a, b], [shipped])).toBe(after);
});
