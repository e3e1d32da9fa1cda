import { fc } from './properties';

const FRAGMENTS = [
  ...'\n \r\n \t \0 \uFEFF \uD800 é 😀 " \' \\ { } [ ] ( ) , : ; # * & ! | - / = @ % $ .'.split(
    ' '
  ),
  ...['', ' ', '0', '-1', '1e999', '9'.repeat(40), 'null', '&a ', '*a', '<<: ', '---\n', '!!set ']
];
const KEYS = ['__proto__', 'constructor', 'toString', 'valueOf', 'length', 'name', 'value'];

const oddValue = fc.oneof(
  fc.constantFrom<unknown>(null, true, 0, -1, 0.5, 1e300, [], {}, [null], [[]], [{}], ...KEYS),
  fc.constantFrom(...FRAGMENTS),
  // Such a map throws when it is turned into text.
  fc.constantFrom(...KEYS).map((key): unknown => JSON.parse(`{"${key}": 1}`)),
  fc.jsonValue({ maxDepth: 2 })
);

/** One of the samples, with a few stretches cut out, repeated or replaced. */
export function mangledText(samples: string[]): fc.Arbitrary<string> {
  const edit = fc.tuple(fc.nat(), fc.nat(8), fc.option(fc.constantFrom(...FRAGMENTS)));
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 }))
    .map(([sample, edits]) =>
      edits.reduce((text, [place, length, put]) => {
        const at = place % (text.length + 1);
        return (
          text.slice(0, at) + (put ?? text.slice(at, at + 2 * length)) + text.slice(at + length)
        );
      }, sample)
    );
}

/** One of the samples as JSON, with a few values dropped, exchanged or replaced by any other. */
export function mangledJson(samples: unknown[]): fc.Arbitrary<string> {
  const edit = fc.tuple(
    fc.nat(),
    fc.nat(),
    fc.constantFrom('drop', 'copy', 'put', 'put'),
    oddValue
  );
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([sample, edits]) => {
      const root = { value: structuredClone(sample) };
      for (const [place, source, how, value] of edits) {
        const slots = slotsOf(root);
        const [[holder, key], [from, name]] = [place, source].map(at => slots[at % slots.length]);
        holder[key] =
          how === 'drop' ? undefined : structuredClone(how === 'put' ? value : from[name]);
      }
      return JSON.stringify(root.value) ?? '';
    });
}

function slotsOf(value: unknown): [Record<string, unknown>, string][] {
  return Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, inner]) => [
    [value as Record<string, unknown>, key],
    ...slotsOf(inner)
  ]);
}

/** One of the samples, in which a short stretch is repeated until it is this long. */
export function stretchedText(samples: string[], length: number): fc.Arbitrary<IStretched> {
  return fc
    .tuple(
      fc.constantFrom(...samples),
      fc.nat(),
      fc.oneof(fc.integer({ min: 1, max: 12 }), fc.constantFrom(...FRAGMENTS.filter(Boolean))),
      fc.boolean()
    )
    .map(([sample, place, what, goesOn]) => {
      const at = place % sample.length;
      const unit = typeof what === 'string' ? what : sample.slice(at, at + what);
      return { before: sample.slice(0, at), unit, length, after: goesOn ? sample.slice(at) : '\0' };
    });
}

/** Kept in parts, so that a failure prints briefly. */
export interface IStretched {
  before: string;
  unit: string;
  length: number;
  after: string;
}

export function spelledOut({ before, unit, length, after }: IStretched): string {
  return before + unit.repeat(length / unit.length) + after;
}
