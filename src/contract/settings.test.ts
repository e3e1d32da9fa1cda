import { expect, test } from 'vitest';
import schema from '../../schema/plugin.json';
import { Settings } from './settings';

test('the Settings editor and the gateway know the same settings and defaults', () => {
  const defaults = Object.entries(schema.properties).map(([name, property]) => [
    name,
    property.default
  ]);
  expect(Settings.parse({})).toEqual(Object.fromEntries(defaults));
});
