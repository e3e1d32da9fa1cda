import { Dialog, Notification } from '@jupyterlab/apputils';
import React from 'react';
import { SlipwayError } from '../../contract/errors';
import type { PipelinesCredential, TokenPodDefault } from '../../contract/pipelines';
import { Notice, TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { SelectField } from '../common/select-field';
import { useTrans, View } from '../common/view';
import { showViewDialog } from '../common/view-dialog';
import { Yaml } from '../common/yaml';
import type { Workbench } from '../shell/workbench';

export async function signIn(workbench: Workbench): Promise<boolean> {
  const { client, pipelines, lab } = workbench;
  const { trans } = lab;
  const asking = client.call('pipelinesConnection', {});
  const { endpoint, problem } = await withProgress(trans.__('Looking for Pipelines…'), asking);
  if (!endpoint) {
    throw new SlipwayError(
      'not-found',
      problem?.message ??
        trans.__("No Kubeflow Pipelines was found; give its address in Slipway's settings first.")
    );
  }
  return showForm<PipelinesCredential>(workbench, {
    title: trans.__('Sign in to Kubeflow Pipelines'),
    accept: trans.__('Sign in'),
    initial: { kind: problem?.fault === 'login' ? 'cookie' : 'bearer', value: '' },
    focus: 'input',
    fields: ({ kind, value }, change) => (
      <>
        <p>{trans.__('The Jupyter server keeps it, and sends it only to %1.', endpoint)}</p>
        <SelectField
          label={trans.__('Sign in with')}
          value={kind}
          onChange={next => change({ kind: next })}
        >
          <option value="bearer">{trans.__('A bearer token')}</option>
          <option value="cookie">{trans.__('A session cookie')}</option>
        </SelectField>
        <TextField
          type="password"
          label={kind === 'bearer' ? trans.__('Token') : trans.__('Cookie')}
          help={
            kind === 'bearer'
              ? trans.__(
                  'Such as the output of: kubectl create token default-editor --audience pipelines.kubeflow.org'
                )
              : trans.__(
                  "As name=value. Sign in to Kubeflow in a browser, and copy oauth2_proxy_kubeflow from that site's cookies."
                )
          }
          value={value}
          onChange={next => change({ value: next })}
        />
      </>
    ),
    async submit(credential) {
      if (!credential.value.trim()) {
        throw new SlipwayError(
          'invalid',
          trans.__('Nothing was given; paste a token or a cookie.')
        );
      }
      const request = client.call('setPipelinesCredential', credential);
      pipelines.take(await withProgress(trans.__('Signing in…'), request));
    }
  });
}

export async function signOut({ client, pipelines, lab }: Workbench): Promise<void> {
  pipelines.take(await client.call('forgetPipelinesCredential', {}));
  Notification.info(lab.trans.__('No token or cookie for Pipelines is kept now.'), {
    autoClose: 4000
  });
}

/** Show the PodDefault that gives a notebook server its token, and create it if the user agrees. */
export async function showPodDefault(workbench: Workbench): Promise<void> {
  const { client, lab } = workbench;
  const { trans } = lab;
  const show = (podDefault: TokenPodDefault, isNew: boolean) =>
    showViewDialog({
      title: trans.__('A token for Kubeflow Pipelines'),
      body: new View(workbench, <PodDefault {...podDefault} isNew={isNew} />),
      buttons:
        podDefault.state === 'absent'
          ? [Dialog.cancelButton(), Dialog.okButton({ label: trans.__('Create PodDefault') })]
          : [Dialog.cancelButton({ label: trans.__('Close') })]
    });
  const { button } = await show(await client.call('tokenPodDefault', {}), false);
  if (button.accept) {
    const creating = client.call('createTokenPodDefault', {});
    await show(await withProgress(trans.__('Creating the PodDefault…'), creating), true);
  }
}

function PodDefault({ name, yaml, state, next, isNew }: TokenPodDefault & { isNew: boolean }) {
  const trans = useTrans();
  const lead = {
    absent: trans.__(
      'A notebook server gets its token from a PodDefault, and this namespace has none that gives one. This one would:'
    ),
    exists: isNew
      ? trans.__('The PodDefault %1 was created.', name)
      : trans.__('The PodDefault %1 gives a notebook server its token.', name),
    forbidden: trans.__('A notebook server gets its token from a PodDefault such as this:'),
    unsupported: trans.__("The server's pod needs the volume, mount and variable of this:")
  }[state];
  const mustRestart = state === 'absent' || state === 'exists';
  return (
    <div className="jp-slipway-Form jp-slipway-PodDefault">
      <p>{lead}</p>
      {!isNew && <Yaml yaml={yaml} />}
      <Notice kind={mustRestart ? 'info' : 'warning'}>
        {mustRestart && <strong>{trans.__('The server must restart with it selected.')} </strong>}
        {next}
      </Notice>
    </div>
  );
}
