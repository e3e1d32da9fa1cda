import { CommandIDs } from '../shell/ids';
import { type Registry, textOf } from '../shell/registry';
import type { Workbench } from '../shell/workbench';
import type * as Actions from './actions';

const PATH = {
  type: 'string',
  description: 'A notebook, an Elyra pipeline or a .py file. Default: the current one.'
};
const STEP = { type: 'string', description: "The step's name. Default: ask for it." };

/** Commands that take a file to Kubeflow Pipelines without running it. */
export function addExportCommands(registry: Registry): void {
  const { app, trans, notebooks, documents } = registry.lab;
  const currentPath = () => {
    const shown = app.shell.currentWidget;
    const path = (shown && documents.contextForWidget(shown)?.path) ?? '';
    return /\.(py|pipeline)$/i.test(path) ? path : notebooks.currentWidget?.context.path;
  };
  const act = registry.actor(() => import('./actions'));
  const add = (
    id: string,
    texts: { label: string; caption: string },
    action: (
      actions: typeof Actions,
      bench: Workbench,
      path: string,
      step?: string
    ) => Promise<unknown>,
    properties: object = { path: PATH }
  ) =>
    registry.add(
      id,
      {
        ...texts,
        isEnabled: ({ path }) => Boolean(path ?? currentPath()),
        execute: args => {
          const path = textOf(args.path) ?? currentPath();
          return path && act((actions, bench) => action(actions, bench, path, textOf(args.step)));
        }
      },
      properties
    );

  add(
    CommandIDs.exportStep,
    {
      label: trans.__('Export as Pipeline Step…'),
      caption: trans.__('Write the notebook, or one step, as a component for Kubeflow Pipelines')
    },
    (actions, bench, path, step) => actions.exportStep(bench, path, step),
    { path: PATH, step: STEP }
  );
  add(
    CommandIDs.exportPipeline,
    {
      label: trans.__('Export Pipeline…'),
      caption: trans.__('Write the steps as a file that Kubeflow Pipelines can run')
    },
    (actions, bench, path) => actions.exportPipeline(bench, path)
  );
  add(
    CommandIDs.publishPipeline,
    {
      label: trans.__('Publish…'),
      caption: trans.__('Upload the steps to Kubeflow Pipelines, as a pipeline or a new version')
    },
    (actions, bench, path) => actions.publish(bench, path)
  );
}
