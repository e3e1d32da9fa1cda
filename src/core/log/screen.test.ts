import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { LogScreen, stripAnsi } from './screen';

function shown(...texts: string[]): string[] {
  const screen = new LogScreen();
  texts.forEach(text => screen.add({ kind: 'stdout', text }));
  return screen.lines.map(line => line.text);
}

test.each([
  ['blank lines', 'a\n\nb', ['a', '', 'b']],
  ['the line ends of a shell', 'a\r\nb\r\n', ['a', 'b']],
  ['a bar that redraws', '\r 10%\r 50%\r100%\ndone\n', ['100%', 'done']],
  ['nested bars', '\router 0\n\rinner 0\x1b[A\n\rinner 9\x1b[A\router 1', ['outer 1', 'inner 9']],
  ["Keras's backspaces", '1/9 [=..]\b\b\b\b\b\b\b\b\b\r9/9 [===]\n', ['9/9 [===]']],
  ['a cleared line', 'old\x1b[2K\x1b[1Gnew\x1b[?25h', ['new']],
  ['a colour that spans lines', '\x1b[31ma\nb\x1b[0m\nc', ['\x1b[31ma', '\x1b[31mb\x1b[0m', 'c']]
])('%s', (_, text, lines) => expect(shown(text)).toEqual(lines));

test('a bar does not climb into another stream or cell', () => {
  const screen = new LogScreen();
  screen.add({ kind: 'stdout', text: 'kept\n' });
  screen.add({ kind: 'stderr', text: '\x1b[5Abar' });
  expect(screen.lines.map(line => line.text)).toEqual(['kept', 'bar']);
});

test('where the text is cut into pieces makes no difference', () => {
  const token = fc.constantFrom(
    'ab',
    'é',
    '\n',
    '\r',
    '\r\n',
    '\b',
    '\x1b[A',
    '\x1b[32m',
    '\x1b[0m',
    '\x1b[2K'
  );
  fc.assert(
    fc.property(fc.array(token, { maxLength: 30, size: 'max' }), fc.nat(), (tokens, at) => {
      const text = tokens.join('');
      const cut = at % (text.length + 1);
      expect(shown(text.slice(0, cut), text.slice(cut)).map(stripAnsi)).toEqual(
        shown(text).map(stripAnsi)
      );
    })
  );
});

test('colours that fill a line still leave room for its text', () => {
  const screen = new LogScreen(4);
  screen.add({ kind: 'stdout', text: '\x1b[1;31mab' });
  expect(screen.lines.map(line => stripAnsi(line.text)).join('')).toBe('ab');
});

test('a colour code of absurd length is dropped', () => {
  const screen = new LogScreen(1000);
  screen.add({ kind: 'stdout', text: `\x1b[1${';31'.repeat(1000)}mab` });
  expect(screen.lines).toEqual([{ kind: 'stdout', text: 'ab' }]);
});
