import { expect, test } from 'vitest';
import { colourOf, strokeOf } from './labels';

test('lines that differ in colour differ in their dashes too', () => {
  const hues = Array.from({ length: 20 }, (_, hue) => hue);
  for (const one of hues) {
    const isLike = (other: number) =>
      `${strokeOf({ hue: other }).dashes}` === `${strokeOf({ hue: one }).dashes}`;
    expect(hues.filter(isLike)).toEqual(hues.filter(other => colourOf(other) === colourOf(one)));
  }
});
