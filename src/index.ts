import { ILayoutRestorer, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { IEditorServices } from '@jupyterlab/codeeditor';
import { IDocumentManager } from '@jupyterlab/docmanager';
import { IFileBrowserFactory } from '@jupyterlab/filebrowser';
import { INotebookTracker } from '@jupyterlab/notebook';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import { ISettingRegistry } from '@jupyterlab/settingregistry';
import { IStatusBar } from '@jupyterlab/statusbar';
import { ITranslator, nullTranslator } from '@jupyterlab/translation';
import { activate } from './ui/shell/activate';

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'jupyterlab-slipway:plugin',
  description: 'Runs notebooks on this machine or on Kubernetes, and follows the runs.',
  autoStart: true,
  requires: [INotebookTracker, IDocumentManager, IRenderMimeRegistry, IEditorServices],
  optional: [
    ITranslator,
    IFileBrowserFactory,
    ICommandPalette,
    ILayoutRestorer,
    IStatusBar,
    ISettingRegistry
  ],
  activate: (
    app,
    notebooks: INotebookTracker,
    documents: IDocumentManager,
    rendermime: IRenderMimeRegistry,
    editors: IEditorServices,
    translator: ITranslator | null,
    browsers: IFileBrowserFactory | null,
    palette: ICommandPalette | null,
    restorer: ILayoutRestorer | null,
    statusBar: IStatusBar | null,
    settings: ISettingRegistry | null
  ) => {
    const trans = (translator ?? nullTranslator).load('jupyterlab_slipway');
    activate({
      app,
      notebooks,
      documents,
      rendermime,
      editors,
      trans,
      browsers,
      palette,
      restorer,
      statusBar,
      settings
    });
  }
};

export default plugin;
