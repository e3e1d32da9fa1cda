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
import { IFormRendererRegistry } from '@jupyterlab/ui-components';
import { activate } from './ui/shell/activate';
import { addSettingFields } from './ui/shell/setting-fields';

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
    ISettingRegistry,
    IFormRendererRegistry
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
    settings: ISettingRegistry | null,
    renderers: IFormRendererRegistry | null
  ) => {
    const trans = (translator ?? nullTranslator).load('jupyterlab_slipway');
    const lab = {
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
    };
    activate(lab);
    if (renderers) {
      addSettingFields(lab, renderers, plugin.id);
    }
  }
};

export default plugin;
