import { describe, expect, test } from 'vitest';
import { notebook } from '../../tests/support/notebooks';
import { PARSERS } from '../../tests/support/parsers';
import { node, pipeline } from '../../tests/support/pipelines';
import { fc } from '../../tests/support/properties';
import { LIMITS } from '../contract/limits';
import { readPipeline } from './elyra/file';
import { workNodes } from './elyra/nodes';
import { cutNotebook } from './graph/segments';
import { readSettingTags } from './kale/step-tags';
import { readNotebook } from './notebook/read';
import { parameterProblem } from './plan/parameters';
import { readProfiles } from './profiles/read';
import { jsonExcess } from './text/json';
import { parseYaml } from './text/yaml';

const times = <T>(length: number, make: (at: number) => T) =>
  Array.from({ length }, (_, at) => make(at));
const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
const nodesOf = (saved: unknown) => workNodes(readPipeline(saved, 'p.pipeline'));
const cells = (count: number) => readNotebook(notebook(times(count, String)), 'n.ipynb');
const link = (from: string) => ({ node_id_ref: from });

function profilesIn(text: string): string[] {
  const { profiles, problems } = readProfiles(text, 'The file').result();
  return [...profiles.map(({ name }) => name), ...problems];
}

describe('is taken at its limit, and refused past it', () => {
  test.each<[string, number, (size: number) => unknown]>([
    ['cells', LIMITS.cells, cells],
    ['characters', LIMITS.cellCharacters, size => readNotebook(notebook(['1'.repeat(size)]), 'n')],
    ['steps', LIMITS.steps, size => cutNotebook(cells(size), times(size, Number), 'cells', 'n')],
    [
      'steps',
      LIMITS.stepsInTag,
      size => PARSERS.tags.read(`step:${times(size, String).join(';')}`)
    ],
    [
      'nodes',
      LIMITS.elyraNodes,
      size =>
        nodesOf(
          pipeline(
            times(size, at => node({ id: `${at}`, after: at ? [`${at - 1}`] : [] })).reverse()
          )
        )
    ],
    [
      "of Kale's",
      LIMITS.foreignSettings,
      size =>
        readSettingTags(
          times(size, at => `label:a${at}:b`),
          'here'
        )
    ],
    [
      'levels',
      LIMITS.nesting,
      size => readNotebook(`{"cells": [], "a": ${nested(size - 1)}}`, 'n')
    ],
    ['levels', LIMITS.nesting, size => parseYaml(`${'- '.repeat(size)}a`, 'It')],
    ['aliases', LIMITS.yamlAliases, size => parseYaml(`[&a 1${', *a'.repeat(size)}]`, 'It')]
  ])('%s, %d', (what, most, read) => {
    read(most);
    expect(() => read(most + 1)).toThrow(`has more than ${most.toLocaleString('en-US')} ${what}`);
  });
});

test('what is inside strings counts for nothing', () => {
  fc.assert(
    fc.property(
      fc.array(fc.string({ unit: fc.constantFrom(...'"\\,[{a') }), { minLength: 1 }),
      texts => {
        const [json, values] = [JSON.stringify(texts), texts.length + 1];
        expect([values, values - 1].map(most => Boolean(jsonExcess(json, 'It', most)))).toEqual([
          false,
          true
        ]);
      }
    )
  );
});

test('a parameter that Python could not read is refused', () => {
  for (const type of ['list', 'any'] as const) {
    expect(
      parameterProblem({ name: 'p', type, default: '[]', help: '', places: [] }, nested(1500))
    ).toBe(
      'The parameter "p" has more than 200 levels of nesting, which is the limit; flatten it.'
    );
  }
});

describe('profiles', () => {
  const doubling = (use: (alias: string) => string) =>
    `a0: &a0 {cpu: 1}\n${times(40, at => `a${at + 1}: &a${at + 1} ${use(`*a${at}`)}`).join('\n')}`;
  const choices = Object.fromEntries(times(LIMITS.profiles + 1, at => [at, {}]));
  test.each([
    [
      'aliases of aliases',
      doubling(alias => `[${alias}, ${alias}]`),
      'with its aliases written out'
    ],
    [
      'merges of merges',
      doubling(alias => `{<<: [${alias}, ${alias}]}`),
      'with its aliases written out'
    ],
    [
      'aliases of a long text',
      `[&a ${'x'.repeat(1e5)}${', *a'.repeat(200)}]`,
      'characters with its aliases'
    ],
    ['an alias inside its anchor', '&a [*a]', 'inside its own anchor'],
    ['nesting that quotes hide from JSON', `['"', ${nested(1e4)}]`, '200 levels'],
    ['too many', JSON.stringify(times(LIMITS.profiles + 1, name => ({ name }))), '2,000 profiles'],
    [
      'too many choices',
      JSON.stringify({ slug: 'a', profile_options: { a: { choices } } }),
      '2,000 profiles'
    ]
  ])('%s', (_, text, says) => expect(profilesIn(text)).toEqual([expect.stringContaining(says)]));

  test('a map where text belongs is named as such', () => {
    expect(
      profilesIn('spawnerFormDefaults: {cpu: {value: {toString: 1}, limitFactor: 2}}')
    ).toEqual([expect.stringContaining('is left out for its field cpu.value')]);
  });
});

describe('Elyra', () => {
  test('super nodes that share an inside count each time', () => {
    const two = (level: number) =>
      ['a', 'b'].map(id => ({
        id,
        type: 'super_node',
        subflow_ref: { pipeline_id_ref: `in${level}` }
      }));
    const inner = Object.fromEntries(times(40, at => [`in${at}`, at < 39 ? two(at + 1) : []]));
    expect(() => nodesOf(pipeline(two(0), { inner }))).toThrow('more than 1,000 nodes');
  });

  test('links that fork and join through bindings are followed once', () => {
    const bindings = times(LIMITS.elyraNodes - 2, at => ({
      id: `${at + 1}`,
      type: 'binding',
      inputs: [{ links: [link(`${at}`), link(`${at}`)] }]
    }));
    const ends = [
      node({ id: '0', label: 'first' }),
      node({ id: 'z', after: [`${bindings.length}`] })
    ];
    expect(nodesOf(pipeline([...bindings, ...ends]))[1].after).toMatchObject([{ name: 'first' }]);
  });
});
