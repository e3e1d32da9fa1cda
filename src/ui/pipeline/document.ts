import type { INotebookModel } from '@jupyterlab/notebook';
import type { Preview } from '../../contract/plan';
import type { Request } from '../../contract/operations';
import { parameterProblem } from '../../core/plan/parameters';
import type { ILab } from '../shell/lab';
import type { Workbench } from '../shell/workbench';

/** The document as it is on the screen, saved or not, without its outputs. */
export function liveDocument(model: INotebookModel) {
  const cells = Array.from(model.cells, cell =>
    cell.type === 'code'
      ? {
          id: cell.id,
          cell_type: 'code',
          source: cell.sharedModel.getSource(),
          metadata: cell.metadata
        }
      : cell.toJSON()
  );
  return { nbformat: 4, metadata: { ...model.metadata, widgets: undefined }, cells };
}

export async function readDocument({ notebooks, app }: ILab, path: string): Promise<unknown> {
  const open = notebooks.find(panel => panel.context.path === path);
  if (open) {
    await open.context.ready;
    return liveDocument(open.context.model);
  }
  // As text, because Jupyter's own reader refuses files that run well, such as one with a BOM.
  const { content } = await app.serviceManager.contents.get(path, {
    type: 'file',
    format: 'text',
    content: true
  });
  return content;
}

/** Plan a notebook with the parameter values typed for it. */
export async function planDocument(
  { client, typedParameters, lab }: Workbench,
  draft: Omit<Request<'plan'>, 'parameters'>
): Promise<{ preview: Preview; request: Request<'plan'> }> {
  const { path } = draft;
  const bare = { ...draft, path: lab.app.serviceManager.contents.localPath(path) };
  const plain = await client.call('plan', bare);
  const typed = typedParameters.get(path, plain.parameters);
  const set = plain.parameters.filter(({ name }) => Object.hasOwn(typed, name));
  const request = { ...bare, parameters: typed };
  // A value may name a file, which changes the bundle.
  const matters =
    set.length && !set.some(parameter => parameterProblem(parameter, typed[parameter.name]));
  return { preview: matters ? await client.call('plan', request) : plain, request };
}
