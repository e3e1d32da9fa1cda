import { CodeEditor, CodeEditorWrapper } from '@jupyterlab/codeeditor';
import { NotebookModel } from '@jupyterlab/notebook';
import React, { useCallback } from 'react';
import { createStaticNotebook, labelled } from '../common/static-notebook';
import { useWorkbench } from '../common/view';
import { Hosted } from './hosted';
import { untrusting } from './untrusted';

/** `name` chooses the highlighting, by its extension. */
export function TextView({ text, name }: { text: string; name: string }) {
  const { editors } = useWorkbench().lab;
  const create = useCallback(() => {
    const model = new CodeEditor.Model({
      mimeType: editors.mimeTypeService.getMimeTypeByFilePath(name)
    });
    model.sharedModel.setSource(text);
    const editor = new CodeEditorWrapper({
      model,
      factory: labelled(editors.factoryService.newDocumentEditor, name),
      editorOptions: {
        config: { readOnly: true, lineNumbers: true, codeFolding: true, scrollPastEnd: false }
      }
    });
    editor.disposed.connect(() => model.dispose());
    return editor;
  }, [editors, name, text]);
  return <Hosted className="jp-slipway-Preview-text" create={create} />;
}

export function MarkdownView({ text }: { text: string }) {
  const { rendermime } = useWorkbench().lab;
  const create = useCallback(() => {
    const registry = untrusting(rendermime);
    const renderer = registry.createRenderer('text/markdown');
    void renderer.renderModel(
      registry.createModel({ data: { 'text/markdown': text }, trusted: false })
    );
    return renderer;
  }, [rendermime, text]);
  return <Hosted className="jp-slipway-Preview-markdown" create={create} />;
}

/** `text` is a notebook's JSON, whose cells claim no trust. */
export function NotebookView({ text }: { text: string }) {
  const { editors, rendermime, trans } = useWorkbench().lab;
  const create = useCallback(() => {
    const model = new NotebookModel();
    const notebook = createStaticNotebook({ editors, trans, rendermime: untrusting(rendermime) });
    model.fromString(text);
    notebook.model = model;
    notebook.disposed.connect(() => model.dispose());
    return notebook;
  }, [editors, rendermime, trans, text]);
  return <Hosted className="jp-slipway-Preview-notebook jp-slipway-Executed" create={create} />;
}
