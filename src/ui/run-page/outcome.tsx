import React from 'react';
import type { CellPlace, RunDetail } from '../../contract/runs';
import { isPipelineFile } from '../../core/elyra/file';
import { Button, Notice } from '../common/controls';
import { useWorkbench } from '../common/view';
import { OutsideFiles } from '../data/outside-files';
import { revealCell } from '../pipeline/go-to-cell';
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
  const { trans, app } = workbench.lab;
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
              <Button
                onClick={() => workbench.reporting(() => revealCell(workbench.lab, path, failedAt))}
              >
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
      <OutsideFiles run={run} />
    </>
  );
}
