import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { RUNNER } from '../support/project';

const OBJECT_LIMIT = 1 << 20;
/** A burst's Secret also holds the store's keys. */
const ROOM_FOR_KEYS = 64 << 10;

test('the runner fits in a ConfigMap, and in the Secret of a burst', () => {
  const { size } = statSync(RUNNER);
  expect(size).toBeLessThanOrEqual(OBJECT_LIMIT - ROOM_FOR_KEYS);
});
