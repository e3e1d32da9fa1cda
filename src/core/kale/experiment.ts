import { fieldsOf } from '../fields';
import { tryJson } from '../text/json';

/** The experiment that Kale's metadata names, or ''. `document` is a notebook, or a file's text. */
export function kaleExperiment(document: unknown): string {
  const parsed = typeof document === 'string' ? tryJson(document.trimStart()) : document;
  const metadata = fieldsOf(fieldsOf(parsed).metadata);
  const kale = fieldsOf(metadata.kubeflow_notebook ?? metadata.kubeflow_noteobok);
  const names = [kale.experiment_name, fieldsOf(kale.experiment).name];
  return names.map(name => (typeof name === 'string' ? name.trim() : '')).find(Boolean) ?? '';
}
