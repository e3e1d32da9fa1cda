import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import { type Notebook, NOTEBOOK_OPTIONS_KEY, type NotebookOptions } from '../../contract/notebook';
import type { Warning } from '../../contract/outline';
import type { IIncluded } from '../../core/kale/compose';
import { readKaleSettings } from '../../core/kale/metadata';
import { findReferences, type IReference } from '../../core/kale/references';
import { readOptions } from '../../core/notebook/read';
import { type ISettings, laySettings } from '../../core/plan/settings';
import { describeCell } from '../../core/plan/steps';
import { faultOf } from '../io/faults';
import { portableRelative } from '../io/paths';
import { readNamedFile, readPythonNotebook } from './documents';
import type { IOutlineRequest } from './request';

export interface INotebookSettings extends Pick<NotebookOptions, 'include'> {
  settings: ISettings;
  warnings: Warning[];
}

export interface IReadReference extends IIncluded, INotebookSettings {
  folder: string;
}

/** A notebook's own settings, laid over those that it has for Kale. */
export function notebookSettings(notebook: Pick<Notebook, 'metadata'>): INotebookSettings {
  const kale = readKaleSettings(notebook);
  const { compute, include } = readOptions(notebook.metadata[NOTEBOOK_OPTIONS_KEY]);
  const warnings = kale.problems.map(message => ({ message }));
  return { settings: laySettings(kale, { compute }), include, warnings };
}

/** The notebooks that `notebook:` tags name. One that cannot be used has a warning that blocks. */
export function readReferences(
  document: Notebook,
  request: IOutlineRequest
): Promise<IReadReference[]> {
  return Promise.all(
    findReferences(document).map(reference =>
      readReference(reference, request).catch((error: unknown) => {
        const { cell, name } = reference;
        const message = `The tag notebook:${name} on ${describeCell(cell)} cannot be followed. ${faultOf(error)}`;
        return {
          ...reference,
          ...notebookSettings({ metadata: {} }),
          notebook: null,
          detour: null,
          folder: path.dirname(request.file),
          warnings: [{ cell, message, blocks: true }]
        };
      })
    )
  );
}

async function readReference(
  reference: IReference,
  request: IOutlineRequest
): Promise<IReadReference> {
  const { cell, file } = reference;
  if (!file) {
    throw new SlipwayError(
      'invalid',
      'It names no file; set notebook_path in the metadata of the cell, or remove the tag.'
    );
  }
  const found = await readNamedFile(request, file);
  const notebook = readPythonNotebook(found.text, file);
  const [nested] = findReferences(notebook);
  if (nested) {
    throw new SlipwayError(
      'invalid',
      `${file} names a notebook in its turn, in its ${describeCell(nested.cell)}, and references go only one level deep; move that one here.`
    );
  }
  const [home, folder] = [request.file, found.path].map(path.dirname);
  const { settings, include, warnings } = notebookSettings(notebook);
  return {
    ...reference,
    notebook,
    folder,
    detour:
      home === folder
        ? null
        : { there: portableRelative(home, folder), back: portableRelative(folder, home) },
    settings,
    include: include.map(name => portableRelative(home, path.resolve(folder, name)) || '.'),
    warnings: warnings.map(({ message }) => ({ cell, message: `${file}: ${message}` }))
  };
}
