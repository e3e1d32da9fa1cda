import { expect, test } from 'vitest';
import type { ModelFormat } from '../../contract/notebook';
import { layOutModel } from './formats';

function lay(
  path: string,
  others: string[] = [],
  format?: ModelFormat,
  type: string | null = null
) {
  const isFolder = !path || others.some(file => file.startsWith(`${path}/`));
  const files = [...new Set(isFolder ? others : [path, ...others])];
  const laid = layOutModel({ path, type, files }, format, 'm');
  return [laid.format, ...laid.layout.keys()];
}

const SAVED = ['out/saved_model.pb', 'out/variables/variables.index', 'out/notes.csv'];
const PRETRAINED = [
  'hf/config.json',
  'hf/model.safetensors',
  'hf/tokenizer.json',
  'hf/training_args.bin',
  'hf/checkpoint-5/config.json',
  'hf/checkpoint-5/model.safetensors'
];

test.each<[string, string[], string[]]>([
  ['a/rf.pkl', ['a/other.pkl'], ['sklearn', 'model.joblib']],
  ['m.joblib.gz', [], ['sklearn', 'model.joblib']],
  ['xgb_model.json', [], ['xgboost', 'model.json']],
  ['m.ubj', [], ['xgboost', 'model.ubj']],
  ['model.txt', [], ['lightgbm', 'model.bst']],
  ['a/n.onnx', ['a/n.onnx.data', 'a/x.data'], ['onnx', 'm/1/model.onnx', 'm/1/n.onnx.data']],
  ['n.pt', ['config.pbtxt'], ['torchscript', 'm/1/model.pt', 'm/config.pbtxt']],
  ['n.mar', [], ['torchserve', 'model-store/m.mar', 'config/config.properties']],
  ['', ['x/m.joblib', 'notes.md'], ['sklearn', 'model.joblib']],
  ...['out/saved_model.pb', 'out', ''].map((path): [string, string[], string[]] => [
    path,
    SAVED,
    ['tensorflow', '1/saved_model.pb', '1/variables/variables.index']
  ])
])('"%s" is laid out for its runtime', (path, others, expected) => {
  expect(lay(path, others)).toEqual(expected);
});

test.each(['hf', 'hf/model.safetensors'])('%s brings its folder, but no checkpoint', path => {
  expect(lay(path, PRETRAINED).sort()).toEqual([
    'config.json',
    'huggingface',
    'model.safetensors',
    'tokenizer.json'
  ]);
});

test('a chosen format beats the name', () => {
  expect(lay('b.bst', [], 'lightgbm')).toEqual(['lightgbm', 'model.bst']);
  expect(lay('model', [], 'onnx')).toEqual(['onnx', 'm/1/model.onnx']);
  expect(lay('clf', [], 'sklearn', 'xgboost.sklearn.XGBClassifier')).toContain('model.joblib');
});

test('what no runtime loads is refused with the way to a file that one does', () => {
  expect(() => lay('clf', [], undefined, 'xgboost.core.Booster')).toThrow(
    'save_model("model.ubj")'
  );
  expect(() => lay('clf', [], 'xgboost', 'xgboost.core.Booster')).toThrow('pickled variable');
  expect(() => lay('n.keras')).toThrow('export("model")');
  expect(() => lay('n.pt')).toThrow('config.pbtxt');
  expect(() => lay('model.safetensors')).toThrow('save_pretrained');
  expect(() => lay('', ['a.onnx', 'b.onnx'])).toThrow('several ONNX models');
  expect(() => lay('n.onnx', SAVED, 'tensorflow')).toThrow('is no TensorFlow SavedModel');
});
