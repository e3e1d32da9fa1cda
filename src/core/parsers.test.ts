import { describe, expect, test } from 'vitest';
import { mangledJson, mangledText, spelledOut, stretchedText } from '../../tests/support/mangle';
import { type IParser, PARSERS, textsOf } from '../../tests/support/parsers';
import { fc } from '../../tests/support/properties';
import { SlipwayError } from '../contract/errors';

const ENGINE_FAULT = /call stack|Cannot (read|convert)|is not (a function|iterable)|circular/;
/** In quadratic time, one such text outlasts the test. */
const STRETCHED = 300_000;
const RUNS = fc.readConfigureGlobal().numRuns!;

/** What the user is told, if anything. Any failure but ours is thrown. */
function complaints({ read }: IParser, text: string): string[] {
  try {
    return (read(text) as { problems?: string[] }).problems ?? [];
  } catch (error) {
    if (error instanceof SlipwayError) {
      return [error.message];
    }
    throw error;
  }
}

function expectClear(parser: IParser, text: string): void {
  const isUnclear = (said: string) => ENGINE_FAULT.test(said) || !said.endsWith('.');
  expect(complaints(parser, text).filter(isUnclear)).toEqual([]);
}

describe.each(Object.entries(PARSERS))('%s', (_, parser) => {
  const texts = textsOf(parser);
  const documents = parser.samples.filter(sample => typeof sample !== 'string');

  test('the samples are valid', () => {
    expect(texts.flatMap(text => complaints(parser, text))).toEqual([]);
  });

  test('a damaged one is read, or refused clearly', () => {
    const damaged = documents.length
      ? fc.oneof(mangledText(texts), mangledJson(documents))
      : mangledText(texts);
    fc.assert(fc.property(damaged, text => expectClear(parser, text)));
  });

  test('so is one in which a part repeats without end', () => {
    fc.assert(
      fc.property(stretchedText(texts, STRETCHED), text => expectClear(parser, spelledOut(text))),
      { numRuns: Math.ceil(RUNS / 100), endOnFailure: true }
    );
  });
});

describe('what once took quadratic time', () => {
  const many = (unit: string) => unit.repeat(STRETCHED / unit.length);
  test.each([
    ['code', 'empty lines', `${many('\n')}x`],
    ['code', 'spaces after from', `from${many(' ')}x`],
    ['pip lines', 'slashes', `${many('/')}x`],
    ['pip lines', 'brackets', `./a${many('[b]c')}`],
    ['profiles', 'quotes', `[${many('"')}`],
    ['profiles', 'closing braces', `{}${many('}')}`],
    ['tags', 'steps', `step:${many('a;')}`],
    ['metric lines', 'carriage returns', `${many('\r')}x`]
  ])('%s: %s', (name, _, text) => expectClear(PARSERS[name], text));
});
