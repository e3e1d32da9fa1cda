import { Dialog, showDialog } from '@jupyterlab/apputils';
import React from 'react';
import type { Workbench } from '../shell/workbench';
import { FormFault } from './form-fault';
import { Model, useModel } from './model';
import { Notice } from './controls';
import { View } from './view';
import { showViewDialog } from './view-dialog';
import { messageOf } from '../../contract/errors';

/** Ask before something that cannot be undone. Enter keeps things as they are. */
export async function confirm(
  title: string,
  body: string,
  accept: string,
  decline: string
): Promise<boolean> {
  const buttons = [Dialog.cancelButton({ label: decline }), Dialog.warnButton({ label: accept })];
  return (await showDialog({ title, body, buttons, defaultButton: 0 })).button.accept;
}

interface IForm<Values> {
  title: string;
  accept: string;
  initial: Values;
  /** Selects the field that has the focus at first. */
  focus?: string;
  fields(values: Values, change: (changes: Partial<Values>) => void): React.ReactNode;
  /** What is wrong with the values, so that they are not sent. */
  check?(values: Values): string | undefined;
  submit(values: Values): Promise<void>;
}

/** A dialog that comes back, with what was typed and the reason, until it succeeds or is dismissed. */
export async function showForm<Values>(
  workbench: Workbench,
  form: IForm<Values>
): Promise<boolean> {
  const model = new Model(form.initial);
  const refusal = new Model<{ problem?: string }>({});
  const Body = () => {
    const { problem } = useModel(refusal);
    return (
      // The reason was about the values as they were.
      <div className="jp-slipway-Form" onChange={() => refusal.update({ problem: undefined })}>
        {problem && (
          <Notice kind="error">
            <FormFault message={problem} />
          </Notice>
        )}
        {form.fields(useModel(model), changes => model.update(changes))}
      </div>
    );
  };
  for (;;) {
    const { button } = await showViewDialog({
      title: form.title,
      body: new View(workbench, <Body />),
      focusNodeSelector: form.focus,
      buttons: [Dialog.cancelButton(), Dialog.okButton({ label: form.accept })],
      mayAccept() {
        refusal.update({ problem: form.check?.(model.state) });
        return !refusal.state.problem;
      }
    });
    if (!button.accept) {
      return false;
    }
    try {
      await form.submit(model.state);
      return true;
    } catch (error) {
      refusal.update({ problem: messageOf(error) });
    }
  }
}
