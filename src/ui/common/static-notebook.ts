import { StaticNotebook } from '@jupyterlab/notebook';
import type { ILab } from '../shell/lab';

/** JupyterLab's own notebook view, with no file or kernel behind it. */
export function createStaticNotebook({
  editors,
  rendermime
}: Pick<ILab, 'editors' | 'rendermime'>): StaticNotebook {
  return new StaticNotebook({
    rendermime,
    contentFactory: new StaticNotebook.ContentFactory({
      editorFactory: editors.factoryService.newInlineEditor
    }),
    mimeTypeService: editors.mimeTypeService,
    notebookConfig: {
      ...StaticNotebook.defaultNotebookConfig,
      windowingMode: 'none',
      scrollPastEnd: false
    }
  });
}
