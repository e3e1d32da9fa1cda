import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { ParameterType } from '../../contract/facts';
import { parameterProblem, parameterValues, typedForm } from './parameters';

const parameter = (type: ParameterType, initial = '0') => ({
  name: 'p',
  type,
  default: initial,
  help: '',
  places: []
});
const convert = (type: ParameterType, text: string, initial?: string) =>
  parameterValues({ parameters: [parameter(type, initial)], computed: [] }, { p: text }).p;

test.each<[ParameterType, string, string]>([
  ['int', ' +007 ', '7'],
  ['int', '1_000', '1000'],
  ['float', '1e-3', '0.001'],
  ['float', '.5', '0.5'],
  ['bool', 'False', 'false'],
  ['str', ' 007 ', '" 007 "'],
  ['str', 'None', '"None"'],
  ['any', 'True', 'true'],
  ['any', '3', '3'],
  ['any', 'resnet', '"resnet"']
])('a %s typed as %j is %s', (type, text, json) => expect(convert(type, text)).toBe(json));

test('a parameter whose default is None takes None whatever its type', () => {
  expect(convert('int', 'None', 'null')).toBe('null');
});

test.each<[ParameterType, string]>([
  ['int', ''],
  ['int', '1.0'],
  ['float', '0,5'],
  ['float', '1e999'],
  ['bool', 'maybe'],
  ['list', "['a']"],
  ['list', '[1e999]'],
  ['dict', '[]']
])('a %s typed as %j is refused', (type, text) =>
  expect(() => convert(type, text)).toThrow('"p" takes')
);

test('any text is refused or becomes JSON, and a string comes back unchanged', () => {
  fc.assert(
    fc.property(
      fc.constantFrom(...ParameterType.options),
      fc.oneof(fc.string(), fc.json()),
      (type, text) => {
        if (!parameterProblem(parameter(type), text)) {
          expect(() => JSON.parse(convert(type, text))).not.toThrow();
        }
        expect(typedForm(convert('str', text))).toBe(text);
      }
    )
  );
});
