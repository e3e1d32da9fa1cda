import { WidgetTracker } from '@jupyterlab/apputils';
import { ABCWidgetFactory, type DocumentRegistry, DocumentWidget } from '@jupyterlab/docregistry';
import { UUID } from '@lumino/coreutils';
import { pipelineIcon } from './icons';
import { PIPELINE_FILE_CLASS } from './ids';
import type { ILab } from './lab';
import { LazyPanel } from './lazy-panel';
import type { Workbench } from './workbench';

const FACTORY = 'Slipway Pipeline';
const OUR_FILE_TYPE = 'slipway-pipeline';
/** The id of the plugin that holds Elyra's editor, and the name of its file type. */
const ELYRA_PLUGIN = /^pipeline$|^@elyra\/pipeline-editor/;
const ELYRA_FILE_TYPE = 'pipeline';

/** Open Elyra's `.pipeline` files. Where Elyra is installed, this is only offered under "Open With". */
export function addPipelineFiles(
  { app, trans, restorer }: ILab,
  workbench: () => Promise<Workbench>
): WidgetTracker<DocumentWidget> {
  const tracker = new WidgetTracker<DocumentWidget>({ namespace: 'slipway-pipeline-files' });

  class Factory extends ABCWidgetFactory<DocumentWidget> {
    protected createNewWidget(context: DocumentRegistry.Context): DocumentWidget {
      const content = new LazyPanel(`slipway-file-${UUID.uuid4()}`, async () =>
        (await import('../elyra/view')).createPipelineFileView(await workbench(), context)
      );
      const widget = new DocumentWidget({ content, context });
      widget.addClass(PIPELINE_FILE_CLASS);
      widget.title.icon = pipelineIcon;
      widget.toolbar.hide();
      void tracker.add(widget);
      context.pathChanged.connect(() => void tracker.save(widget), widget);
      return widget;
    }
  }

  const hasElyra = app.listPlugins().some(id => ELYRA_PLUGIN.test(id));
  if (!hasElyra) {
    app.docRegistry.addFileType({
      name: OUR_FILE_TYPE,
      displayName: trans.__('Elyra Pipeline'),
      extensions: ['.pipeline'],
      mimeTypes: ['application/json'],
      fileFormat: 'text',
      icon: pipelineIcon
    });
  }
  app.docRegistry.addWidgetFactory(
    new Factory({
      name: FACTORY,
      label: trans.__('Slipway Pipeline'),
      fileTypes: [hasElyra ? ELYRA_FILE_TYPE : OUR_FILE_TYPE],
      defaultFor: hasElyra ? [] : [OUR_FILE_TYPE],
      readOnly: true
    })
  );
  void restorer?.restore(tracker, {
    command: 'docmanager:open',
    args: widget => ({ path: widget.context.path, factory: FACTORY }),
    name: widget => widget.context.path
  });
  return tracker;
}
