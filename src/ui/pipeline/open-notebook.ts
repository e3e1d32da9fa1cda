import { NotebookPanel } from '@jupyterlab/notebook';
import { SlipwayError } from '../../contract/errors';
import type { ILab } from '../shell/lab';

/** The notebook at this path, opened if need be. Without a path, the current one. */
export async function openNotebook(lab: ILab, path: string | null): Promise<NotebookPanel> {
  const { notebooks, documents, trans } = lab;
  const panel = path
    ? (notebooks.find(({ context }) => context.path === path) ??
      (/\.ipynb$/i.test(path) && documents.openOrReveal(path, 'Notebook')))
    : notebooks.currentWidget;
  if (!(panel instanceof NotebookPanel)) {
    throw new SlipwayError(
      'invalid',
      path
        ? trans.__('%1 is not a notebook; choose an .ipynb file.', path)
        : trans.__('No notebook is open; open the one with the parameters, and try again.')
    );
  }
  await panel.context.ready;
  return panel;
}

/** A form's notebook. After a reload it comes back too, but loads only once the layout has. */
export async function notebookOfForm(
  { app, notebooks, trans }: ILab,
  path: string
): Promise<NotebookPanel> {
  await app.restored;
  const panel = notebooks.find(({ context }) => context.path === path);
  if (!panel) {
    throw new SlipwayError('not-found', trans.__('%1 is not open; open it, and come back.', path));
  }
  await panel.context.ready;
  return panel;
}
