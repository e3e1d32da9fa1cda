import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import type { LogEntry } from '../../contract/journal';
import { LineJoiner, MergedScreen } from './merged';
import { Tails } from './tails';

const piece = fc.record({
  kind: fc.constant('stdout' as const),
  rank: fc.nat(2),
  text: fc.string({ unit: fc.constantFrom('a', 'b', '\n'), minLength: 1 })
});

test("however the ranks' pieces mingle, each line is whole and one rank's", () => {
  fc.assert(
    fc.property(fc.array(piece), entries => {
      const [screen, joiner] = [new MergedScreen(), new LineJoiner()];
      entries.forEach(entry => screen.add(entry));
      const joined = [...entries.flatMap(entry => joiner.add(entry)), ...joiner.flush()];
      for (const rank of [0, 1, 2]) {
        const own = (all: LogEntry[]) => all.filter(one => one.rank === rank).map(one => one.text);
        const lines =
          own(entries)
            .join('')
            .match(/.*\n|.+/g) ?? [];
        expect(own(screen.lines)).toEqual(lines.map(line => line.trimEnd()));
        expect(own(joined)).toEqual(lines.map(line => `${line.trimEnd()}\n`));
      }
    })
  );
});

test('a progress bar stays one line while another rank prints', () => {
  const entries: LogEntry[] = [
    { kind: 'stderr', rank: 0, text: '\r10%' },
    { kind: 'stderr', rank: 1, text: 'hello\n' },
    { kind: 'stderr', rank: 0, text: '\r100%\n' }
  ];
  const [screen, joiner] = [new MergedScreen(), new LineJoiner()];
  entries.forEach(entry => screen.add(entry));
  expect(screen.lines.map(({ text }) => text)).toEqual(['100%', 'hello']);
  expect(entries.flatMap(one => joiner.add(one)).map(({ text }) => text)).toEqual([
    'hello\n',
    '100%\n'
  ]);
});

test('tails that overlap give each line once, and say where some were missed', () => {
  const all = [1, 2, 2, 2, 3, 4, 5].map((time, at) => ({ replica: 'a', time, text: String(at) }));
  const tails = new Tails();
  const take = (from: number, to: number) => {
    const { fresh, isBroken } = tails.take({ lines: all.slice(from, to), cut: from > 0 });
    return [fresh.map(({ text }) => text).join(''), isBroken];
  };
  expect([take(0, 3), take(0, 3), take(1, 5), take(6, 7)]).toEqual([
    ['012', false],
    ['', false],
    ['34', false],
    ['6', true]
  ]);
});

test('a line without end goes on in the next, and loses nothing', () => {
  const screen = new MergedScreen();
  const piece = `${'x'.repeat(2999)}${'😀'.repeat(1000)}`;
  [piece, piece].forEach(text => screen.add({ kind: 'stdout', text }));
  const texts = screen.lines.map(({ text }) => text);
  expect(texts.map(text => text.length)).toEqual([4001, 4001, 1996]);
  expect(texts.join('')).toBe(piece + piece);
});

test('of a flood the newest million lines stay, and the rest are counted', () => {
  const screen = new MergedScreen();
  for (let piece = 0; piece < 126; piece += 1) {
    screen.add({ kind: 'stdout', text: `${piece}\n`.repeat(10_000) });
  }
  screen.add({ kind: 'stdout', text: '\x1b[Adrawn over\n' });
  const { lines, dropped } = screen;
  expect([dropped, lines.length, lines[0].text, lines.at(-1)!.text]).toEqual([
    260_000,
    1e6,
    '26',
    'drawn over'
  ]);
});
