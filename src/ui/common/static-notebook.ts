import type { CodeEditor } from '@jupyterlab/codeeditor';
import { StaticNotebook } from '@jupyterlab/notebook';
import type { ILab } from '../shell/lab';

/** JupyterLab gives an editor no name that a screen reader could say. */
export function labelled(factory: CodeEditor.Factory, label: string): CodeEditor.Factory {
  return options => {
    const editor = factory(options);
    editor.host.querySelector('[role="textbox"]')?.setAttribute('aria-label', label);
    return editor;
  };
}

/** JupyterLab's own notebook view, with no file or kernel behind it. */
export function createStaticNotebook({
  editors,
  rendermime,
  trans
}: Pick<ILab, 'editors' | 'rendermime' | 'trans'>): StaticNotebook {
  return new StaticNotebook({
    rendermime,
    contentFactory: new StaticNotebook.ContentFactory({
      editorFactory: labelled(editors.factoryService.newInlineEditor, trans.__("The cell's source"))
    }),
    mimeTypeService: editors.mimeTypeService,
    notebookConfig: {
      ...StaticNotebook.defaultNotebookConfig,
      windowingMode: 'none',
      scrollPastEnd: false
    }
  });
}
