import { Dialog } from '@jupyterlab/apputils';
import React from 'react';
import type { Exported, ExportFormat } from '../../contract/exports';
import { Notice } from '../common/controls';
import { Facts } from '../common/facts';
import { useTrans, View } from '../common/view';
import { showViewDialog } from '../common/view-dialog';
import type { Workbench } from '../shell/workbench';

export function showExported(
  workbench: Workbench,
  name: string,
  to: ExportFormat,
  exported: Exported
) {
  const { trans } = workbench.lab;
  const body = <Outcome name={name} to={to} exported={exported} />;
  return showNotes(workbench, trans.__('Exported %1', name), body);
}

export async function showNotes(workbench: Workbench, title: string, body: React.ReactNode) {
  await showViewDialog({
    title,
    body: new View(workbench, <div className="jp-slipway-Form jp-slipway-Exported">{body}</div>),
    buttons: [Dialog.okButton({ label: workbench.lab.trans.__('Close') })]
  });
}

export function Warnings({ warnings }: { warnings: string[] }) {
  return warnings.map(warning => (
    <Notice key={warning} kind="warning">
      {warning}
    </Notice>
  ));
}

function Outcome({ name, to, exported }: { name: string; to: ExportFormat; exported: Exported }) {
  const trans = useTrans();
  const { inputs, outputs, needs, warnings, isUploaded } = exported;
  const sockets = (all: Exported['inputs']) =>
    all.length > 0 && (
      <ul className="jp-slipway-Sockets">
        {all.map(socket => (
          <li key={socket.name}>
            <code>{socket.name}</code> <span className="jp-slipway-Muted">{socket.type}</span>
          </li>
        ))}
      </ul>
    );
  return (
    <>
      {!isUploaded && (
        <Notice kind="warning">
          <strong>{trans.__('It cannot run yet.')} </strong>
          {trans.__('Connect a cluster that has a store and export again, which uploads its code.')}
        </Notice>
      )}
      <Warnings warnings={warnings} />
      <Facts
        rows={[
          [trans.__('Inputs'), sockets(inputs)],
          [trans.__('Outputs'), sockets(outputs)],
          [
            trans.__('It needs'),
            <ul key="needs">
              {needs.map(need => (
                <li key={need}>{need}</li>
              ))}
            </ul>
          ]
        ]}
      />
      {to === 'component' && (
        <pre tabIndex={0} aria-label={trans.__('How to load it')}>
          {`step = kfp.components.load_component_from_file(\n    ${JSON.stringify(name)}\n)`}
        </pre>
      )}
      <p className="jp-slipway-Muted">
        {trans.__('It runs the code and files as they are now. Export again after an edit.')}
      </p>
    </>
  );
}
