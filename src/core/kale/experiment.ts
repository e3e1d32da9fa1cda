import { fieldsOf } from '../fields';

/** The experiment that Kale's metadata names, or ''. `document` is a notebook, or a file's text. */
export function kaleExperiment(document: unknown): string {
  const metadata = fieldsOf(fieldsOf(parsed(document)).metadata);
  const kale = fieldsOf(metadata.kubeflow_notebook ?? metadata.kubeflow_noteobok);
  const names = [kale.experiment_name, fieldsOf(kale.experiment).name];
  return names.map(name => (typeof name === 'string' ? name.trim() : '')).find(Boolean) ?? '';
}

function parsed(document: unknown): unknown {
  try {
    return typeof document === 'string' ? JSON.parse(document.trimStart()) : document;
  } catch {
    return null;
  }
}
