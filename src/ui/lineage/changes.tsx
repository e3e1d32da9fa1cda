import React, { useMemo } from 'react';
import type { RunCode } from '../../contract/artifacts';
import { listed } from '../../core/format';
import {
  changedCells,
  changedFiles,
  type ICellChange,
  type IDiffedCell
} from '../../core/lineage/code-diff';
import { readNotebook } from '../../core/notebook/read';
import { runnableCells } from '../../core/plan/steps';
import { useAnswer } from '../common/answer';
import { Waiting } from '../common/waiting';
import { Notice } from '../common/controls';
import { useTrans, useVisible, useWorkbench } from '../common/view';
import { readDocument } from '../pipeline/document';

type Cell = IDiffedCell & { index: number; step?: string | null };

const SIGNS = { same: ' ', removed: '-', added: '+' };

/** From the code of a run to that of its notebook as it is on the screen, saved or not. */
export function ChangesSince({ run, path }: { run: string; path: string }) {
  const { client, lab } = useWorkbench();
  const read = useMemo(
    () => async () => {
      const gone = () =>
        Promise.reject(
          new Error(
            lab.trans.__('%1 was moved or deleted, so there is nothing to compare with.', path)
          )
        );
      const [then, document] = await Promise.all([
        client.call('runCode', { id: run }),
        readDocument(lab, path).catch(gone)
      ]);
      const notebook = readNotebook(document, path);
      const now = runnableCells(notebook).map(index => ({ ...notebook.cells[index], index }));
      return changedCells<Cell>(then.cells, now);
    },
    [client, lab, run, path]
  );
  // The notebook may have been edited while this was out of sight.
  const { value, problem, refresh } = useAnswer(read, useVisible());
  return value && !problem ? (
    <Changes changes={value} same={lab.trans.__("The notebook's code is as it was in that run.")} />
  ) : (
    <Waiting message={problem?.message} retry={refresh} />
  );
}

/** From the code and files of one run to those of another. */
export function ChangesBetween({ from, to }: { from: string; to: string }) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const read = useMemo(
    () => async () => {
      const [before, after]: RunCode[] = await Promise.all(
        [from, to].map(id => client.call('runCode', { id }))
      );
      return {
        cells: changedCells<Cell>(before.cells, after.cells),
        files: changedFiles(before.files, after.files)
      };
    },
    [client, from, to]
  );
  const { value, problem, refresh } = useAnswer(read);
  return value ? (
    <>
      <Changes changes={value.cells} same={trans.__('Their cells are the same.')} />
      {value.files.length > 0 && (
        <Notice kind="info">{trans.__('Files that differ: %1.', listed(value.files, 20))}</Notice>
      )}
    </>
  ) : (
    <Waiting message={problem?.message} retry={refresh} />
  );
}

function Changes({ changes, same }: { changes: ICellChange<Cell>[]; same: string }) {
  const trans = useTrans();
  return (
    <div className="jp-slipway-Changes" role="region" aria-label={trans.__('Changes')}>
      {changes.length === 0 && <Notice kind="info">{same}</Notice>}
      {changes.map(({ before, after, lines }, at) => (
        <figure key={at} className="jp-slipway-Code">
          <figcaption>
            {!before
              ? trans.__('Cell %1 was added', after!.index + 1)
              : after
                ? after.source === before.source
                  ? trans.__(
                      'Cell %1 was moved, and is now cell %2',
                      before.index + 1,
                      after.index + 1
                    )
                  : trans.__('Cell %1 was changed', before.index + 1)
                : trans.__('Cell %1 was removed', before.index + 1)}
            <span className="jp-slipway-Muted">{(before ?? after)!.step}</span>
          </figcaption>
          <pre tabIndex={0}>
            {lines.map(({ change, text }, line) => (
              <div key={line} data-change={change}>
                {SIGNS[change]} {text}
              </div>
            ))}
          </pre>
        </figure>
      ))}
    </div>
  );
}
