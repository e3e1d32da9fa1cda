import { PathExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';
import React from 'react';
import type { ExportFormat } from '../../contract/exports';
import type { OutlineStep } from '../../contract/outline';
import { notebookName } from '../../core/format';
import { codeCellFrom } from '../../core/notebook/step-starts';
import { confirm, showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import { readDocument } from '../pipeline/document';
import { consentsForCluster } from '../secrets/consent';
import type { ILab } from '../shell/lab';
import type { Workbench } from '../shell/workbench';
import { editedCells } from '../steps/cells';
import { showExported } from './outcome';

const WHOLE = '';

/** The file as it is on the screen. */
export async function liveSource(lab: ILab, path: string) {
  const notebook = await readDocument(lab, path);
  return { path: lab.app.serviceManager.contents.localPath(path), notebook };
}

/** These return the path of the file that was written, unless the user thinks better of it. */
export function exportPipeline(workbench: Workbench, path: string): Promise<string | undefined> {
  return exportTo(workbench, path, 'kfp');
}

export async function exportStep(
  workbench: Workbench,
  path: string,
  step?: string
): Promise<string | undefined> {
  const chosen = step ?? (await chooseStep(workbench, path));
  return chosen === null ? undefined : exportTo(workbench, path, 'component', chosen || undefined);
}

async function chooseStep(workbench: Workbench, path: string): Promise<string | null> {
  const { client, lab } = workbench;
  const { trans } = lab;
  const outline = client.call('outline', await liveSource(lab, path));
  const { steps } = await withProgress(trans.__('Reading the code…'), outline);
  if (steps.length === 1) {
    return WHOLE;
  }
  const canJoin = !/\.pipeline$/i.test(path);
  let chosen: string | null = null;
  await showForm(workbench, {
    title: trans.__('Export as pipeline step'),
    accept: trans.__('Export'),
    initial: { step: activeStep(lab, path, steps) ?? (canJoin ? WHOLE : steps[0].name) },
    focus: 'select',
    fields: ({ step }, change) => (
      <SelectField
        label={trans.__('What to export')}
        help={
          step === WHOLE
            ? trans.__("Its inputs are the notebook's parameters.")
            : trans.__('Its inputs are the parameters, and what it takes from earlier steps.')
        }
        value={step}
        onChange={name => change({ step: name })}
      >
        {canJoin && <option value={WHOLE}>{trans.__('The whole notebook, as one step')}</option>}
        {steps.map(({ name }) => (
          <option key={name} value={name}>
            {trans.__('The step %1', name)}
          </option>
        ))}
      </SelectField>
    ),
    submit: async ({ step }) => void (chosen = step)
  });
  return chosen;
}

function activeStep({ notebooks }: ILab, path: string, steps: OutlineStep[]): string | undefined {
  const panel = notebooks.currentWidget;
  if (panel?.context.path !== path) {
    return undefined;
  }
  const cell = codeCellFrom(editedCells(panel.context.model), panel.content.activeCellIndex) ?? -1;
  return steps.find(({ cells, head }) => head === cell || cells.includes(cell))?.name;
}

async function exportTo(workbench: Workbench, source: string, to: ExportFormat, step?: string) {
  const { client, lab } = workbench;
  const { app, documents, trans } = lab;
  const { contents } = app.serviceManager;
  const own = PathExt.basename(contents.localPath(source));
  const part = step?.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 60);
  const name = [notebookName(own), part ?? [], to === 'kfp' ? 'pipeline' : 'component', 'yaml']
    .flat()
    .join('.');
  const path = source.slice(0, source.length - own.length) + name;
  const mayWrite =
    !(await exists(lab, path)) ||
    (await confirm(
      trans.__('Replace %1?', name),
      trans.__('A file of that name is already beside %1.', own),
      trans.__('Replace'),
      trans.__('Keep it')
    ));
  if (!mayWrite) {
    return undefined;
  }
  const live = await liveSource(lab, source);
  if (!(await consentsForCluster(workbench, { ...live, path: source }))) {
    return undefined;
  }
  const exporting = client.call('export', { ...live, to, step });
  const exported = await withProgress(trans.__('Exporting %1…', own), exporting);
  await contents.save(path, { type: 'file', format: 'text', content: exported.yaml });
  const earlier = documents.findWidget(path, null);
  await (earlier && documents.contextForWidget(earlier)?.revert());
  // An editor takes the focus when it has loaded, and must not take it from the dialog.
  await documents.openOrReveal(path)?.revealed;
  void showExported(workbench, name, to, exported);
  return path;
}

function exists({ app }: ILab, path: string): Promise<boolean> {
  return app.serviceManager.contents.get(path, { content: false }).then(
    () => true,
    (error: unknown) =>
      error instanceof ServerConnection.ResponseError && error.response.status === 404
        ? false
        : Promise.reject(error)
  );
}
