import type { INotebookModel } from '@jupyterlab/notebook';
import { useMemo } from 'react';
import {
  NOTEBOOK_OPTIONS_KEY,
  NOTEBOOK_OPTIONS_VERSION,
  type NotebookOptions
} from '../../contract/notebook';
import { readOptions } from '../../core/notebook/read';
import { changeOptions, type OptionChanges } from '../../core/notebook/saved-options';
import { usePart } from '../common/model';
import type { NotebookSource } from '../outline/source';

/** Null if they cannot be read. The outline's problem then says why. */
export function useNotebookOptions(source: NotebookSource): NotebookOptions | null {
  const saved = usePart(source, ({ metadata }) => metadata[NOTEBOOK_OPTIONS_KEY]);
  return useMemo(() => {
    try {
      return readOptions(saved);
    } catch {
      return null;
    }
  }, [saved]);
}

/** Only what is set is saved, so that a notebook with nothing set stays as it was. */
export function setNotebookOptions(
  model: INotebookModel,
  changes: Pick<OptionChanges, 'compute' | 'include' | 'copy' | 'deploy'>
): void {
  const { version = NOTEBOOK_OPTIONS_VERSION, ...saved } =
    changeOptions(model.getMetadata(NOTEBOOK_OPTIONS_KEY), changes) ?? {};
  if (Object.keys(saved).length) {
    model.setMetadata(NOTEBOOK_OPTIONS_KEY, { version, ...saved });
  } else {
    model.deleteMetadata(NOTEBOOK_OPTIONS_KEY);
  }
}
