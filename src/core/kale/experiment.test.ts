import { expect, test } from 'vitest';
import { kaleExperiment } from './experiment';

const saved = (kale: unknown) => ({ metadata: { kubeflow_notebook: kale } });

test.each([
  [saved({ experiment_name: 'titanic', experiment: { id: 'x', name: 'old' } }), 'titanic'],
  [saved({ experiment_name: '', experiment: { id: 'new', name: ' dogs ' } }), 'dogs'],
  [`\ufeff${JSON.stringify(saved({ experiment_name: 'from text' }))}`, 'from text'],
  [saved({ experiment_name: 3, experiment: null }), ''],
  [saved('nonsense'), ''],
  ['print("a script")', ''],
  [undefined, '']
])('%j names the experiment "%s"', (document, name) => {
  expect(kaleExperiment(document)).toBe(name);
});
