import React from 'react';
import type { ClaimRequest } from '../../contract/connection';
import { sizeProblem } from '../../core/plan/compute';
import { Field, TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import type { Workbench } from '../shell/workbench';

export function createStore(workbench: Workbench): Promise<boolean> {
  const { trans } = workbench.lab;
  return showForm<ClaimRequest>(workbench, {
    title: trans.__('Create a claim for the store'),
    accept: trans.__('Create'),
    initial: { size: '10Gi', accessMode: 'ReadWriteOnce', storageClass: '' },
    fields: (values, change) => (
      <>
        <p>{trans.__('Cluster runs keep their code, logs and files on this volume claim.')}</p>
        <TextField
          label={trans.__('Size')}
          value={values.size}
          problem={sizeProblem(trans.__('Size'), values.size.trim())}
          onChange={size => change({ size })}
        />
        <Field
          label={trans.__('Access')}
          help={trans.__('Only some storage classes offer the second.')}
        >
          {props => (
            <select
              {...props}
              className="jp-slipway-Input"
              value={values.accessMode}
              onChange={({ target }) =>
                change({ accessMode: target.value as ClaimRequest['accessMode'] })
              }
            >
              <option value="ReadWriteOnce">
                {trans.__('Runs share one node (ReadWriteOnce)')}
              </option>
              <option value="ReadWriteMany">{trans.__('Runs use any node (ReadWriteMany)')}</option>
            </select>
          )}
        </Field>
        <TextField
          label={trans.__('Storage class')}
          placeholder={trans.__("The cluster's default")}
          value={values.storageClass}
          onChange={storageClass => change({ storageClass })}
        />
      </>
    ),
    async submit({ size, accessMode, storageClass }) {
      await workbench.client.call('createClaim', {
        size: size.trim(),
        accessMode,
        storageClass: storageClass.trim()
      });
    }
  });
}
