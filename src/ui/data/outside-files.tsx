import { NotebookPanel } from '@jupyterlab/notebook';
import React, { useState } from 'react';
import { NOTEBOOK_OPTIONS_KEY } from '../../contract/notebook';
import type { RunDetail } from '../../contract/runs';
import { readOptions } from '../../core/notebook/read';
import { Button, Notice } from '../common/controls';
import { useWorkbench } from '../common/view';
import { setNotebookOptions } from '../pipeline/notebook-options';
import type { ILab } from '../shell/lab';

/** What a run opened beyond its bundle, with a way to have it come along next time. */
export function OutsideFiles({ run: { outsideFiles = [], path } }: { run: RunDetail }) {
  const workbench = useWorkbench();
  const { trans } = workbench.lab;
  const [isIncluded, setIncluded] = useState(false);
  const names = outsideFiles.flatMap(({ name, isCredential }) => (isCredential ? [] : name));
  if (outsideFiles.length === 0) {
    return null;
  }
  const include = (notebook: string) =>
    workbench.reporting(async () => {
      await includeIn(workbench.lab, notebook, names);
      setIncluded(true);
    });
  return (
    <Notice kind="info">
      <div className="jp-slipway-Failure">
        <span>
          {trans._n(
            'It opened %1 path beyond its bundle:',
            'It opened %1 paths beyond its bundle:',
            outsideFiles.length
          )}
        </span>
        {path?.endsWith('.ipynb') && names.length > 0 && (
          <Button
            disabled={isIncluded}
            title={trans.__("Have them come along with the notebook's runs on a cluster")}
            onClick={() => include(path)}
          >
            {isIncluded ? trans.__('Included') : trans.__('Include them')}
          </Button>
        )}
      </div>
      <ul className="jp-slipway-OutsideFiles" tabIndex={0} aria-label={trans.__('Outside files')}>
        {outsideFiles.map(({ name, isCredential }) => (
          <li key={name}>
            {isCredential ? trans.__('%1 (credentials, not included)', name) : name}
          </li>
        ))}
      </ul>
    </Notice>
  );
}

async function includeIn(
  { app, documents, trans }: ILab,
  path: string,
  names: string[]
): Promise<void> {
  const isThere =
    documents.findWidget(path, 'Notebook') ??
    (await app.serviceManager.contents.get(path, { content: false }).catch(() => null));
  const panel = isThere && documents.openOrReveal(path, 'Notebook');
  if (!(panel instanceof NotebookPanel)) {
    throw new Error(
      trans.__('%1 was moved or deleted; add the paths under Files in its Pipeline panel.', path)
    );
  }
  await panel.context.ready;
  const { model } = panel.context;
  const { include } = readOptions(model.getMetadata(NOTEBOOK_OPTIONS_KEY));
  setNotebookOptions(model, { include: [...new Set([...include, ...names])] });
}
