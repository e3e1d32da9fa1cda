import { NotebookPanel } from '@jupyterlab/notebook';
import React from 'react';
import type { CellPlace, RunDetail } from '../../contract/runs';
import { isPipelineFile } from '../../core/elyra/file';
import { Button, Notice } from '../common/controls';
import { useWorkbench } from '../common/view';
import { goToCell } from '../pipeline/document';
import { isResumable } from '../runs/resumable';
import { CommandIDs } from '../shell/ids';
import { Ansi } from './ansi';
import { noticeKind } from './header';

interface IOutcomeProps {
  run: RunDetail;
  failedAt?: CellPlace | null;
  traceback?: string;
}

export function Outcome({ run, failedAt, traceback }: IOutcomeProps) {
  const { id, state, reason, path, warnings } = run;
  const workbench = useWorkbench();
  const { trans, documents, app } = workbench.lab;
  const jump = async (notebook: string, place: CellPlace) => {
    if (!documents.findWidget(notebook, 'Notebook')) {
      await app.serviceManager.contents.get(notebook, { content: false }).catch(() => {
        throw new Error(
          trans.__('%1 was moved or deleted; the executed notebook still shows the cell.', notebook)
        );
      });
    }
    const panel = documents.openOrReveal(notebook, 'Notebook');
    if (panel instanceof NotebookPanel) {
      await panel.context.ready;
      const { cells } = panel.context.model.sharedModel;
      const isThere = cells.some(cell => cell.id === place.id || cell.source === place.source);
      if (!isThere && place.index >= cells.length) {
        throw new Error(
          trans.__(
            'The cell was deleted or is in another notebook; the executed notebook shows it.'
          )
        );
      }
      await goToCell(panel, place);
    }
  };
  return (
    <>
      {reason && (
        <Notice kind={noticeKind(state)}>
          <div className="jp-slipway-Failure">
            <span>{reason}</span>
            {state === 'failed' && !isResumable(run) && (
              <Button
                title={trans.__('Run what did not succeed once more, with the same code')}
                onClick={() => app.commands.execute(CommandIDs.retryRun, { id })}
              >
                {trans.__('Retry')}
              </Button>
            )}
            {failedAt && path !== null && !isPipelineFile(path) && (
              <Button onClick={() => workbench.reporting(() => jump(path, failedAt))}>
                {trans.__('Go to cell')}
              </Button>
            )}
          </div>
          {traceback && (
            <div
              className="jp-slipway-Traceback jp-RenderedText"
              tabIndex={0}
              role="group"
              aria-label={trans.__('Traceback')}
            >
              <pre>
                <Ansi text={traceback} />
              </pre>
            </div>
          )}
        </Notice>
      )}
      {warnings.map(warning => (
        <Notice key={warning} kind="warning">
          {warning}
        </Notice>
      ))}
    </>
  );
}
